import numpy as np
import pytest

from phylocore.domain.energies import MutantEnergies
from phylocore.domain.numbering import Numbering
from phylocore.predict.mutant_effects import predict_mutants
from phylocore.predict.neighbours import neighbours_support, predict_contacts
from tests.stock import noise_scores


def numbering(columns, chain=None):
    columns = np.array(columns)
    return Numbering(
        columns, columns, "A" * len(columns), 0 * columns if chain is None else chain, columns
    )


def test_neighbours_count_on_a_folded_chain_and_not_on_a_random_graph():
    columns, hairpin, scattered = numbering(range(80)), noise_scores(80), noise_scores(80)
    i = np.arange(5, 35)
    for shift in (0, 1):
        hairpin[i, 75 - i + shift] = hairpin[75 - i + shift, i] = 6
    a, b = np.random.default_rng(1).choice(80, (2, 60))
    scattered[a, b] = scattered[b, a] = 6

    def strength(scores):
        own = scores / scores[columns.distant_pairs(6)].std()
        gained = predict_contacts(scores, np.ones(80), columns) - own
        return gained.sum() / neighbours_support(own, columns).sum()

    assert strength(hairpin) > 0.2
    assert strength(scattered) < 0.02


def test_nothing_is_lent_across_dropped_columns_or_chain_ends():
    scores = np.zeros((20, 20))
    scores[0, 9] = scores[9, 0] = 2
    assert neighbours_support(scores, numbering(range(20)))[0, 10] == 2
    assert neighbours_support(scores, numbering([*range(10), *range(30, 40)]))[0, 10] == 0
    assert neighbours_support(scores, numbering(range(20), np.repeat([0, 1], 10)))[0, 10] == 0


def test_mutants_of_slow_columns_are_made_worse_and_the_mean_is_kept():
    plain = MutantEnergies(np.ones(10, np.uint8), np.tile(np.arange(-1.0, 20), (10, 1)))
    rates, sites = np.repeat([0.2, 2.0], 5), np.full((10, 21), 1 / 21)
    refined = predict_mutants(plain, rates, sites, np.zeros((10, 10))).singles
    assert (refined[0, 2:] > refined[9, 2:]).all()
    assert not refined[:, 1].any()
    assert refined[:, 2:].mean() == pytest.approx(plain.singles[:, 2:].mean())
