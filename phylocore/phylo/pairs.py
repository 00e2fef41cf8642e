"""Pair frequencies ω_ij that maximise the likelihood on the tree, by EM."""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.domain.arrays import Codes, Floats, pair_count, pair_index
from phylocore.domain.tree import Tree
from phylocore.phylo.marginals import most_likely_table
from phylocore.phylo.pair_likelihood import PairLikelihood
from phylocore.phylo.site_likelihood import SiteLikelihood, column_groups
from phylocore.phylo.sites import SiteFit

_COLUMNS_AT_ONCE = 16
_PAIRS_AT_ONCE = 96
# A pair has settled when a step gains less log-likelihood than this, as most do within six.
_SETTLED, _USUAL_STEPS = 0.003, 6


@dataclass(frozen=True, eq=False)
class PairFit:
    """The fitted frequencies of every pair of columns.

    `omega` is float32 (P, q, q). `changes` has an entry for each step: the mean distance, in total
    variation, by which that step moved a pair's table.
    """

    omega: Floats
    changes: Floats


def fit_pairs(
    codes: Codes, tree: Tree, sites: SiteFit, *, pseudocount: float, steps: int, work: Work = SERIAL
) -> PairFit:
    """Every pair's frequencies on a clock tree, with the marginals fixed at `sites.omega`.

    EM starts from ω_i·ω_j, and runs until a pair has settled or has had `steps` steps. The first
    step is much cheaper than the others. `pseudocount` is the number of imagined draws from ω_i·ω_j
    added to each pair's counts.
    """
    preview_share = 1 / (1 + 4 * (min(steps, _USUAL_STEPS) - 1))
    omega = first_expected_counts(codes, tree, sites, work.part(0, preview_share))
    first, second = np.triu_indices(codes.shape[1], 1)

    def fit(pairs: slice) -> Floats:
        likelihood, changes = PairLikelihood(codes, tree, sites.omega), np.zeros(steps)
        for pair in range(pairs.start, pairs.stop):
            rows, columns = sites.omega[first[pair]], sites.omega[second[pair]]
            table = independent = np.outer(rows, columns)
            counts = omega[pair].astype(np.float64)
            if steps > 1:
                likelihood.select(first[pair], second[pair])
            reached = -np.inf
            for step in range(steps):
                if step:
                    prior = pseudocount * np.vdot(independent, np.log(table))
                    before, reached = reached, likelihood.log_likelihood(table) + prior
                    if reached - before < _SETTLED:
                        break
                    counts = likelihood.expected_counts()
                previous = table
                table = most_likely_table(counts + pseudocount * independent, rows, columns)
                changes[step] += np.abs(table - previous).sum() / 2
            omega[pair] = table
        return changes

    changes = work.part(preview_share, 1).map(fit, blocks(len(omega), _PAIRS_AT_ONCE))
    return PairFit(omega, np.trim_zeros(np.sum(changes, axis=0), "b") / len(omega))


def first_expected_counts(codes: Codes, tree: Tree, sites: SiteFit, work: Work = SERIAL) -> Floats:
    """The (P, q, q) expected counts at ω_i·ω_j, for all pairs by matrix products.

    At ω_i·ω_j the two columns' posteriors are independent. With p a site's posterior at a branch's
    lower end and d its freshly drawn part, n = Σ over branches of d_i·p_j + (p_i − d_i)·d_j.
    """
    length, q = sites.omega.shape
    counts = np.empty((pair_count(length), q, q), np.float32)

    def posteriors(columns: slice) -> Floats:
        both = np.empty((2, tree.size, columns.stop - columns.start, q), np.float32)
        for group in column_groups(both.shape[2]):
            omega = sites.omega[columns][group]
            found = SiteLikelihood(codes[:, columns][:, group], q, tree).posteriors(omega)
            for table, part in zip(both, found, strict=True):
                table[:, group] = part[..., : len(omega)].transpose(0, 2, 1)
        return both.reshape(2, tree.size, -1)

    def fill(columns: slice) -> None:
        whole, fresh = posteriors(columns)
        left = np.concatenate([fresh, np.maximum(whole - fresh, 0)])
        for others in groups[columns.start // _COLUMNS_AT_ONCE :]:
            product = left.T @ posteriors(others).reshape(len(left), -1)
            tables = product.reshape(columns.stop - columns.start, q, -1, q).transpose(0, 2, 1, 3)
            i, j = np.mgrid[columns, others]
            counts[pair_index(i, j, length)[i < j]] = tables[i < j]

    groups = blocks(length, _COLUMNS_AT_ONCE)
    work.map(fill, groups)
    return counts


def pairs_cost(size: Size, steps: int) -> Cost:
    """The estimated cost of `fit_pairs` with at most `steps` steps."""
    table, steps = size.letters * max(size.letters, 8), min(steps, _USUAL_STEPS)
    seconds = size.pairs * table * (1e-7 * steps + size.depth * (1.3e-10 + 5e-10 * (steps - 1)))
    return Cost(seconds, size.pair_table_bytes, size.depth * max(900 * size.letters, 5 * table))
