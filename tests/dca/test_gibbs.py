import numpy as np
import pytest

from phylocore.compute.work import Work
from phylocore.dca.gibbs import evolve, sample_sequences
from phylocore.domain.tree import Tree
from tests.enumeration import counted, exact_frequencies, random_model


@pytest.mark.parametrize(("length", "q"), [(6, 3), (3, 9), (3, 21)])
def test_samples_have_the_enumerated_statistics(length, q):
    model = random_model(length, q, strength=0.8)
    sample = counted(model.alphabet, sample_sequences(model, 20_000, seed=1))
    exact = exact_frequencies(model)
    np.testing.assert_allclose(sample.sites, exact.sites, atol=0.015)
    np.testing.assert_allclose(sample.pairs, exact.pairs, atol=0.015)


def test_chains_run_on_when_they_mix_slowly():
    model = random_model(4, 2, strength=0)
    model.couplings[:] = 1.9 * np.eye(2)
    sample = counted(model.alphabet, sample_sequences(model, 4000, seed=1))
    np.testing.assert_allclose(sample.sites, exact_frequencies(model).sites, atol=0.025)


def test_only_the_seed_decides_the_sample():
    model = random_model(7, 4)
    first = sample_sequences(model, 700, seed=3)
    assert np.array_equal(first, sample_sequences(model, 700, seed=3, work=Work(threads=3)))
    assert not np.array_equal(first, sample_sequences(model, 700, seed=4))
    assert sample_sequences(model, 1, seed=3).shape == (1, 7)


def test_uncoupled_columns_follow_the_site_propagator():
    """Leaf 0 is the root itself, so the others are draws from Eq. 8."""
    model = random_model(5, 4, strength=0)
    leaves, time = 20_000, 0.7
    tree = Tree(
        np.r_[-1, np.zeros(leaves, int)],
        np.r_[0, 0, np.full(leaves - 1, time)],
        np.arange(-1, leaves),
    )
    codes = evolve(model, tree, seed=0)
    kept = np.exp(-time)
    expected = kept * np.eye(4)[codes[0]] + (1 - kept) * exact_frequencies(model).sites
    np.testing.assert_allclose(counted(model.alphabet, codes[1:]).sites, expected, atol=0.015)
