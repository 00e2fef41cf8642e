"""Binary trees to evolve sequences on."""

import numpy as np

from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.tree import Tree


def draw_tree(shape: str, leaves: int, seed: int) -> Tree:
    """A tree of one of `design.TREE_SHAPES`, whose leaves are numbered in drawing order."""
    if shape == "coalescent":
        return _numbered(*_coalescent(leaves, np.random.default_rng(seed)))
    nodes = np.arange(2 * leaves - 1)
    parent = (nodes - 1) // 2
    if shape == "ladder":
        parent[1:] *= 2
    return _numbered(parent, np.ones(len(nodes)))


def _coalescent(leaves: int, rng: np.random.Generator) -> tuple[Ints, Floats]:
    """Each node's parent and branch length under Kingman's coalescent.

    Going back in time, each pair of lineages merges at rate 1.
    """
    counts = np.arange(leaves, 1, -1)
    waits = rng.exponential(2 / (counts * (counts - 1.0)))
    age = np.concatenate([np.zeros(leaves), np.cumsum(waits)])
    parent = np.full(len(age), -1)
    lineages = list(range(leaves))
    picks = rng.integers(np.column_stack([counts, counts - 1])).tolist()
    for ancestor, (first, second) in enumerate(picks, leaves):
        parent[lineages[first]] = ancestor
        lineages[first] = lineages[-1]
        lineages.pop()
        parent[lineages[second]] = ancestor
        lineages[second] = ancestor
    return parent, age[parent] - age


def _numbered(parent: Ints, length: Floats) -> Tree:
    """The tree with these parents and lengths, with its leaves given rows in drawing order."""
    is_leaf = np.bincount(parent[parent >= 0], minlength=len(parent)) == 0
    tree = Tree.from_parents(parent, length, np.where(is_leaf, 0, -1))
    tree.row[tree.leaves] = np.arange(is_leaf.sum())
    return tree
