"""Where on the tree two columns changed together."""

import math
from dataclasses import dataclass

import numpy as np

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Floats, Ints, Mask
from phylocore.domain.tree import Tree
from phylocore.phylo.site_likelihood import SiteLikelihood, column_groups
from phylocore.phylo.sites import SiteFit, gaps_unknown

# A pair rests on one clade when at least the first share of its joint changes lies in a clade that
# holds at most the second share of the nodes.
_MOST_CHANGES, _SMALL_CLADE = 0.8, 0.2
# A few changes often fall in one clade by luck, so the chance of that must be under this.
_BY_CHANCE = 0.01


@dataclass(frozen=True, eq=False)
class Changes:
    """The branches on which each column changed, and the small clades that changes may gather in.

    `changed` is (L, nodes): whether a column's likeliest letter differs from the one at the node's
    parent. `clades` is (n, 2), for the largest clades that still count as small: each one's first
    node, and the node after its last. The root may be anywhere, so a clade may wrap round past the
    last node. `shares` (n,) is the part of all pairs' joint changes that lies in each clade.
    """

    changed: Mask
    clades: Ints
    shares: Floats


@dataclass(frozen=True, eq=False)
class PairSupport:
    """The tree's evidence for one pair of columns.

    `changes` counts each column's changes. `branches` are the nodes just below the branches on
    which both changed. `one_clade` says that those gather in one small clade more than chance
    explains.
    """

    changes: tuple[int, int]
    branches: Ints
    one_clade: bool


def find_changes(
    codes: Codes, tree: Tree, sites: SiteFit, has_gap: bool = False, work: Work = SERIAL
) -> Changes:
    """Reconstruct every column's likeliest ancestral letters, and find where they change.

    `tree` has branch lengths of μt. With `has_gap`, gaps are treated as unknown letters.
    """

    def changed(columns: slice) -> Mask:
        group = gaps_unknown(codes[:, columns], has_gap)
        site = SiteLikelihood(group, sites.omega.shape[1], tree)
        posterior, _ = site.posteriors(sites.omega[columns], sites.rates[columns])
        letters = posterior.argmax(axis=1).T[: group.shape[1]]
        return letters != letters[:, np.maximum(tree.parent, 0)]

    table = np.concatenate(work.map(changed, column_groups(codes.shape[1])))
    clades = _small_clades(tree)
    counts = table.sum(axis=0)
    joint = counts * (counts - 1.0) + 1e-9
    running = np.append(0, np.cumsum(np.tile(joint, 2)))
    return Changes(table, clades, np.diff(running[clades])[:, 0] / joint.sum())


def pair_support(changes: Changes, i: int, j: int) -> PairSupport:
    """Where columns `i` and `j` changed together, and whether that was mostly in one clade."""
    first, second = changes.changed[[i, j]]
    branches = np.flatnonzero(first & second)
    twice_round = np.append(branches, branches + len(first))
    inside = int(np.diff(np.searchsorted(twice_round, changes.clades)).max())
    is_gathered = inside >= _MOST_CHANGES * len(branches)
    one_clade = is_gathered and _chance(inside, len(branches), changes.shares) < _BY_CHANCE
    return PairSupport(
        (int(np.count_nonzero(first)), int(np.count_nonzero(second))), branches, bool(one_clade)
    )


def _chance(inside: int, count: int, shares: Floats) -> float:
    """An upper bound on the chance that some clade gets `inside` or more of `count` changes."""
    ways = math.lgamma(count + 1) - math.lgamma(inside + 1) - math.lgamma(count - inside + 1)
    with np.errstate(over="ignore"):
        return float(np.exp(ways + inside * np.log(np.maximum(shares, 1e-300))).sum())


def _small_clades(tree: Tree) -> Ints:
    """The (n, 2) ranges of nodes for `Changes.clades`. The last is the clade around the root."""
    sizes = tree.subtree_sums(np.ones(tree.size)).astype(int)
    is_small = sizes <= _SMALL_CLADE * tree.size
    starts = np.flatnonzero(is_small[1:] & ~is_small[tree.parent[1:]]) + 1
    bulk = np.flatnonzero(sizes >= (1 - _SMALL_CLADE) * tree.size)[-1]
    around_root = [bulk + sizes[bulk], tree.size + bulk + 1]
    return np.vstack([np.column_stack([starts, starts + sizes[starts]]), around_root])
