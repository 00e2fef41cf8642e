"""Gaussian DCA: couplings from the inverse of a ridged covariance."""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.linalg import invert_in_place
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.dca.counts import pair_blocks
from phylocore.dca.methods.profile import log_frequencies
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel, double_centred
from phylocore.domain.training import Frequencies, Profile

RIDGE = 4.5


def fit_gaussian(data: Frequencies, options: FitOptions, work: Work = SERIAL) -> PottsModel:
    """The Gaussian model of the frequencies, with a ridge of `RIDGE`/√Meff by default."""
    return fit_covariance(consistent_covariance(data), data, options, work)


def fit_covariance(
    covariance: Floats, data: Profile, options: FitOptions, work: Work
) -> PottsModel:
    """The Gaussian model of an (Lq, Lq) `covariance`, which is overwritten.

    `data` gives the fields, and the effective size that sets the ridge.
    """
    covariance[np.diag_indices_from(covariance)] += RIDGE * options.regularisation / data.size**0.5
    invert_in_place(covariance, work)
    return model_from_precision(covariance, data)


def consistent_covariance(data: Frequencies) -> Floats:
    """The (Lq, Lq) covariance of the letters, with any negative eigenvalues set to zero.

    Corrected frequencies can have such eigenvalues. A ridge or pseudocount would push them through
    zero and make the matrix singular (section 2.4).
    """
    covariance = data.covariance()
    if not data.counted:
        values, vectors = np.linalg.eigh(covariance)
        negative = vectors[:, values < 0]
        covariance -= (negative * values[values < 0]) @ negative.T
    return covariance


def model_from_precision(precision: Floats, data: Profile) -> PottsModel:
    """The model with J = −precision, and the fields that give the profile in mean-field theory."""
    couplings = pair_blocks(precision, data.alphabet.size)
    for part in blocks(len(couplings), 4096):
        couplings[part] = double_centred(-couplings[part])
    return model_from_centred(data, log_frequencies(data), couplings)


def model_from_centred(data: Profile, fields: Floats, couplings: Floats) -> PottsModel:
    """The Potts model equal to one whose couplings act on letters centred by `data.sites`.

    The (P, q, q) couplings stay as they are, and the (L, q) fields absorb the centring.
    """
    i, j = np.triu_indices(data.length, 1)
    sites, fields = data.sites.astype(np.float32), fields.astype(float)
    np.subtract.at(fields, i, np.einsum("pab,pb->pa", couplings, sites[j]).astype(float))
    np.subtract.at(fields, j, np.einsum("pab,pa->pb", couplings, sites[i]).astype(float))
    return PottsModel(data.alphabet, fields, couplings)


def fields_for(profile: Profile, model: PottsModel) -> Floats:
    """The (L, q) fields with which these couplings give the profile, in mean-field theory."""
    return model_from_centred(profile, log_frequencies(profile), model.couplings).fields


def gaussian_cost(size: Size) -> Cost:
    """The estimated cost of `fit_gaussian` or `fit_meanfield` on counted frequencies."""
    features = size.length * size.letters
    seconds = 1.5e-11 * features**3 + 2e-8 * features**2
    return Cost(seconds, size.covariance_bytes + 2 * size.pair_table_bytes)


def eigenvector_cost(size: Size) -> Cost:
    """The estimated cost of `consistent_covariance` on corrected frequencies.

    The memory allows for NumPy finding the eigenvectors in float64.
    """
    return Cost(1.2e-10 * (size.length * size.letters) ** 3, 8 * size.covariance_bytes)
