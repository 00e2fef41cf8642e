"""The methods that learn from frequencies. The truth is exact enumeration, or the toy's graph."""

import math
from dataclasses import replace

import numpy as np
import pytest

from phylocore.compute.cost import Size
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import pair_blocks
from phylocore.dca.methods import METHODS, message_passing
from phylocore.dca.methods.cluster_expansion import group_rare_letters
from phylocore.dca.methods.clusters import exact_solution
from phylocore.dca.options import FitOptions
from phylocore.dca.scores import frobenius_norms
from phylocore.domain.arrays import upper
from phylocore.domain.errors import LimitError
from phylocore.domain.training import Frequencies
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate
from tests.enumeration import counted, distribution, exact_frequencies, random_model

NAMES = ("meanfield", "boltzmann", "message-passing", "cluster-expansion")
A_TREE = {(0, 1), (1, 2), (1, 3), (3, 4)}


def fit(name, data, work=SERIAL, **options):
    return METHODS[name].fit(data, FitOptions(**options), work)


@pytest.mark.parametrize(
    ("name", "strength", "links", "tolerance"),
    [
        ("meanfield", 0.03, None, 0.005),  # exact to first order in J
        ("boltzmann", 0.4, None, 0.06),
        ("message-passing", 0.6, A_TREE, 0.01),  # exact on a tree
        ("message-passing", 0.15, None, 0.02),
        ("cluster-expansion", 0.4, None, 0.01),
    ],
)
def test_exact_frequencies_give_back_the_model(name, strength, links, tolerance):
    truth = random_model(5, 3, strength=strength, links=links).in_zero_sum_gauge()
    model = fit(name, exact_frequencies(truth), regularisation=1e-3)
    np.testing.assert_allclose(model.couplings, truth.couplings, atol=tolerance)
    np.testing.assert_allclose(model.fields, truth.fields, atol=tolerance)


@pytest.fixture(scope="module")
def independent_toy():
    family = simulate(Simulation(leaves=8000, mutations_per_branch=math.inf))
    return family.model, counted(family.model.alphabet, family.alignment.codes)


@pytest.mark.parametrize("name", NAMES)
def test_the_toy_graph_is_recovered(name, independent_toy):
    truth, data = independent_toy
    linked = truth.couplings.any(axis=(1, 2))
    best = np.argsort(-upper(frobenius_norms(fit(name, data))))[: linked.sum()]
    assert linked[best].mean() >= 0.9


@pytest.mark.parametrize("name", NAMES)
def test_frequencies_that_no_distribution_has_give_a_sound_model(name):
    """Three columns that all disagree in two letters, and a third letter that is never seen."""
    table = np.array([[-0.02, 0.52, 0], [0.52, -0.02, 0], [0, 0, 0]], np.float32)
    alphabet, sites = random_model(3, 3).alphabet, np.tile([0.5, 0.5, 0], (3, 1))
    data = Frequencies(alphabet, 200, sites, np.array([table] * 3), counted=False)
    assert np.linalg.eigvalsh(data.covariance())[0] < -0.5
    model = fit(name, data)
    assert np.abs(model.couplings).max() < 10
    assert (model.couplings[:, 0, 1] > model.couplings[:, 0, 0]).all()
    np.testing.assert_allclose(model.couplings.sum(axis=1), 0, atol=1e-4)
    np.testing.assert_allclose(model.fields.sum(axis=1), 0, atol=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_the_thread_count_does_not_matter(name):
    data = exact_frequencies(random_model(4, 3), size=500)
    assert np.array_equal(fit(name, data).couplings, fit(name, data, Work(threads=3)).couplings)


def test_mean_field_matches_the_textbook_formula():
    """Half a pseudocount, and the last letter left out of the inverse."""
    truth = random_model(4, 3)
    codes, chances = distribution(truth)
    hot = np.eye(3)[codes][:, :, :2].reshape(len(codes), -1)
    weights = chances / 2 + 1 / (2 * len(codes))
    inverse = np.linalg.inv(np.cov(hot.T, aweights=weights, bias=True))
    couplings = np.pad(-pair_blocks(inverse, 2), ((0, 0), (0, 1), (0, 1)))
    expected = replace(truth, couplings=couplings).in_zero_sum_gauge().couplings
    np.testing.assert_allclose(
        fit("meanfield", exact_frequencies(truth)).couplings, expected, atol=1e-4
    )


def test_a_cluster_is_solved_to_its_penalised_optimum():
    """At the optimum the data's pair frequencies exceed the model's by 2·penalty·J."""
    truth, penalty = random_model(3, 3, strength=0.3), 0.01
    data = exact_frequencies(truth)
    _, parameters = exact_solution(group_rare_letters(data)[1], penalty)
    couplings = pair_blocks(parameters, 3)
    own, sites = np.diag(parameters), data.sites.ravel()
    fields = np.log(sites) + own - (parameters - np.diag(own)) @ sites
    reached = exact_frequencies(replace(truth, fields=fields.reshape(3, 3), couplings=couplings))
    np.testing.assert_allclose(data.pairs - reached.pairs, 2 * penalty * couplings, atol=1e-4)


def test_rare_letters_share_a_state_and_keep_their_own_frequencies():
    truth = random_model(3, 5, strength=0.2)
    truth.fields[0, 3:] = -4, -5
    data = exact_frequencies(truth)
    assert group_rare_letters(data)[0][:6].tolist() == [0, 1, 2, 3, 3, 4]
    model = fit("cluster-expansion", data)
    np.testing.assert_allclose(exact_frequencies(model).sites, data.sites, rtol=0.01)


def test_message_passing_couples_only_the_most_informative_columns(monkeypatch):
    monkeypatch.setattr(message_passing, "CHOSEN_COLUMNS", 3)
    truth = random_model(5, 3, links={(1, 3), (3, 4)}).in_zero_sum_gauge()
    model = fit("message-passing", exact_frequencies(truth))
    np.testing.assert_allclose(model.couplings, truth.couplings, atol=0.01)
    assert not frobenius_norms(model)[[0, 2]].any()


@pytest.mark.parametrize("name", ["message-passing", "cluster-expansion"])
def test_long_alignments_are_refused_with_an_estimate(name):
    assert METHODS[name].cost(Size(2000, 55, 21)).seconds < 90
    with pytest.raises(LimitError, match=r"at most \d+ columns.* 300 would need about \d+ min"):
        METHODS[name].cost(Size(2000, 300, 21))
