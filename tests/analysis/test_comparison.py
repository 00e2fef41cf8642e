"""The comparison is like for like, and the prediction stands apart from it."""

import csv
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.corrections.weighing import Weighing
from phylocore.analysis.pair_evidence import pair_correction, pair_evidence
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.settings import Settings
from phylocore.analysis.step import given
from phylocore.dca.counts import counting_cost
from phylocore.dca.gibbs import sample_sequences
from phylocore.dca.methods import METHODS, Method
from phylocore.dca.scores import SCORES, Score
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats, pair_index, square, upper
from phylocore.domain.errors import InputError
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies
from phylocore.evaluate.truth import symmetrised_kl
from phylocore.report.exports import EXPORTS
from phylocore.workflows.output_folder import content
from tests.stock import family_of, protein_family, toy_family
from tests.texts import csv_rows

EXPERT = [
    {"inference": "gaussian"},
    {"inference": "profile"},
    {"score": "di"},
    {"apc": False},
    {"regularisation": 5},
    {"identity": 0.5},
    {"mu": 3},
    {"solver": "search", "seed": 2},
]


@pytest.fixture(scope="module")
def analysis():
    return Analysis(protein_family())


@pytest.mark.parametrize("name", CORRECTIONS)
def test_every_corrections_scores_and_energies_are_those_of_its_own_model(analysis, name):
    model, query = analysis.model(name), analysis.family.query
    norms = square(np.linalg.norm(model.couplings[:, 1:, 1:], axis=(1, 2)), model.length)
    means = norms.sum(axis=1) / (model.length - 1)
    expected = norms - np.outer(means, means) / means.mean()
    np.testing.assert_allclose(upper(analysis.scores(name)), upper(expected), atol=1e-5)
    mutant = np.where(np.arange(model.length) == 3, 7, query).astype(np.uint8)
    before, after = model.energies(np.array([query, mutant]))
    assert analysis.energies(name).singles[3, 7] == pytest.approx(after - before, abs=1e-4)


@pytest.mark.parametrize("change", EXPERT, ids=str)
def test_expert_settings_leave_the_prediction_alone(analysis, change):
    other = analysis.with_settings(**change)
    np.testing.assert_array_equal(other.scores(PREDICTION), analysis.scores(PREDICTION))
    for measure in ("damage", "ddg"):
        np.testing.assert_array_equal(other.singles(measure), analysis.singles(measure))


@pytest.mark.parametrize(
    "change", [{"score": "mi"}, {"apc": False}, {"neighbours": False}], ids=str
)
def test_how_pairs_are_scored_changes_no_mutant(analysis, change):
    for name in ("tree", PREDICTION):
        assert analysis.with_settings(**change).mutations(name).equals(analysis.mutations(name))


def test_with_no_name_a_protein_gives_the_prediction_and_other_families_the_tree(analysis):
    assert analysis.contacts().probability.is_monotonic_decreasing
    table = analysis.mutations()
    assert table.delta_energy.equals(analysis.mutations("tree").delta_energy)
    first = table.iloc[0]
    assert analysis.score_mutant(first.mutant) == first.delta_energy
    assert analysis.predict_mutant(first.mutant) == first[["damage", "ddg", "class"]].to_dict()
    toy = Analysis(toy_family(leaves=64))
    assert toy.contacts().equals(toy.contacts("tree"))


def test_typing_the_fitted_mu_changes_nothing(analysis):
    typed = analysis.with_settings(mu=analysis.rate().mu)
    np.testing.assert_array_equal(typed.scores("pair"), analysis.scores("pair"))
    assert not np.allclose(typed.scores("pair"), typed.scores("pair-paper"))


@pytest.mark.parametrize("name", ["pair", "pair-paper"])
@pytest.mark.parametrize("change", [{}, {"pair_steps": 1}, {"pair_rows": 100}], ids=str)
def test_the_close_look_at_a_pair_shows_that_corrections_own_table(analysis, name, change):
    analysis = analysis.with_settings(**change)
    shown = pair_evidence(analysis, pair_correction(analysis, name), 2, 9).corrected
    expected = analysis.frequencies(name).connected()[pair_index(2, 9, 16)]
    np.testing.assert_allclose(shown, expected, atol=1e-5)


