"""Compensating fields: giving a table of pairs the marginals that it must have (Eq. 15)."""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.domain.arrays import Floats

_TOLERANCE = 1e-8
_MAX_ROUNDS = 2000


@kernel
def match_marginals(tables: Floats, first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """Scale the rows and columns of positive (n, q, q) tables, in place, to (n, q) marginals.

    Returns the factors of the rows and of the columns, found by Sinkhorn's iteration.
    """
    q = tables.shape[1]
    by_row, by_column = np.ones(first.shape), np.ones(second.shape)
    for n, table in enumerate(tables):
        u, v = by_row[n], by_column[n]
        for _ in range(_MAX_ROUNDS):
            error = _rescale(table, u, v, first[n]) + _rescale(table.T, v, u, second[n])
            if error < _TOLERANCE:
                break
        for a in range(q):
            for b in range(q):
                table[a, b] *= u[a] * v[b]
    return by_row, by_column


@kernel
def _rescale(table: Floats, own: Floats, other: Floats, marginal: Floats) -> float:
    """Set the row factors `own` so that the scaled table's row sums equal `marginal`.

    Returns the total error of those sums before the change.
    """
    error = 0.0
    for a in range(len(own)):
        total = 0.0
        for b in range(len(other)):
            total += table[a, b] * other[b]
        error += abs(own[a] * total - marginal[a])
        own[a] = marginal[a] / total
    return error
