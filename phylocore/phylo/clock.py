"""Clock trees, which the likelihoods need: binary, with lengths in mutations per site (μt)."""

import numpy as np

from phylocore.domain.arrays import Codes, Ints
from phylocore.domain.tree import Tree

# Tree programs put different sequences at distance zero, which Eq. 8 would forbid.
SHORTEST_BRANCH = 1e-3
_NO_BRANCH = 1e-5


def clock_tree(tree: Tree, mu: float) -> Tree:
    """The tree scaled by μ and made binary, with no branch shorter than `SHORTEST_BRANCH`.

    Polytomies become balanced subtrees. An inner node's first child is the node after it.
    """
    scaled = Tree(tree.parent, mu * tree.length, tree.row)
    # Programs write identical sequences as a ladder of empty branches, whose floors would add up.
    real = (scaled.length >= _NO_BRANCH) | (tree.row >= 0)
    real[0] = True
    binary = _resolve_polytomies(scaled.without_nodes(~real).simplified().ladderised())
    floored = np.maximum(binary.length, SHORTEST_BRANCH)
    floored[0] = 0
    return Tree(binary.parent, floored, binary.row)


def subsample(codes: Codes, tree: Tree, count: int, seed: int) -> tuple[Codes, Tree]:
    """`count` random rows of `codes`, and the tree pruned to those rows and renumbered."""
    rows = np.random.default_rng(seed).choice(len(codes), count, replace=False)
    new_row = np.full(len(codes), -1)
    new_row[rows] = np.arange(count)
    return codes[rows], tree.keep_rows(new_row)


def second_children(tree: Tree) -> Ints:
    """The second child of each inner node of a binary tree, and 0 at its leaves."""
    second = np.zeros(tree.size, np.int32)
    np.maximum.at(second, tree.parent[1:], np.arange(1, tree.size, dtype=np.int32))
    return second


def stack_places(tree: Tree) -> Ints:
    """For each node of a binary tree, where on a stack a pass over the tree can keep its value.

    A first child lies one place above its parent, and a second child takes its parent's place. So
    few places are in use, and they stay in the processor's cache.
    """
    is_first = tree.parent == np.arange(tree.size) - 1
    is_first[0] = False
    return Tree(tree.parent, is_first.astype(float), tree.row).depths().astype(np.int32)


def _resolve_polytomies(tree: Tree) -> Tree:
    parent = tree.parent.tolist()
    by_parent = np.argsort(tree.parent, kind="stable")[1:]
    counts = np.bincount(tree.parent[1:], minlength=tree.size)
    ends = np.cumsum(counts)
    for node in np.flatnonzero(counts > 2).tolist():
        queue = by_parent[ends[node] - counts[node] : ends[node]].tolist()
        for first in range(0, 2 * (len(queue) - 2), 2):
            parent[queue[first]] = parent[queue[first + 1]] = len(parent)
            queue.append(len(parent))
            parent.append(node)
    added = (0, len(parent) - tree.size)
    return Tree.from_parents(
        np.array(parent), np.pad(tree.length, added), np.pad(tree.row, added, constant_values=-1)
    )
