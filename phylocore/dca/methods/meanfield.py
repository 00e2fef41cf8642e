"""Mean-field DCA (Morcos et al. 2011): couplings from the inverse covariance, after a share of
the sequences is replaced by uniformly random ones."""

import numpy as np

from phylocore.compute.linalg import invert_in_place
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.methods.gaussian import consistent_covariance, model_from_precision
from phylocore.dca.options import FitOptions
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile


def fit_meanfield(data: Frequencies, options: FitOptions, work: Work = SERIAL) -> PottsModel:
    """The mean-field model of the frequencies.

    By default half the sequences are replaced by random ones. `options.regularisation` multiplies
    the odds that a sequence is replaced.
    """
    q, share = data.alphabet.size, options.regularisation / (1 + options.regularisation)
    covariance, offsets = consistent_covariance(data), data.sites - 1 / q
    for column, rows in enumerate(covariance.reshape(data.length, q, data.length, q)):
        rows += share * np.multiply.outer(offsets[column], offsets)
        rows *= 1 - share
        # The random sequences' own covariance, share·(δ/q − 1/q²), without its second term:
        # that only makes the matrix singular, along directions that the gauge removes.
        rows[:, column] += share / q * np.eye(q)
    invert_in_place(covariance, work)
    return model_from_precision(
        covariance, Profile(data.alphabet, data.size, data.sites - share * offsets)
    )
