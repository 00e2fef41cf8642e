"""Independent draws, and what changed on which branch."""

import numpy as np
import pytest

from benchmarks.null_families import evolved, one_history, runs_of_gaps
from phylocore.analysis.api import Analysis
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.rate import fit_rate
from phylocore.phylo.site_likelihood import UNKNOWN_LETTER, SiteLikelihood
from phylocore.phylo.sites import SiteFit, fit_sites
from phylocore.phylo.together import branch_changes
from tests import reference
from tests.stock import random_codes, random_tree

TREE, OMEGA = clock_tree(random_tree(5, scale=0.7), 1.0), np.array([0.5, 0.3, 0.2])


@pytest.mark.parametrize("leaves", [(0, 0, 1, 2, 0), (1, 1, 1, 1, 1), (0, None, 2, None, 0)])
def test_surviving_draws_match_an_enumeration_of_histories(leaves):
    column = np.array([UNKNOWN_LETTER if letter is None else letter for letter in leaves], np.uint8)
    draws = SiteLikelihood(column[:, None], 3, TREE).draws(OMEGA[None])
    expected = reference.enumerated_surviving_draws(TREE, leaves, OMEGA)
    assert draws.surviving[0] == pytest.approx(expected, rel=1e-5)


def test_there_are_as_many_draws_as_unrelated_residues_and_one_for_copies():
    codes = random_codes(300, 2, 21)
    apart = fit_sites(codes, 21, clock_tree(random_tree(300), 1e4), has_gap=True)
    np.testing.assert_allclose(apart.draws, (codes > 0).sum(axis=0), rtol=1e-4)
    copies = fit_sites(0 * codes + 3, 21, clock_tree(random_tree(300), 1e-9), has_gap=True)
    assert copies.draws == pytest.approx(1, abs=0.5)


def test_runs_of_gaps_add_no_draws_and_leave_mu_alone():
    whole, gappy = Analysis(one_history(0)), Analysis(runs_of_gaps(0))
    draws = [each.get(each.steps.sites).draws.mean() for each in (whole, gappy)]
    assert 0.8 * draws[0] < draws[1] < 1.02 * draws[0]
    tree, codes = evolved(0).tree, gappy.family.alignment.codes
    assert fit_rate(codes, tree, has_gap=True).mu == pytest.approx(
        fit_rate(whole.family.alignment.codes, tree).mu, rel=0.1
    )


def test_each_branchs_changes_match_an_enumeration():
    codes = np.array([[0, 0, 1, 2, 0]], np.uint8).T
    sites = SiteFit(OMEGA[None], np.ones(1), np.ones(1))
    surprise, changed, _ = branch_changes(codes, TREE, sites, has_gap=False)
    expected = reference.enumerated_branch_changes(TREE, codes[:, 0], OMEGA)
    np.testing.assert_allclose([surprise[0], changed[0]], expected, atol=1e-5)
