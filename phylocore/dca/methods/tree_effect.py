"""A term in a site's logits that drifts along the tree and soaks up clade signal."""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, new_panel
from phylocore.compute.vectors import filled, load, store, total
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.covariance import inheritance


@dataclass(frozen=True, eq=False)
class TreeEffect:
    """u is 0 at the root of a clock tree, and u_child = e·u_parent + spread·√(1 − e²)·ξ with
    e = exp(−decay·μt), at a cost of ½Σξ². Each column has its own `decay` and `spread`."""

    tree: Tree
    decay: Floats
    spread: Floats


class Drift:
    """The effect's share of the objective of one panel, whose lanes are the letters of `sites`.

    Its parameters are the ξ, a row for each node, scaled by the curvature that rows of this
    `weights` and `variance` would give.
    """

    def __init__(
        self, effect: TreeEffect, sites: slice, letters: int, weights: Floats, variance: Floats
    ) -> None:
        tree = effect.tree
        kept, step, scale = (new_panel(tree.size) for _ in range(3))
        for lane, site in enumerate(range(sites.start, sites.stop)):
            own = inheritance(tree, effect.decay[site])[1:, None]
            lanes = slice(lane * letters, (lane + 1) * letters)
            kept[1:, lanes], step[1:, lanes] = own, effect.spread[site] * np.sqrt(1 - own**2)
        scale[tree.leaf_of_row] = np.outer(weights.astype(np.float32), variance)
        _scale_by_curvature(tree.parent, kept, step, scale)
        self.size = tree.size
        self._arrays = (tree.parent, tree.row, kept, step, scale, new_panel(tree.size))

    def add_to(self, logits: Floats, x: Floats) -> float:
        """Add u to each row's logits, and return its cost."""
        return _drift_down(x, logits, *self._arrays)

    def fill_gradient(self, residuals: Floats, x: Floats, gradient: Floats) -> None:
        """Call once after each `add_to`."""
        _gather_up(x, residuals, gradient, *self._arrays)


@kernel
def _scale_by_curvature(parent: Ints, kept: Floats, step: Floats, scale: Floats) -> None:
    """`scale` comes with each leaf's curvature, and leaves with each node's scale."""
    for node in range(len(parent) - 1, -1, -1):
        below, above = scale[node], scale[max(parent[node], 0)]
        for lane in range(LANES):
            above[lane] += kept[node, lane] ** 2 * below[lane]
        for lane in range(LANES):
            below[lane] = 1 / np.sqrt(1 + step[node, lane] ** 2 * below[lane])


@kernel
def _drift_down(
    x: Floats,
    logits: Floats,
    parent: Ints,
    row: Ints,
    kept: Floats,
    step: Floats,
    scale: Floats,
    nodes: Floats,
) -> float:
    store(nodes, 0, filled(0, PANEL))
    cost = 0.0
    for node in range(1, len(parent)):
        at = node * LANES
        innovation = load(x, at, PANEL) * load(scale, at, PANEL)
        cost += total(innovation * innovation) / 2
        inherited = load(kept, at, PANEL) * load(nodes, parent[node] * LANES, PANEL)
        effect = inherited + load(step, at, PANEL) * innovation
        if row[node] < 0:
            store(nodes, at, effect)
        else:
            store(logits, row[node] * LANES, load(logits, row[node] * LANES, PANEL) + effect)
    return cost


@kernel
def _gather_up(
    x: Floats,
    residuals: Floats,
    gradient: Floats,
    parent: Ints,
    row: Ints,
    kept: Floats,
    step: Floats,
    scale: Floats,
    nodes: Floats,
) -> None:
    store(gradient, 0, filled(0, PANEL))
    for node in range(len(parent) - 1, 0, -1):
        at, above = node * LANES, parent[node] * LANES
        below = (
            load(nodes, at, PANEL) if row[node] < 0 else load(residuals, row[node] * LANES, PANEL)
        )
        passed = load(kept, at, PANEL) * below
        # The tree is binary, and a first child comes straight after its parent, so here last.
        store(
            nodes, above, load(nodes, above, PANEL) + passed if node == parent[node] + 1 else passed
        )
        factor = load(scale, at, PANEL)
        pull = load(step, at, PANEL) * below
        store(gradient, at, factor * (pull + factor * load(x, at, PANEL)))
