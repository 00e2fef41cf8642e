"""Correlation between sequences that decays along the tree, applied in O(M).

Under Eq. 8 two leaves at path length t are correlated as exp(−μt). That is an Ornstein–Uhlenbeck
process, so one pass up the tree and one down solve with the M × M correlation matrix without
forming it. Trees here come from `clock_tree`, so their lengths are μt. A panel is a float32 array
that is `LANES` wide (see `compute.onehot`).
"""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, new_panel
from phylocore.compute.vectors import load, store
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.tree import Tree


def inheritance(tree: Tree, decay: float) -> Floats:
    """Each node's correlation with its parent, exp(−decay·length). The root's is 0."""
    correlation = np.exp(-decay * tree.length)
    correlation[0] = 0
    return correlation


class TreeCovariance:
    """The covariance K = exp(−decay·μt) + diag(noise) between the rows of an alignment.

    t is the path length between two rows' leaves, and `noise` (M,) is each row's own variance.
    """

    def __init__(self, tree: Tree, decay: float, noise: Floats) -> None:
        kept = inheritance(tree, decay)
        variance = 1 - kept**2
        precision = np.zeros(tree.size)
        precision[tree.leaf_of_row] = 1 / noise
        _gather_precision(precision, tree.parent, kept, variance)
        shrink = 1 / (1 + variance * precision)
        self._smoother = _TwoPasses(tree, kept * shrink, variance * shrink)
        self._precision = (1 / noise).astype(np.float32)[:, None]

    def solve(self, panel: Floats) -> Floats:
        """Overwrite a panel of M rows with K⁻¹·panel, and return it.

        The result is the panel less its posterior mean on the tree, divided by each row's noise.
        """
        panel -= self._smoother.apply(panel * self._precision)
        panel *= self._precision
        return panel


class _TwoPasses:
    """The posterior mean at the leaves, from their observations divided by the noise."""

    def __init__(self, tree: Tree, gain: Floats, own_share: Floats) -> None:
        self._parent, self._leaves = tree.parent, tree.leaf_of_row
        self._gain = gain.astype(np.float32)
        self._own_share = own_share.astype(np.float32)[:, None]

    def apply(self, panel: Floats) -> Floats:
        nodes = new_panel(len(self._parent))
        nodes[self._leaves] = panel
        sum_upward(nodes, self._parent, self._gain)
        nodes *= self._own_share
        spread_downward(nodes, self._parent, self._gain)
        return nodes[self._leaves]


@kernel
def sum_upward(nodes: Floats, parent: Ints, gain: Floats) -> None:
    """From the leaves up, add `gain` times each node's row of a panel to its parent's."""
    for node in range(len(parent) - 1, 0, -1):
        above = parent[node] * LANES
        store(
            nodes, above, load(nodes, above, PANEL) + gain[node] * load(nodes, node * LANES, PANEL)
        )


@kernel
def spread_downward(nodes: Floats, parent: Ints, gain: Floats) -> None:
    """From the root down, add `gain` times each parent's row of a panel to its child's.

    This is the transpose of `sum_upward`.
    """
    for node in range(1, len(parent)):
        inherited = gain[node] * load(nodes, parent[node] * LANES, PANEL)
        store(nodes, node * LANES, load(nodes, node * LANES, PANEL) + inherited)


@kernel
def _gather_precision(precision: Floats, parent: Ints, kept: Floats, variance: Floats) -> None:
    for node in range(len(parent) - 1, 0, -1):
        below = precision[node]
        precision[parent[node]] += kept[node] ** 2 * below / (1 + variance[node] * below)
