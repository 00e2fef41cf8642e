"""The mutation rate, tree inference, and correlation along the tree."""

from dataclasses import replace

import numpy as np
import pytest

from phylocore.compute.onehot import new_panel
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.phylo import inference
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.covariance import TreeCovariance
from phylocore.phylo.joining import join_neighbours, neighbour_joining_tree
from phylocore.phylo.kinship import measure_kinship
from phylocore.phylo.programs import PROGRAMS, find_program
from phylocore.phylo.rate import fit_rate
from phylocore.phylo.sites import SiteFit, fit_own_rates, fit_sites
from phylocore.simulate.null import evolve_independent_columns
from tests.reference import path_lengths
from tests.stock import (
    ladder_tree,
    protein_family,
    random_codes,
    random_tree,
    star_tree,
    toy_family,
)


@pytest.mark.parametrize("leaves", [128, 2048])
def test_mu_is_recovered_from_uncoupled_columns_in_any_unit_of_time(leaves):
    family = toy_family(coupling=0.0, length=200, leaves=leaves, mutations_per_branch=24.0)
    fit = fit_rate(family.alignment.codes, family.tree)
    assert fit.mu == pytest.approx(1, rel=0.1)
    assert fit.r_squared > 0.98
    in_years = replace(family.tree, length=family.tree.length * 3e7)
    assert fit_rate(family.alignment.codes, in_years).mu * 3e7 == pytest.approx(fit.mu)


@pytest.mark.parametrize(
    ("tree", "cause"),
    [(star_tree(100), "star"), (star_tree(100, 0.0), "star"), (random_tree(100), "does not grow")],
)
def test_a_rate_that_the_data_cannot_fix_is_said_to_be_so(tree, cause):
    fit = fit_rate(random_codes(100, 30, 4), tree)
    assert cause in fit.problem
    assert 0 < fit.mu < np.inf


def test_each_columns_own_rate_is_recovered():
    tree, rates = clock_tree(random_tree(2000, scale=0.1), 1.0), np.array([0.3, 1.0, 3.0])
    start = fit_sites(random_codes(2000, 3, 21), 21, tree)
    codes = evolve_independent_columns(tree, replace(start, rates=rates), (0,))
    np.testing.assert_allclose(fit_own_rates(codes, 21, tree).rates, rates, rtol=0.2)


@pytest.mark.parametrize("tree", [random_tree(2), random_tree(3), random_tree(60), ladder_tree(40)])
def test_neighbour_joining_recovers_a_tree_from_its_path_lengths(tree):
    distances = path_lengths(tree)
    parent, length = join_neighbours(distances.astype(np.float32))
    row = np.where(np.arange(len(parent)) < len(distances), np.arange(len(parent)), -1)
    np.testing.assert_allclose(
        path_lengths(Tree.from_parents(parent, length, row)), distances, atol=1e-4
    )


def likeness(tree, truth):
    return np.corrcoef(path_lengths(tree).ravel(), path_lengths(truth).ravel())[0, 1]


def test_rows_beyond_the_subsample_hang_beside_their_relatives():
    family = protein_family(64, 120)
    codes = np.vstack([family.alignment.codes, family.alignment.codes[:1]])
    tree = neighbour_joining_tree(codes, family.alignment.alphabet, max_joined=40)
    assert path_lengths(tree)[0, 64] == 0
    assert likeness(tree.keep_rows(np.append(np.arange(64), -1)), family.tree) > 0.85


def test_the_order_of_rows_does_not_change_the_inferred_tree():
    alignment, order = protein_family(64, 120).alignment, np.random.default_rng(0).permutation(64)
    first, second = (
        neighbour_joining_tree(codes, alignment.alphabet)
        for codes in (alignment.codes, alignment.codes[order])
    )
    np.testing.assert_allclose(
        path_lengths(first)[np.ix_(order, order)], path_lengths(second), atol=1e-9
    )


@pytest.mark.parametrize("program", [inference.JOINING, *PROGRAMS])
@pytest.mark.parametrize("search", ["quick", "thorough"])
def test_every_program_finds_the_simulated_tree(program, search):
    if program != inference.JOINING and not find_program(program):
        pytest.skip(f"{program} is not installed")
    for family in (
        protein_family(32, 120),
        toy_family(leaves=32, length=400, coupling=0.0, mutations_per_branch=30.0),
    ):
        found = inference.infer_tree(
            family.alignment.codes, family.alignment.alphabet, program, search
        )
        assert likeness(found.tree, family.tree) > 0.85
        assert found.tree.length.min() >= 0


def test_with_no_program_a_thorough_search_joins_neighbours(monkeypatch):
    monkeypatch.setattr(inference, "find_program", lambda name: None)
    alphabet = protein_family().alignment.alphabet
    assert inference.choose_program("auto", "thorough", alphabet) == inference.JOINING
    with pytest.raises(InputError, match="FastTree is not installed"):
        inference.choose_program("fasttree", "quick", alphabet)


@pytest.mark.parametrize("tree", [random_tree(30), ladder_tree(20), star_tree(9)])
def test_two_passes_equal_the_dense_correlation_matrix(tree):
    tree, random = clock_tree(tree, 0.7), np.random.default_rng(0)
    times = path_lengths(tree)
    noise, panel = random.uniform(0.2, 2, len(times)), new_panel(len(times))
    panel[:] = random.normal(size=panel.shape)
    expected = np.linalg.solve(np.exp(-2 * times) + np.diag(noise), panel)
    np.testing.assert_allclose(TreeCovariance(tree, 2, noise).solve(panel), expected, atol=1e-4)


def test_distances_are_taken_where_both_rows_have_a_letter_and_scaled_to_all_columns():
    codes = np.array([[1, 1, 1, 1, 1, 1], [2, 1, 1, 0, 0, 0]], np.uint8)
    assert fit_rate(codes, star_tree(2), has_gap=True).distance.tolist() == [2]


def test_a_tree_is_judged_on_columns_that_it_was_not_inferred_from():
    codes = protein_family(length=40).alignment.codes.copy()
    assert measure_kinship(codes, PROTEIN, None).inferred > 0.2
    codes[:, 3::4] = np.random.default_rng(0).permuted(codes[:, 3::4], axis=0)
    assert not measure_kinship(codes, PROTEIN, None).is_related


def test_a_column_of_one_letter_changes_slowly_however_often_it_is_drawn():
    omega = np.array([[0.5, 0.5], [0.5, 0.5], [1, 0]])
    fit = SiteFit(omega, np.array([1.0, 2.0, 5.0]), np.ones(3))
    assert fit.change_rates.tolist() == [1, 2, 0]
