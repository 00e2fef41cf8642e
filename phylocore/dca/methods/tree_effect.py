"""A term in a site's logits that drifts along the tree and soaks up clade signal."""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, new_panel
from phylocore.compute.vectors import filled, load, store, total
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.covariance import inheritance, sum_upward


@dataclass(frozen=True)
class TreeEffect:
    """u is 0 at the root of a clock tree, and u_child = e·u_parent + spread·√(1 − e²)·ξ with
    e = exp(−decay·μt), at a cost of ½Σξ²."""

    tree: Tree
    decay: float
    spread: float


class Drift:
    """The effect's share of one panel's objective. Its parameters are the ξ, a row for each
    node, scaled by the curvature that rows of this `weights` and `variance` would give."""

    def __init__(self, effect: TreeEffect, weights: Floats, variance: Floats) -> None:
        tree = effect.tree
        kept = inheritance(tree, effect.decay).astype(np.float32)
        step = np.float32(effect.spread) * np.sqrt(1 - kept**2)
        step[0] = 0
        scale = new_panel(tree.size)
        scale[tree.leaf_of_row] = np.outer(weights.astype(np.float32), variance)
        sum_upward(scale, tree.parent, kept**2)
        scale *= step[:, None] ** 2
        np.divide(1, np.sqrt(1 + scale), out=scale)
        self.size = tree.size
        self._arrays = (tree.parent, tree.row, kept, step, scale, new_panel(tree.size))

    def add_to(self, logits: Floats, x: Floats) -> float:
        """Add u to each row's logits, and return its cost."""
        return _drift_down(x, logits, *self._arrays)

    def fill_gradient(self, residuals: Floats, x: Floats, gradient: Floats) -> None:
        """Call once after each `add_to`."""
        _gather_up(x, residuals, gradient, *self._arrays)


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
        innovation = load(x, node * LANES, PANEL) * load(scale, node * LANES, PANEL)
        cost += total(innovation * innovation) / 2
        effect = kept[node] * load(nodes, parent[node] * LANES, PANEL) + step[node] * innovation
        if row[node] < 0:
            store(nodes, node * LANES, effect)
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
        passed = kept[node] * below
        # The tree is binary, and a first child comes straight after its parent, so here last.
        store(
            nodes, above, load(nodes, above, PANEL) + passed if node == parent[node] + 1 else passed
        )
        factor = load(scale, at, PANEL)
        store(gradient, at, factor * (step[node] * below + factor * load(x, at, PANEL)))
