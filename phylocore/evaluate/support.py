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
    node's parent. `last` is the last node of each node's subtree in `tree`."""

    tree: Tree
    changed: Mask
    last: Ints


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

    last = np.arange(tree.size) + tree.subtree_sums(np.ones(tree.size)).astype(int) - 1
    return Changes(tree, np.array(work.map(changed, range(codes.shape[1]))), last)


def pair_support(changes: Changes, i: int, j: int) -> PairSupport:
    both = changes.changed[i] & changes.changed[j]
    running, nodes = np.cumsum(both), np.arange(len(both))
    inside, share = running[changes.last] - running + both, (changes.last - nodes + 1) / len(both)
    # The root may be anywhere, so what lies outside a subtree is a clade too.
    in_clade = np.where(share <= 0.5, inside, running[-1] - inside + both)
    small = np.minimum(share, 1 - share) <= _SMALL_CLADE
    one_clade = in_clade[small].max(initial=1) >= _MOST_CHANGES * running[-1]
    counts = (int(changes.changed[i].sum()), int(changes.changed[j].sum()))
    return PairSupport(counts, np.flatnonzero(both), bool(one_clade))
