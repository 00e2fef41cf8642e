"""Correlation between sequences that decays along the tree, applied in O(M).

Under Eq. 8 two leaves at path length t are correlated as exp(−μt). That is an
Ornstein–Uhlenbeck process, so one pass up the tree and one down solve with the M × M
correlation matrix without forming it. Trees here are clock trees.
"""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, new_panel
from phylocore.compute.vectors import load, store
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.tree import Tree


def inheritance(tree: Tree, decay: float) -> Floats:
    """The correlation of each node with its parent; the root has none."""
    correlation = np.exp(-decay * tree.length)
    correlation[0] = 0
    return correlation


class TreeCovariance:
    """K = exp(−decay·μt) + diag(noise), between the rows of an alignment."""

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
        """K⁻¹·panel: what the best guess from the whole tree leaves over, per unit of noise."""
        panel -= self._smoother.apply(panel * self._precision)
        panel *= self._precision
        return panel


class _TwoPasses:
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
    """The transpose of `sum_upward`."""
    for node in range(1, len(parent)):
        inherited = gain[node] * load(nodes, parent[node] * LANES, PANEL)
        store(nodes, node * LANES, load(nodes, node * LANES, PANEL) + inherited)


@kernel
def _gather_precision(precision: Floats, parent: Ints, kept: Floats, variance: Floats) -> None:
    for node in range(len(parent) - 1, 0, -1):
        below = precision[node]
        precision[parent[node]] += kept[node] ** 2 * below / (1 + variance[node] * below)
