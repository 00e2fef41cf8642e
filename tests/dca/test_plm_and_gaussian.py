import numpy as np
import pytest

from phylocore.compute.onehot import OneHot
from phylocore.dca.counts import count_frequencies, count_profile
from phylocore.dca.methods.gaussian import consistent_covariance, fit_gaussian
from phylocore.dca.methods.on_tree import fit_gaussian_on_tree, fit_plm_on_tree
from phylocore.dca.methods.plm import fit_plm, fit_regressions
from phylocore.dca.methods.profile import fit_profile
from phylocore.dca.methods.regressions import Regressions
from phylocore.dca.methods.tree_effect import TreeEffect
from phylocore.dca.options import FitOptions
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.alphabet import PROTEIN, Alphabet
from phylocore.domain.arrays import upper
from phylocore.domain.training import Frequencies, History, WeightedSequences
from phylocore.phylo.clock import clock_tree
from tests import reference
from tests.stock import noise_scores, protein_family, random_codes, random_tree

ABCD = Alphabet.of("ABCD")
TREE = clock_tree(random_tree(60), 1.0)


def weighted(alphabet, length, depth=60):
    weights = np.random.default_rng(0).uniform(0.1, 1, depth)
    return WeightedSequences(alphabet, random_codes(depth, length, alphabet.size), weights)


def uneven_effect(length):
    return TreeEffect(TREE, np.linspace(0.5, 3, length), np.linspace(2.5, 1, length))


def uneven_penalties(length):
    return 0.5 + abs(noise_scores(length))


@pytest.mark.parametrize(("alphabet", "length"), [(ABCD, 18), (PROTEIN, 5)])
@pytest.mark.parametrize("on_tree", [False, True])
def test_plm_matches_a_plain_solution(alphabet, length, on_tree):
    data = weighted(alphabet, length)
    effect, penalties = uneven_effect(length), uneven_penalties(length)
    drifts = [
        reference.drift_design(TREE, *own) for own in zip(effect.decay, effect.spread, strict=True)
    ]
    fields, couplings = reference.plm(
        data.codes, data.weights, alphabet.size, penalties, drifts if on_tree else None
    )
    model = fit_regressions(data, penalties, effect=effect if on_tree else None, tolerance=1e-5)
    np.testing.assert_allclose(model.couplings, upper(couplings), atol=2e-3)
    np.testing.assert_allclose(model.fields, fields, atol=0.02)


def test_the_gradient_is_that_of_a_convex_function():
    """Its finite differences, the Hessian, must be symmetric and positive definite."""
    data, random = weighted(PROTEIN, 5), np.random.default_rng(0)
    sites = count_profile(data).sites
    problem = Regressions(
        data, OneHot(data.codes, 21), sites, slice(0, 3), uneven_penalties(5), uneven_effect(5)
    )
    point = problem.start() + random.normal(0, 0.1, problem.start().shape).astype(np.float32)
    directions = random.normal(0, 0.02, (4, *point.shape)).astype(np.float32)
    ahead, behind = np.zeros((2, *directions.shape), np.float32)
    for direction, forwards, backwards in zip(directions, ahead, behind, strict=True):
        problem.fill_gradient(point + direction, forwards)
        problem.fill_gradient(point - direction, backwards)
    hessian = np.einsum("arl,brl->ab", directions, ahead - behind)
    np.testing.assert_allclose(hessian, hessian.T, atol=2e-3 * hessian.max())
    assert np.linalg.eigvalsh(hessian).min() > 0


def test_the_default_tolerance_gives_converged_scores():
    codes = protein_family(512, 30).alignment.codes
    data = WeightedSequences(PROTEIN, codes, np.ones(512))
    quick, full = fit_regressions(data, 8.0), fit_regressions(data, 8.0, tolerance=1e-5)
    scores = [upper(average_product_corrected(frobenius_norms(model))) for model in (quick, full)]
    assert np.corrcoef(scores)[0, 1] > 0.999


def test_counts_and_gaussian_dca_match_dense_algebra():
    data = weighted(ABCD, 20)
    letters = reference.one_hot(data.codes, 4)
    covariance = np.cov(letters.T, aweights=data.weights, bias=True)
    frequencies = count_frequencies(data)
    np.testing.assert_allclose(frequencies.covariance(), covariance, atol=1e-5)
    expected = reference.gaussian_couplings(covariance, 4, data.size)
    np.testing.assert_allclose(
        fit_gaussian(frequencies, FitOptions()).couplings, expected, atol=1e-4
    )


def test_gaussian_dca_on_the_tree_matches_the_dense_formula():
    data = weighted(ABCD, 20)
    letters = reference.one_hot(data.codes, 4)
    inverse = np.linalg.inv(np.exp(-2 * reference.path_lengths(TREE)) + np.diag(2 / data.weights))
    centred = letters - inverse.sum(axis=0) @ letters / inverse.sum()
    scatter = centred.T @ inverse @ centred
    scatter *= np.trace(np.cov(letters.T, aweights=data.weights, bias=True)) / np.trace(scatter)
    history = History(TREE, np.ones(20), np.ones(20), uneven_penalties(20))
    expected = reference.gaussian_couplings(scatter, 4, data.size)
    expected *= upper(history.prior)[:, None, None]
    np.testing.assert_allclose(
        fit_gaussian_on_tree(data, history, FitOptions()).couplings, expected, atol=1e-4
    )


def test_negative_eigenvalues_of_corrected_tables_are_removed():
    opposed = np.tile(
        np.array([[0, 0.5], [0.5, 0]], np.float32), (3, 1, 1)
    )  # no three coins can do this
    data = Frequencies(Alphabet.of("AB"), 100, np.full((3, 2), 0.5), opposed, counted=False)
    assert np.linalg.eigvalsh(data.covariance()).min() < -0.4
    assert np.linalg.eigvalsh(consistent_covariance(data)).min() > -1e-6


def test_the_profile_model_has_the_frequencies_and_no_couplings():
    profile = count_profile(weighted(ABCD, 5, depth=4000))
    model = fit_profile(profile, FitOptions())
    odds = np.exp(model.fields)
    np.testing.assert_allclose(odds / odds.sum(axis=1, keepdims=True), profile.sites, atol=1e-3)
    assert not model.couplings.any()


def test_the_regularisation_setting_multiplies_plms_usual_penalty():
    data = weighted(ABCD, 6)
    _, couplings = reference.plm(data.codes, data.weights, 4, np.full((6, 6), 0.25 * 8), None)
    model = fit_plm(data, FitOptions(regularisation=0.25))
    np.testing.assert_allclose(model.couplings, upper(couplings), atol=0.01)


def test_on_the_tree_a_higher_prior_frees_a_pairs_couplings_and_a_lower_one_holds_them():
    data, prior = weighted(ABCD, 6), np.ones((6, 6))

    def norms():
        history = History(TREE, np.ones(6), np.ones(6), prior.copy())
        return frobenius_norms(fit_plm_on_tree(data, history, FitOptions()))

    usual = norms()
    prior[0, 1] = prior[1, 0] = 2
    prior[3, 4] = prior[4, 3] = 0.5
    changed = norms()
    assert changed[0, 1] > 1.5 * usual[0, 1]
    assert changed[3, 4] < 0.65 * usual[3, 4]
