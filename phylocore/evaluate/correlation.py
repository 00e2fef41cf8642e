"""Correlations that skip missing values, and are NaN where nothing varies."""

import numpy as np

from phylocore.domain.arrays import Floats


def pearson(first: Floats, second: Floats) -> float:
    """Pearson's r over the entries that are finite in both arrays, which have one shape."""
    x, y = _known(first, second)
    if len(x) < 2 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return float("nan")
    return float(np.corrcoef(x, y)[0, 1])


def spearman(first: Floats, second: Floats) -> float:
    """Spearman's ρ over the entries that are finite in both arrays, which have one shape."""
    return pearson(*map(ranks, _known(first, second)))


def _known(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    known = np.isfinite(first) & np.isfinite(second)
    return first[known], second[known]


def ranks(values: Floats) -> Floats:
    """Each value's rank, counted from 0.5. Tied values share their mean rank.

    scipy.stats can do this, but importing it would add half a second to a run.
    """
    _, group, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - counts / 2)[group]


def worded(value: float) -> str:
    """A number to two decimals for a sentence or a legend, or "undefined" if it is not finite."""
    return f"{value:.2f}" if np.isfinite(value) else "undefined"
