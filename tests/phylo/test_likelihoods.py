"""Pruning against enumeration, expected counts against finite differences, and EM's promises."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import minimize

from phylocore.phylo.clock import clock_tree
from phylocore.phylo.marginals import most_likely_table
from phylocore.phylo.pair_likelihood import PairLikelihood
from phylocore.phylo.pairs import first_expected_counts, fit_pairs
from phylocore.phylo.site_likelihood import SiteLikelihood
from phylocore.phylo.sites import PSEUDOCOUNT, fit_own_rates, fit_sites
from tests import reference
from tests.stock import (
    ladder_tree,
    protein_family,
    random_codes,
    random_tree,
    star_tree,
    toy_family,
)

SMALL_TREES = [
    random_tree(2),
    random_tree(5, 1),
    ladder_tree(4),
    star_tree(5, 0.4),
    star_tree(4, 0.0),
]


@pytest.mark.parametrize("tree", SMALL_TREES)
def test_site_likelihood_and_counts(tree):
    tree, omega = clock_tree(tree, 1.3), np.array([0.2, 0.5, 0.3])
    column = random_codes(len(tree.leaves), 1, 3, seed=3)[:, 0]

    def exact(omega):
        return reference.enumerated_log_likelihood(
            tree, column, omega, partial(reference.site_propagator, omega)
        )

    site = SiteLikelihood(column[:, None], 3, tree)
    value, counts = site.log_likelihoods(omega[None])[0], site.draws(omega[None]).counts[0]
    assert value == pytest.approx(exact(omega), abs=1e-3)
    np.testing.assert_allclose(
        counts, omega * reference.finite_differences(exact, omega), atol=1e-3
    )


@pytest.mark.parametrize("tree", SMALL_TREES)
def test_pair_likelihood_and_counts(tree):
    tree, codes = clock_tree(tree, 1.3), random_codes(len(tree.leaves), 2, 3, seed=4)
    omega = np.random.default_rng(0).dirichlet(np.ones(9)).reshape(3, 3)
    marginals = np.array([omega.sum(axis=1), omega.sum(axis=0)])

    def exact(omega):
        propagator = partial(reference.pair_propagator, omega, *marginals)
        return reference.enumerated_log_likelihood(
            tree, 3 * codes[:, 0] + codes[:, 1], omega.ravel(), propagator
        )

    likelihood = PairLikelihood(codes, tree, marginals)
    likelihood.select(0, 1)
    assert likelihood.log_likelihood(omega) == pytest.approx(exact(omega), abs=1e-3)
    expected = omega * reference.finite_differences(exact, omega)
    np.testing.assert_allclose(likelihood.expected_counts(), expected, atol=1e-3)


def test_the_m_step_is_the_constrained_maximum():
    random = np.random.default_rng(0)
    counts, (rows, columns) = (
        random.gamma(0.5, 20, (4, 4)) + 0.1,
        random.dirichlet(np.ones(4) * 3, 2),
    )

    def marginal_errors(flat):
        table = flat.reshape(4, 4)
        return np.append(table.sum(axis=1) - rows, (table.sum(axis=0) - columns)[1:])

    best = minimize(
        lambda flat: -counts.ravel() @ np.log(flat) / counts.sum(),
        np.outer(rows, columns).ravel(),
        method="SLSQP",
        bounds=[(1e-9, 1)] * 16,
        constraints={"type": "eq", "fun": marginal_errors},
        options={"ftol": 1e-14, "maxiter": 500},
    )
    np.testing.assert_allclose(most_likely_table(counts, rows, columns).ravel(), best.x, atol=1e-5)


@pytest.fixture(params=["toy", "protein"])
def fitted(request):
    family = (
        toy_family(leaves=256, length=18) if request.param == "toy" else protein_family(length=18)
    )
    codes, tree = family.alignment.codes, clock_tree(family.tree, 1.0)
    return codes, tree, fit_sites(codes, family.alignment.alphabet.size, tree)


def test_site_em_climbs_to_the_fit(fitted):
    codes, tree, sites = fitted
    letters = sites.omega.shape[1]
    site, omega, objectives = (
        SiteLikelihood(codes[:, :1], letters, tree),
        np.full(letters, 1 / letters),
        [],
    )
    for _ in range(100):
        value, counts = site.log_likelihoods(omega[None])[0], site.draws(omega[None]).counts[0]
        objectives.append(value + PSEUDOCOUNT * np.log(omega).sum())
        omega = (counts + PSEUDOCOUNT) / (counts + PSEUDOCOUNT).sum()
    assert np.diff(objectives).min() > -1e-3
    np.testing.assert_allclose(sites.omega[0], omega, atol=1e-3)


def test_a_columns_fit_does_not_depend_on_the_columns_beside_it(fitted):
    codes, tree, sites = fitted
    forwards, backwards = (
        fit_own_rates(each, sites.omega.shape[1], tree) for each in (codes, codes[:, ::-1])
    )
    for name, values in vars(forwards).items():
        np.testing.assert_allclose(values, getattr(backwards, name)[::-1], rtol=1e-6)


def test_the_first_step_by_matrix_products_equals_the_full_one(fitted):
    codes, tree, sites = fitted
    likelihood, quick = (
        PairLikelihood(codes, tree, sites.omega),
        first_expected_counts(codes, tree, sites),
    )
    for pair, (i, j) in enumerate(zip(*np.triu_indices(codes.shape[1], 1), strict=True)):
        likelihood.select(i, j)
        likelihood.log_likelihood(np.outer(sites.omega[i], sites.omega[j]))
        np.testing.assert_allclose(quick[pair], likelihood.expected_counts(), atol=2e-3)


def test_pair_em_never_lowers_its_objective_and_keeps_equation_14(fitted):
    codes, tree, sites = fitted
    likelihood, (i, j) = (
        PairLikelihood(codes, tree, sites.omega),
        np.triu_indices(codes.shape[1], 1),
    )
    independent = sites.omega[i, :, None] * sites.omega[j, None, :]

    def objectives(tables):
        for pair, table in enumerate(tables):
            likelihood.select(i[pair], j[pair])
            yield likelihood.log_likelihood(table) + 2 * np.sum(independent[pair] * np.log(table))

    fits = [
        fit_pairs(codes, tree, sites, pseudocount=2, steps=steps).omega for steps in (1, 2, 3, 4)
    ]
    gains = np.diff([list(objectives(tables)) for tables in (independent, *fits)], axis=0)
    assert gains.min() > -2e-3
    assert gains[0].mean() > 10 * gains[-1].mean()
    np.testing.assert_allclose(fits[-1].sum(axis=2), sites.omega[i], atol=1e-6)
    np.testing.assert_allclose(fits[-1].sum(axis=1), sites.omega[j], atol=1e-6)


def test_on_endless_branches_the_correction_is_counting():
    codes = random_codes(200, 2, 4)
    sites = fit_sites(codes, 4, clock_tree(random_tree(200), 1e4))
    np.testing.assert_allclose(
        sites.omega[0], np.bincount(codes[:, 0], minlength=4) / 200, atol=2e-3
    )


@pytest.mark.parametrize(
    "tree", [star_tree(600, 0.0), ladder_tree(600, 0.0), ladder_tree(20_000, 0.01)]
)
def test_awkward_trees_give_finite_results(tree):
    codes = random_codes(len(tree.leaves), 3, 21)
    codes[:500], codes[:, 2] = codes[0], 5
    clock = clock_tree(tree, 1.0)
    pairs = fit_pairs(codes, clock, fit_sites(codes, 21, clock), pseudocount=20, steps=3)
    assert (pairs.omega > 0).all()
    np.testing.assert_allclose(pairs.omega.sum(axis=(1, 2)), 1, atol=1e-5)
