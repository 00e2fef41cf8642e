"""The paper's corrections, which replace the frequencies themselves."""

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.training import Frequencies, Profile, independent_pairs
from phylocore.phylo.pairs import PairFit
from phylocore.phylo.sites import SiteFit


def site_profile(sites: SiteFit, alphabet: Alphabet) -> Profile:
    return Profile(alphabet, float(sites.draws.mean()), sites.omega)


def site_corrected(profile: Profile, observed: Frequencies) -> Frequencies:
    """Eq. 17: corrected marginals with the observed connected correlations."""
    pairs = observed.connected() + independent_pairs(profile.sites)
    return Frequencies(profile.alphabet, profile.size, profile.sites, pairs, counted=False)


def pair_corrected(profile: Profile, pairs: PairFit) -> Frequencies:
    return Frequencies(profile.alphabet, profile.size, profile.sites, pairs.omega, counted=False)
