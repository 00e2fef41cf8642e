import numpy as np
import pytest

from phylocore.corrections.annealing import anneal
from phylocore.corrections.frequencies import site_corrected
from phylocore.corrections.weights import identity_weights
from phylocore.dca.counts import count_frequencies
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.training import Profile, WeightedSequences
from tests.stock import random_codes

ABCD = Alphabet.of("ABCD")
OBSERVED = count_frequencies(WeightedSequences(ABCD, random_codes(500, 12, 4), np.full(500, 0.5)))


def test_identity_weights_match_a_count_of_all_pairs():
    codes = random_codes(2200, 10, 3)
    neighbours = ((codes[:, None] == codes[None]).sum(axis=2) >= 8).sum(axis=1)
    np.testing.assert_array_equal(identity_weights(codes), 1 / neighbours)


def test_equation_17_has_the_new_marginals_and_the_old_correlations():
    sites = np.random.default_rng(0).dirichlet(np.ones(4), 12)
    corrected = site_corrected(Profile(ABCD, 100, sites), OBSERVED)
    np.testing.assert_allclose(corrected.connected(), OBSERVED.connected(), atol=1e-6)
    np.testing.assert_allclose(corrected.pairs[0].sum(axis=1), sites[0], atol=1e-5)


def test_annealing_reaches_a_target_that_can_be_reached():
    annealed = anneal(OBSERVED, seed=1)
    reached = count_frequencies(annealed.sequences)
    np.testing.assert_allclose(reached.sites, OBSERVED.sites, atol=3e-4)
    np.testing.assert_allclose(reached.pairs, OBSERVED.pairs, atol=1e-3)
    error = np.linalg.norm(reached.connected() - OBSERVED.connected()) / np.linalg.norm(
        OBSERVED.connected()
    )
    assert annealed.misfit[-1] == pytest.approx(error, abs=1e-3)
    assert reached.size == pytest.approx(OBSERVED.size)
