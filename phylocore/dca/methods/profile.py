"""The profile model: independent columns."""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats, pair_count
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Profile


def fit_profile(data: Profile, options: FitOptions, work: Work = SERIAL) -> PottsModel:
    """The model with log frequencies as its fields and all its couplings zero.

    `options.regularisation` is the number of sequences of pseudocounts.
    """
    q = data.alphabet.size
    fields = log_frequencies(data, options.regularisation)
    return PottsModel(data.alphabet, fields, np.zeros((pair_count(data.length), q, q), np.float32))


def log_frequencies(data: Profile, pseudocount: float = 1.0) -> Floats:
    """The (L, q) log frequencies, shifted to sum to zero in each column.

    `pseudocount` sequences are first spread evenly over the letters.
    """
    logs = np.log(data.size * data.sites + pseudocount / data.alphabet.size)
    return logs - logs.mean(axis=1, keepdims=True)


def profile_cost(size: Size) -> Cost:
    """The estimated cost of `fit_profile`, which is that of its table of zero couplings."""
    return Cost(1e-9 * size.pair_table_bytes, size.pair_table_bytes)
