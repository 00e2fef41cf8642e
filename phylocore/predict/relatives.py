"""What the query's relatives, near and far, say of each substitution."""

from dataclasses import dataclass

import numpy as np

from phylocore.dca.counts import count_profile
from phylocore.domain.arrays import Codes, Floats, Mask
from phylocore.domain.training import WeightedSequences
from phylocore.predict.substitution import blosum62

# For each of the three profiles, a row's weight is multiplied by exp(focus × identity to the
# query).
_FOCUS = (0, 6, 15)
# A pseudocount: each column gains this many rows, of letters that BLOSUM62 finds similar to its
# own.
_PSEUDO_ROWS = 3.0
_LEAST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Relatives:
    """The letters that the query's relatives have in each column.

    `profiles` is (3, L, 20): the amino acids' frequencies among all rows, among the nearer and
    among the nearest. `coverage` (3, L) is the share of each of those sets that has a residue in
    the column.

    `nearest` is (L, q): the identity to the query of the closest row that has each letter, or 0 if
    no row has it. `is_covered` (L,) is false where the rows with a residue hold under half of the
    total weight, or a weight under ten.
    """

    profiles: Floats
    coverage: Floats
    nearest: Floats
    is_covered: Mask


def ask_relatives(data: WeightedSequences, query: Codes) -> Relatives:
    """Summarise a protein family's rows by how similar each is to the (L,) `query`."""
    identity = ((data.codes == query) & (query > 0)).sum(axis=1) / max((query > 0).sum(), 1)
    nearest = np.zeros((data.length, data.alphabet.size))
    for column, letters in zip(nearest, data.codes.T, strict=True):
        np.maximum.at(column, letters, identity)
    # Identity is capped at the 20th closest row's, so that the query and its near copies do not
    # outweigh every true relative.
    closeness = np.minimum(identity, np.sort(identity)[-min(20, len(identity))])
    expected = 2 ** (blosum62()[1:, 1:] / 2)
    expected /= expected.sum(axis=1, keepdims=True)
    profiles, coverage = [], []
    for focus in _FOCUS:
        weights = data.weights * np.exp(focus * (closeness - closeness.max()))
        shares = count_profile(WeightedSequences(data.alphabet, data.codes, weights)).sites
        counts = shares[:, 1:] * weights.sum() + 1e-6
        counts += _PSEUDO_ROWS * (counts / counts.sum(axis=1, keepdims=True)) @ expected
        profiles.append(counts / counts.sum(axis=1, keepdims=True))
        coverage.append(1 - shares[:, 0])
    is_covered = (coverage[0] >= 0.5) & (coverage[0] * data.size >= _LEAST_ROWS)
    return Relatives(np.array(profiles), np.array(coverage), nearest, is_covered)
