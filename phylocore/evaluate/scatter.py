"""A few thousand of the millions of pair frequencies, the same ones for every correction."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, Ints, pair_count, pair_index
from phylocore.domain.training import Frequencies

_CELLS = 2000


@dataclass(frozen=True, eq=False)
class FrequencySample:
    """All of `sites`, and f_ij and c_ij at `cells`, whose rows are i, j and the two letters."""

    sites: Floats
    cells: Ints
    pairs: Floats
    connected: Floats


def choose_cells(codes: Codes) -> Ints:
    """Letter pairs as random sequences show them, so that the plot is not all empty cells."""
    random, length = np.random.default_rng(0), codes.shape[1]
    pairs = random.integers(pair_count(length), size=_CELLS)
    i, j = (columns[pairs] for columns in np.triu_indices(length, 1))
    rows = random.integers(len(codes), size=_CELLS)
    return np.unique([i, j, codes[rows, i], codes[rows, j]], axis=1)


def sample_frequencies(data: Frequencies, cells: Ints) -> FrequencySample:
    i, j, a, b = cells
    pairs = data.pairs[pair_index(i, j, data.length), a, b]
    return FrequencySample(data.sites, cells, pairs, pairs - data.sites[i, a] * data.sites[j, b])
