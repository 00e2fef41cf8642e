import numpy as np
import pytest

from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.alphabet import RNA
from phylocore.domain.arrays import square
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel
from phylocore.predict.consensus import Blend, blend, calibrate
from phylocore.predict.mutant_effects import refine_protein_mutants


def numbering(columns, chain=None):
    columns = np.array(columns)
    return Numbering(
        columns, columns, "A" * len(columns), 0 * columns if chain is None else chain, columns
    )


def noise(length, seed=0):
    return square(np.random.default_rng(seed).normal(size=length * (length - 1) // 2), length)


def test_the_norm_leaves_out_the_gap():
    couplings = np.zeros((1, 5, 5), np.float32)
    couplings[0, 0], couplings[0, 1, 2], couplings[0, 3, 3] = 9, 3, -4
    assert frobenius_norms(PottsModel(RNA, np.zeros((2, 5)), couplings))[0, 1] == 5


def test_apc_uses_means_without_the_diagonal_and_treats_chains_apart():
    scores = abs(noise(6))
    means = scores.sum(axis=1) / 5
    assert average_product_corrected(scores)[1, 4] == pytest.approx(
        scores[1, 4] - means[1] * means[4] / means.mean()
    )
    between = scores[:2, 2:]
    expected = scores[1, 4] - between[1].mean() * between[:, 2].mean() / between.mean()
    assert average_product_corrected(scores, np.array([0, 0, 1, 1, 1, 1]))[1, 4] == pytest.approx(
        expected
    )


def test_neighbours_count_on_a_folded_chain_and_not_on_a_random_graph():
    columns, hairpin, scattered = numbering(range(80)), noise(80), noise(80)
    i = np.arange(5, 35)
    for shift in (0, 1):
        hairpin[i, 75 - i + shift] = hairpin[75 - i + shift, i] = 6
    a, b = np.random.default_rng(1).choice(80, (2, 60))
    scattered[a, b] = scattered[b, a] = 6
    assert calibrate((hairpin,), columns, True).strength > 0.2
    assert calibrate((scattered,), columns, True).strength < 0.02
    assert calibrate((hairpin,), columns, False).strength == 0


def test_nothing_is_lent_across_dropped_columns_or_chain_ends():
    scores = np.zeros((20, 20))
    scores[0, 9] = scores[9, 0] = 2
    weights = Blend((1.0,), 0.5)
    assert blend((scores,), weights, numbering(range(20)))[0, 10] == 1
    assert blend((scores,), weights, numbering([*range(10), *range(30, 40)]))[0, 10] == 0
    assert blend((scores,), weights, numbering(range(20), np.repeat([0, 1], 10)))[0, 10] == 0


def test_mutants_of_slow_columns_are_made_worse_and_the_mean_is_kept():
    query, energies = np.ones(10, np.uint8), np.tile(np.arange(-1.0, 20), (10, 1))
    rates, sites = np.repeat([0.2, 2.0], 5), np.full((10, 21), 1 / 21)
    refined = refine_protein_mutants(energies, query, rates, sites, np.zeros((10, 10)))
    assert (refined[0, 2:] > refined[9, 2:]).all()
    assert not refined[:, 1].any()
    assert refined[:, 2:].mean() == pytest.approx(energies[:, 2:].mean())
