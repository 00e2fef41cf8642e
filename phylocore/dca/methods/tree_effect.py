"""A term in a site's logits that drifts along the tree and soaks up clade signal."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, new_panel
from phylocore.compute.vectors import Width, filled, inverse_root, load, load_repeated, store
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.clock import stack_places
from phylocore.phylo.covariance import inheritance

# What a branch stores for each site: e, spread·√(1 − e²), and the curvature per unit of variance.
_KEPT, _STEP, _CURVATURE = range(3)


@dataclass(frozen=True, eq=False)
class TreeEffect:
    """The prior of a term u in each column's logits that drifts along a clock tree.

    u is 0 at the root, and u_child = e·u_parent + spread·√(1 − e²)·ξ with e = exp(−decay·μt). The
    fit pays a penalty of ½Σξ². `decay` and `spread` are (L,), one for each column.
    """

    tree: Tree
    decay: Floats
    spread: Floats

    @cached_property
    def places(self) -> Ints:
        """Each node's place on the stack that a pass over the tree uses (see `stack_places`)."""
        return stack_places(self.tree)


class Drift:
    """The part of a `Regressions` objective that comes from the tree effect on its `sites`.

    The parameters are the ξ, with a row for each node and a lane for each letter of each site. They
    are scaled by their expected curvature, which follows from the sequences' `weights` and each
    lane's `variance`. Memory traffic limits the speed, so each branch stores only three numbers for
    each site, and the kernels work out every lane's scale from those.
    """

    def __init__(
        self, effect: TreeEffect, sites: slice, letters: int, weights: Floats, variance: Floats
    ) -> None:
        tree = effect.tree
        branches = np.zeros((tree.size, 3, LANES // letters), np.float32)
        for lane, site in enumerate(range(sites.start, sites.stop)):
            kept = inheritance(tree, effect.decay[site])[1:]
            branches[1:, _KEPT, lane] = kept
            branches[1:, _STEP, lane] = effect.spread[site] * np.sqrt(1 - kept**2)
        branches[:, _CURVATURE] = np.where(tree.row >= 0, weights[tree.row], 0)[:, None]
        _gather_curvature(tree.parent, branches)
        self.size, stack = tree.size, new_panel(effect.places.max() + 1)
        self._arrays = (
            tree.parent,
            tree.row,
            effect.places,
            branches,
            variance.astype(np.float32),
            stack,
            (0,) * letters,
        )

    def add_to(self, logits: Floats, x: Floats) -> None:
        """Add to each sequence's logits the u that the scaled parameters `x` give its leaf."""
        _drift_down(x, logits, *self._arrays)

    def fill_gradient(self, residuals: Floats, x: Floats, gradient: Floats) -> None:
        """Fill `gradient` with the gradient by `x`, including that of the penalty ½Σξ².

        `residuals` is the gradient by each sequence's logits.
        """
        _gather_up(x, residuals, gradient, *self._arrays)


@kernel
def _gather_curvature(parent: Ints, branches: Floats) -> None:
    """Turn the leaves' weights in `_CURVATURE` into each ξ's curvature per unit of variance.

    That is the sum over the leaves below the node of weight·(∂u/∂ξ)².
    """
    for node in range(len(parent) - 1, 0, -1):
        for site in range(branches.shape[2]):
            kept, step = branches[node, _KEPT, site], branches[node, _STEP, site]
            below = branches[node, _CURVATURE, site]
            branches[parent[node], _CURVATURE, site] += kept * kept * below
            branches[node, _CURVATURE, site] = step * step * below


@kernel
def _read_branch(branches: Floats, node: int, variance: Floats, letters: Width) -> tuple[Any, ...]:
    """Vectors for the branch above `node`: e, the size of its step, and the scale of its ξ."""
    sites = branches.shape[2]
    kept = load_repeated(branches, (3 * node + _KEPT) * sites, letters, PANEL)
    step = load_repeated(branches, (3 * node + _STEP) * sites, letters, PANEL)
    curvature = load_repeated(branches, (3 * node + _CURVATURE) * sites, letters, PANEL)
    return kept, step, inverse_root(curvature * load(variance, 0, PANEL) + 1)


@kernel
def _drift_down(
    x: Floats,
    logits: Floats,
    parent: Ints,
    row: Ints,
    place: Ints,
    branches: Floats,
    variance: Floats,
    stack: Floats,
    letters: Width,
) -> None:
    store(stack, 0, filled(0, PANEL))
    for node in range(1, len(parent)):
        kept, step, scale = _read_branch(branches, node, variance, letters)
        effect = kept * load(stack, place[parent[node]] * LANES, PANEL)
        effect += step * scale * load(x, node * LANES, PANEL)
        if row[node] < 0:
            store(stack, place[node] * LANES, effect)
        else:
            store(logits, row[node] * LANES, load(logits, row[node] * LANES, PANEL) + effect)


@kernel
def _gather_up(
    x: Floats,
    residuals: Floats,
    gradient: Floats,
    parent: Ints,
    row: Ints,
    place: Ints,
    branches: Floats,
    variance: Floats,
    stack: Floats,
    letters: Width,
) -> None:
    store(gradient, 0, filled(0, PANEL))
    for node in range(len(parent) - 1, 0, -1):
        kept, step, scale = _read_branch(branches, node, variance, letters)
        if row[node] < 0:
            below = load(stack, place[node] * LANES, PANEL)
        else:
            below = load(residuals, row[node] * LANES, PANEL)
        above, passed = place[parent[node]] * LANES, kept * below
        # The tree is binary and is walked backwards, so a first child comes after its sibling.
        if node == parent[node] + 1:
            passed += load(stack, above, PANEL)
        store(stack, above, passed)
        store(gradient, node * LANES, scale * (step * below + scale * load(x, node * LANES, PANEL)))
