"""Which columns change on the same branches of the tree more than their rates explain.

Residues that touch share a neighbourhood. When that shifts on some branch, they change at the
same time, whichever letters they change to. An alignment without its tree cannot show this.
"""

from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import filled, larger, load, store
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.domain.arrays import Codes, Floats, Ints, Mask, upper
from phylocore.domain.tree import Tree
from phylocore.phylo.site_likelihood import (
    COLUMNS,
    GROUP,
    UNKNOWN_LETTER,
    SiteLikelihood,
    column_groups,
)
from phylocore.phylo.sites import SiteFit, gaps_unknown

# A segment is this many columns on either side of a middle one.
_REACH = 4
# The log-likelihood ratio, in nats, above which a segment is taken to have changed as one block.
_BLOCK_EVIDENCE = 5.0
# Added to each variance, so that one change on a very short branch cannot outweigh the others.
_LEAST_VARIANCE = 0.5
_BRANCHES_AT_ONCE = 4096


def change_together(
    codes: Codes, tree: Tree, sites: SiteFit, has_gap: bool, work: Work = SERIAL
) -> Floats:
    """The (L, L) excess of each pair's shared changes over the median pair's.

    The unit is a robust standard deviation over the pairs. `tree` is a clock tree, and `sites`
    comes from `fit_own_rates`. Changes of a whole segment on one branch are left out.
    """
    surprise, changed, known = branch_changes(codes, tree, sites, has_gap, work)
    parts = blocks(tree.size - 1, _BRANCHES_AT_ONCE)
    pace = changed.sum(axis=1) / np.maximum(known.sum(axis=1), 1)
    for part in parts:
        known[:, part] &= ~_in_blocks(changed[:, part], known[:, part], pace)
    surprise *= known
    usual = surprise.sum(axis=1, dtype=np.float64) / (known.sum(axis=1) + 1)

    def products(part: slice) -> Floats:
        expected = _expected(surprise[:, part], known[:, part], usual)
        residuals = (surprise[:, part] - expected) / np.sqrt(expected + _LEAST_VARIANCE)
        return residuals @ residuals.T

    return _standardised(sum(map(products, parts), np.zeros((len(pace),) * 2)))


def branch_changes(
    codes: Codes, tree: Tree, sites: SiteFit, has_gap: bool, work: Work = SERIAL
) -> tuple[Floats, Floats, Mask]:
    """Three (L, branches) tables of what happened to each column on each branch.

    `surprise` is the expected −log ω, in nats, of the letter freshly drawn there. `changed` is the
    total variation between the posteriors at the branch's two ends. `known` says whether any leaf
    below has a residue in the column. Branch k is the one above node k + 1.
    """
    shape = (codes.shape[1], tree.size - 1)
    surprise, changed = np.empty((2, *shape), np.float32)
    known, after = np.empty(shape, bool), tree.subtree_ends()

    def fill(columns: slice) -> None:
        group, omega = gaps_unknown(codes[:, columns], has_gap), sites.omega[columns]
        posterior, fresh = SiteLikelihood(group, omega.shape[1], tree).posteriors(
            omega, sites.rates[columns]
        )
        information = -np.log(np.resize(omega, (COLUMNS, omega.shape[1])).T, dtype="f4", order="C")
        found = np.empty((2, tree.size, COLUMNS), np.float32)
        _sum_over_letters(tree.parent, posterior, fresh, information, *found)
        surprise[columns], changed[columns] = found[:, 1:, : len(omega)].transpose(0, 2, 1)
        is_seen = (tree.row >= 0) & (group[tree.row].T != UNKNOWN_LETTER)
        seen = np.cumulative_sum(is_seen, axis=1, include_initial=True)
        known[columns] = (seen[:, after] > seen[:, :-1])[:, 1:]

    work.map(fill, column_groups(codes.shape[1]))
    return surprise, changed * known, known


@kernel
def _sum_over_letters(
    parent: Ints,
    posterior: Floats,
    fresh: Floats,
    information: Floats,
    surprise: Floats,
    changed: Floats,
) -> None:
    """Fill `surprise` and `changed`, as `branch_changes` defines them, for one group of columns."""
    for node in range(1, len(parent)):
        drawn, moved = filled(0, GROUP), filled(0, GROUP)
        for letter in range(len(information)):
            at = letter * COLUMNS
            own, above = node * information.size + at, parent[node] * information.size + at
            drawn += load(fresh, own, GROUP) * load(information, at, GROUP)
            moved += larger(load(posterior, own, GROUP) - load(posterior, above, GROUP), 0)
        store(surprise, node * COLUMNS, drawn)
        store(changed, node * COLUMNS, moved)


def _expected(amounts: Floats, known: Mask, usual: Floats) -> Floats:
    """Each branch's total, shared out between its known columns by their usual amounts."""
    shares = usual[:, None].astype(np.float32) * known
    return shares * (amounts.sum(axis=0) / (shares.sum(axis=0) + 1e-3))


def _in_blocks(changed: Floats, known: Mask, pace: Floats) -> Mask:
    """A mask of where a whole segment changed on one branch, as in a splice or a misalignment."""
    found, expected = (
        _segments(table).sum(axis=-1) + 1e-3 for table in (changed, _expected(changed, known, pace))
    )
    evidence = found * np.log(found / expected) - (found - expected)  # Poisson's
    return _segments((found > expected) & (evidence > _BLOCK_EVIDENCE)).any(axis=-1)


def _segments(table: Any) -> Any:
    """An (L, branches, width) view of the values in the segment around each column."""
    padded = np.pad(table, ((_REACH, _REACH), (0, 0)))
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * _REACH + 1, axis=0)


def _standardised(products: Floats) -> Floats:
    """The correlations of (L, L) summed products, less their median, in robust deviations."""
    spread = np.sqrt(np.diag(products)) + 1e-9
    correlation = products / np.outer(spread, spread)
    # The strongest mode sets slow columns against fast ones, and says nothing of single pairs.
    values, vectors = np.linalg.eigh(correlation)
    correlation -= (values[-1] - values[-2]) * np.outer(vectors[:, -1], vectors[:, -1])
    correlation -= np.median(upper(correlation))
    np.fill_diagonal(correlation, 0)
    return correlation / max(1.48 * np.median(np.abs(upper(correlation))), 1e-3)
