"""Where on the tree two columns changed together."""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Ints, Mask
from phylocore.domain.tree import Tree
from phylocore.phylo.sites import SiteFit, SiteLikelihood

# A pair rests on one clade when this share of its joint changes lies in so small a clade.
_MOST_CHANGES, _SMALL_CLADE = 0.8, 0.2


@dataclass(frozen=True, eq=False)
class Changes:
    """`changed` is (L, nodes): whether a column's likeliest letter differs from the one at the
    node's parent. `clades` is (n, 2): the first node of each largest small clade, and the node
    after its last. The root may be anywhere, so a clade may wrap round past the last node."""

    changed: Mask
    clades: Ints


@dataclass(frozen=True, eq=False)
class PairSupport:
    """`branches` are the nodes just below the branches on which both columns changed."""

    changes: tuple[int, int]
    branches: Ints
    one_clade: bool


def find_changes(codes: Codes, tree: Tree, sites: SiteFit, work: Work = SERIAL) -> Changes:
    def changed(column: int) -> Mask:
        site = SiteLikelihood(codes[:, column], sites.omega.shape[1], tree, sites.rates[column])
        site.evaluate(sites.omega[column])
        letters = site.posterior().argmax(axis=1)
        return letters != letters[np.maximum(tree.parent, 0)]

    return Changes(np.array(work.map(changed, range(codes.shape[1]))), _small_clades(tree))


def pair_support(changes: Changes, i: int, j: int) -> PairSupport:
    first, second = changes.changed[[i, j]]
    branches = np.flatnonzero(first & second)
    twice_round = np.append(branches, branches + len(first))
    inside = np.diff(np.searchsorted(twice_round, changes.clades))
    one_clade = inside.max(initial=1) >= _MOST_CHANGES * len(branches)
    return PairSupport(
        (int(np.count_nonzero(first)), int(np.count_nonzero(second))), branches, bool(one_clade)
    )


def _small_clades(tree: Tree) -> Ints:
    sizes = tree.subtree_sums(np.ones(tree.size)).astype(int)
    is_small = sizes <= _SMALL_CLADE * tree.size
    starts = np.flatnonzero(is_small[1:] & ~is_small[tree.parent[1:]]) + 1
    bulk = np.flatnonzero(sizes >= (1 - _SMALL_CLADE) * tree.size)[-1]
    around_root = [bulk + sizes[bulk], tree.size + bulk + 1]
    return np.vstack([np.column_stack([starts, starts + sizes[starts]]), around_root])