@pytest.mark.parametrize("method", ["plm", "gaussian"])
def test_the_exported_tree_weights_are_those_that_the_method_used(analysis, method):
    analysis = analysis.with_settings(inference=method)
    text = content(partial(EXPORTS["weights"].write, analysis, "tree")).decode()
    weights = np.array([float(row["weight"]) for row in csv.DictReader(text.splitlines())])
    np.testing.assert_allclose(
        weights, analysis.get(analysis.recipe("tree").fit.arguments[0]).weights, rtol=1e-5
    )


def test_the_users_weights_change_reweighted_and_not_meff(analysis):
    def weighted(weights):
        return Analysis(replace(analysis.family, weights=weights))

    ones = weighted(np.ones(256))
    assert ones.effective_sequences() == analysis.effective_sequences() < 256
    np.testing.assert_array_equal(ones.scores("reweighted"), analysis.scores("naive"))
    shares = weighted(np.full(256, 1 / 256))
    assert shares.frequencies("reweighted").size == pytest.approx(analysis.effective_sequences())


@pytest.mark.parametrize("name", ["reweighted", "pair", "tree"])
def test_the_nulls_go_through_the_same_steps_as_the_data(name):
    family = protein_family()
    chain, weights = np.repeat([0, 1], 8), np.linspace(0.1, 1, 256)
    family = family_of(
        family.alignment.codes, PROTEIN, chain=chain, tree=family.tree, weights=weights
    )
    analysis = Analysis(family, Settings(mu=2, score="di", regularisation=3, null_runs=1))

    def titles(step):
        return {each.title for each in analysis.runner.pending([step])}

    real, (null,), *_ = analysis.recipe(name).interaction.arguments
    assert titles(real) <= titles(null)
    assert not titles(null) & {"Inferring the tree", "Fitting μ"}


def test_the_profile_model_is_not_ranked(analysis):
    profile = analysis.with_settings(inference="profile")
    with pytest.raises(InputError, match="no couplings"):
        profile.contacts("reweighted")
    assert profile.with_settings(score="mi").scores("reweighted").any()


class FirstHalf(Weighing):
    title, summary, uses_tree = "half", "Only the first half of the rows.", False

    @property
    def weights(self):
        return given(1.0 * (np.arange(self.steps.size.depth) < self.steps.size.depth / 2))


def fit_raw_correlations(data, options) -> PottsModel:
    return PottsModel(data.alphabet, data.sites, data.connected())


def largest_coupling(model) -> Floats:
    return square(abs(model.couplings).max(axis=(1, 2)), model.length)


def test_a_correction_a_method_and_a_score_are_one_table_entry_each(command, monkeypatch, tmp_path):
    monkeypatch.setitem(CORRECTIONS, "half", FirstHalf)
    method = Method("Raw correlations", "", Frequencies, fit_raw_correlations, counting_cost)
    monkeypatch.setitem(METHODS, "raw", method)
    score = Score("Largest", "", "their largest coupling", (PottsModel,), largest_coupling)
    monkeypatch.setitem(SCORES, "largest", score)
    line = "--corrections half,pair --inference raw --score largest --evidence --export npz"
    assert command(f"run family.fasta --out out {line}")[0] == 0
    assert float(csv_rows(tmp_path / "out" / "contacts_half.csv")[0]["score"]) > 0
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert all(words in report for words in (FirstHalf.summary, method.title, score.phrase))


def test_on_the_toy_the_tree_has_sites_frequencies_and_a_model_far_nearer_the_truth():
    divergence = np.zeros(2)
    for seed in range(3):
        analysis = Analysis(family := toy_family(model_seed=seed, seed=seed))
        corrected = analysis.frequencies("tree")
        np.testing.assert_array_equal(corrected.sites, analysis.frequencies("site").sites)
        np.testing.assert_allclose(corrected.pairs[0].sum(axis=1), corrected.sites[0], atol=1e-5)
        fair = sample_sequences(family.truth, 1000, 0)
        divergence += [
            symmetrised_kl(family.truth, fair, model, sample_sequences(model, 1000, 1))
            for model in map(analysis.model, ("tree", "naive"))
        ]
    assert divergence[0] < 0.5 * divergence[1]


def test_the_trees_ranking_does_not_wait_for_its_fields():
    analysis = Analysis(protein_family())
    titles = {step.title for step in analysis.runner.pending([analysis.recipe("tree").scores])}
    assert not titles & {"Correcting sites", "Setting the fields (tree)"}
