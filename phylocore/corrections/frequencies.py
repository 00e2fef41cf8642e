"""The paper's corrections, which replace the frequencies themselves."""

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.training import Frequencies, Profile, independent_pairs
from phylocore.phylo.compensation import match_marginals
from phylocore.phylo.pairs import PairFit
from phylocore.phylo.sites import SiteFit


def site_profile(sites: SiteFit, alphabet: Alphabet) -> Profile:
    """The fitted frequencies ω as a profile, whose size is the mean independent draws per site."""
    return Profile(alphabet, float(sites.draws.mean()), sites.omega)


def site_corrected(profile: Profile, observed: Frequencies) -> Frequencies:
    """The frequencies of Eq. 17: the profile's marginals, with the observed connected correlations.

    Single entries can be negative.
    """
    pairs = observed.connected() + independent_pairs(profile.sites)
    return Frequencies(profile.alphabet, profile.size, profile.sites, pairs, counted=False)


def pair_corrected(profile: Profile, pairs: PairFit) -> Frequencies:
    """The pair frequencies fitted on the tree, with the profile that holds their marginals."""
    return Frequencies(profile.alphabet, profile.size, profile.sites, pairs.omega, counted=False)


def with_marginals(profile: Profile, observed: Frequencies) -> Frequencies:
    """The observed pair tables, with their rows and columns scaled to the profile's marginals.

    One imagined sequence of independent letters fills the empty cells, which cannot be scaled.
    """
    i, j = np.triu_indices(profile.length, 1)
    pairs = observed.pairs + independent_pairs(profile.sites) / np.float32(observed.size)
    match_marginals(pairs, profile.sites[i], profile.sites[j])
    return Frequencies(profile.alphabet, profile.size, profile.sites, pairs, counted=False)
