"""A small version of the paper's toy study: one repetition on each of three models."""

import pytest

from phylocore.evaluate.repetition import FAIR, values_of
from phylocore.simulate.design import Simulation
from phylocore.workflows.toy_study import repeat


@pytest.fixture(scope="module")
def runs():
    return [repeat(Simulation(model_seed=seed, seed=seed)) for seed in range(3)]


def test_the_pair_correction_does_what_the_paper_claims(runs):
    def mean(measure, name):
        return values_of(runs, measure)[name].mean()

    assert mean("sites_r", "site") > mean("sites_r", "naive") + 0.12
    assert mean("kl", FAIR) < mean("kl", "pair") < 0.45 * mean("kl", "naive")
    for measure in ("connected_r", "fields_r", "couplings_r", "ppv", "dca_biased", "dca_fair"):
        assert mean(measure, "naive") < mean(measure, "pair") < mean(measure, FAIR)
