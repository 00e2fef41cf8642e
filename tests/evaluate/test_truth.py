import numpy as np
import pytest

from phylocore.dca.gibbs import sample_sequences
from phylocore.evaluate.truth import (
    distances_to_nearest,
    mutant_correlations,
    slope,
    symmetrised_kl,
)
from tests.enumeration import distribution, random_model


def test_the_slope_is_of_the_estimate_on_the_truth():
    truth = np.arange(6.0).reshape(2, 3)
    assert slope(truth, 3 * truth + 1) == pytest.approx(3)


def test_the_sampled_kl_divergence_is_the_enumerated_one():
    first, second = random_model(5, 3, seed=1), random_model(5, 3, seed=2)
    p, q = distribution(first)[1], distribution(second)[1]
    samples = [sample_sequences(model, 10_000, 0) for model in (first, second)]
    found = symmetrised_kl(first, samples[0], second, samples[1])
    assert found == pytest.approx((p - q) @ np.log(p / q), rel=0.03)


def test_mutant_correlations_match_the_probabilities_of_whole_sequences():
    model, truth = random_model(4, 3, seed=1), random_model(4, 3, seed=2)
    (codes, p), (_, q) = distribution(model), distribution(truth)
    wild_types = codes[[5, 40, 77]]
    singles = [(codes != wild_type).sum(axis=1) == 1 for wild_type in wild_types]
    expected = [np.corrcoef(np.log(p[rows]), np.log(q[rows]))[0, 1] for rows in singles]
    np.testing.assert_allclose(mutant_correlations(model, truth, wild_types), expected, atol=1e-5)


def test_distances_are_to_the_most_similar_row():
    rows, others = np.split(np.random.default_rng(0).integers(4, size=(90, 25), dtype="u1"), [20])
    expected = (rows[:, None] != others).sum(axis=2).min(axis=1)
    assert np.array_equal(distances_to_nearest(rows, others), expected)
