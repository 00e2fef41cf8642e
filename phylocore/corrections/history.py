"""What the tree correction reads off the tree before any model is fitted.

A column's haste is how many times too fast the stretch of chain around it evolves, and is 1 for
most columns. A pair's prior says how large its couplings are expected to be.
"""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.training import History
from phylocore.domain.tree import Tree
from phylocore.phylo.sites import SiteFit
from phylocore.phylo.together import change_together

# Rates are averaged along the chain with a Gaussian of this many columns.
_STRETCH = 8.0
# Haste rises above 1 where the local rate exceeds this many times its lower quartile.
_USUAL_PACE = 1.5
# log prior = _PER_DEVIATION·z − _PER_HASTE·log(haste_i·haste_j), where z is the number of standard
# deviations by which the two columns change together, from 0 to _MOST_DEVIATIONS.
_PER_DEVIATION, _PER_HASTE = 0.045, 0.55
_MOST_DEVIATIONS = 10.0

PRIOR_METHOD = (
    "Each pair of columns had a prior, raised if they change on the same branches of the tree more "
    "than their rates explain, and lowered if either lies in a fast or gappy stretch."
)


def trace_history(
    codes: Codes, tree: Tree, sites: SiteFit, has_gap: bool, work: Work = SERIAL
) -> History:
    """Each column's rate and haste, and each pair's prior, on a clock tree.

    `sites` must come from `fit_own_rates`.
    """
    coverage = (codes >= int(has_gap)).mean(axis=0)
    # Gaps are no mutations, but a stretch that many rows lack is as suspect as a fast one.
    haste = find_haste(sites.rates / np.maximum(coverage, 0.1))
    together = np.clip(change_together(codes, tree, sites, has_gap, work), 0, _MOST_DEVIATIONS)
    prior = np.exp(_PER_DEVIATION * together) * np.outer(haste, haste) ** -_PER_HASTE
    return History(tree, sites.rates / haste, haste, prior)


def find_haste(rates: Floats) -> Floats:
    """The (L,) haste of the columns: their local mean rate over the usual one, and at least 1.

    A folded chain has slow, buried columns all along it. A stretch in which every column is fast is
    disordered or badly aligned, and its columns vary together for other reasons.
    """
    local = local_mean(rates)
    return np.maximum(local / (_USUAL_PACE * np.quantile(local, 0.25)), 1)


def local_mean(rates: Floats) -> Floats:
    """The geometric mean over the stretch of chain around each column."""
    columns = np.arange(len(rates))
    nearness = np.exp(-0.5 * ((columns[:, None] - columns) / _STRETCH) ** 2)
    return np.exp(nearness @ np.log(rates) / nearness.sum(axis=1))


def history_cost(size: Size) -> Cost:
    """The estimated cost of `trace_history`."""
    return Cost(
        3e-7 * size.cells + 2e-10 * size.length**3,
        28 * size.cells + 2e5 * size.length,
        size.depth * (700 + 130 * size.letters),
    )
