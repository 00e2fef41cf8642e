"""A sample of the pair frequencies that is small enough for a scatter plot.

Every correction is sampled at the same cells of the table, so that the samples can be compared.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, Ints, pair_count, pair_index
from phylocore.domain.training import Frequencies

_CELLS = 2000


@dataclass(frozen=True, eq=False)
class FrequencySample:
    """All the (L, q) site frequencies, and a sample of n pair frequencies.

    `cells` is (4, n), and its rows are the columns i and j and their two letters. `pairs` holds
    f_ij at those cells, and `connected` holds c_ij = f_ij − f_i·f_j.
    """

    sites: Floats
    cells: Ints
    pairs: Floats
    connected: Floats


def choose_cells(codes: Codes) -> Ints:
    """Up to 2,000 distinct cells of the pair table, in the form of `FrequencySample.cells`.

    The letters are taken from random rows of `codes`, so that the plot is not all empty cells.
    """
    random, length = np.random.default_rng(0), codes.shape[1]
    pairs = random.integers(pair_count(length), size=_CELLS)
    i, j = (columns[pairs] for columns in np.triu_indices(length, 1))
    rows = random.integers(len(codes), size=_CELLS)
    return np.unique([i, j, codes[rows, i], codes[rows, j]], axis=1)


def sample_frequencies(data: Frequencies, cells: Ints) -> FrequencySample:
    """The frequencies of `data` at the `cells` that `choose_cells` gave."""
    i, j, a, b = cells
    pairs = data.pairs[pair_index(i, j, data.length), a, b]
    return FrequencySample(data.sites, cells, pairs, pairs - data.sites[i, a] * data.sites[j, b])
