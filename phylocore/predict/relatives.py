"""What the query's relatives, near and far, say of each substitution."""

from dataclasses import dataclass

import numpy as np

from phylocore.dca.counts import count_profile
from phylocore.domain.arrays import Codes, Floats, Mask
from phylocore.domain.training import WeightedSequences
from phylocore.predict.substitution import blosum62

# A row's weight is multiplied by exp(this × its identity to the query), for each profile.
_FOCUS = (0, 6, 15)
# Each column gets this many imagined rows, of letters that BLOSUM62 expects beside its own.
_PSEUDO_ROWS = 3.0
_LEAST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Relatives:
    """`profiles` is (3, L, 20): letter frequencies among all rows, among the nearer and among the
    nearest. `coverage` (3, L) is the share of each that has a residue in the column.

    `nearest` is (L, q): the identity to the query of the closest row that has each letter, and 0
    if none has it. `is_covered` (L,) is false where under half of the weighted rows, or fewer than
    ten, have a residue.
    """

    profiles: Floats
    coverage: Floats
    nearest: Floats
    is_covered: Mask


def ask_relatives(data: WeightedSequences, query: Codes) -> Relatives:
    identity = ((data.codes == query) & (query > 0)).sum(axis=1) / max((query > 0).sum(), 1)
    nearest = np.zeros((data.length, data.alphabet.size))
    for column, letters in zip(nearest, data.codes.T, strict=True):
        np.maximum.at(column, letters, identity)
    # The query and its near copies must not outweigh every true relative.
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
