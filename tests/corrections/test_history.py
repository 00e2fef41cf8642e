"""What the tree correction reads off the tree, on families with something planted."""

import numpy as np

from phylocore.corrections.history import trace_history
from phylocore.domain.arrays import upper
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.sites import SiteFit, fit_own_rates
from phylocore.phylo.together import change_together
from phylocore.simulate.null import evolve_independent_columns
from tests.stock import random_tree

TREE = clock_tree(random_tree(600, scale=0.1), 1.0)
ORDER = TREE.row[TREE.leaves]


def evolved(rates, seed=0):
    omega = np.tile(np.append(0, np.full(20, 0.05)), (len(rates), 1))
    return evolve_independent_columns(
        TREE, SiteFit(omega, np.array(rates), np.array(rates)), (seed,)
    )


def history_of(codes):
    return trace_history(codes, TREE, fit_own_rates(codes, 21, TREE, has_gap=True), True)


def test_columns_that_change_on_the_same_branches_get_the_highest_prior():
    codes, random = evolved([1.0] * 40), np.random.default_rng(0)
    ends = TREE.subtree_ends()
    for node in np.sort(random.choice(np.flatnonzero(ends - np.arange(TREE.size) < 6), 80)):
        rows = TREE.row[node : ends[node]]
        # The letters are unrelated, so only the timing ties the two columns.
        codes[np.ix_(rows[rows >= 0], [5, 30])] = random.integers(1, 21, 2)
    history = history_of(codes)
    assert np.unravel_index(history.prior.argmax(), (40, 40)) == (5, 30)
    assert history.prior[5, 30] > 1.25
    assert (history.haste == 1).all()


def test_a_splice_variant_is_not_taken_for_columns_that_change_together():
    codes = evolved([0.5] * 60)
    codes[ORDER[::30], 10:19] = np.random.default_rng(0).integers(1, 21, 9)
    together = change_together(codes, TREE, fit_own_rates(codes, 21, TREE), False)
    assert upper(together[10:19, 10:19]).mean() < 0.7


def test_a_fast_stretch_has_haste_and_a_lower_prior_and_single_fast_columns_do_not():
    history = history_of(evolved([0.3, 3.0] * 30 + [4.0] * 40))
    assert (history.haste[:45] == 1).all()
    assert (history.haste[80:] > 2).all()
    assert np.median(history.prior[80:, 80:]) < 0.5 < np.median(history.prior[:45, :45])


def test_a_stretch_that_most_rows_lack_has_haste_although_it_is_no_faster():
    codes = evolved([1.0] * 80)
    codes[ORDER[:450], 50:] = 0
    haste = history_of(codes).haste
    assert (haste[:30] == 1).all()
    assert (haste[70:] > 2).all()
