from dataclasses import replace

import numpy as np
import pytest

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import Settings
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.errors import InputError
from tests.stock import family_of, protein_family, random_codes, toy_family, without_tree


def titles(analysis, step):
    return [step.title for step in analysis.runner.pending([step])]


def test_on_the_toy_the_corrections_beat_counting_as_in_the_paper():
    found = np.zeros(4)
    for seed in range(3):
        analysis = Analysis(toy_family(model_seed=seed, seed=seed))
        found += [
            analysis.precision(name, analysis.top_count)
            for name in ("site", "naive", "pair", "tree")
        ]
    site, naive, pair, tree = found / 3
    assert site < naive < min(pair, tree)


@pytest.mark.parametrize("correction", CORRECTIONS)
def test_results_depend_on_the_seed_and_not_on_the_threads(correction):
    family = without_tree(protein_family(length=20))
    one, five = (Analysis(family, Settings(seed=3), Runner(threads=threads)) for threads in (1, 5))
    np.testing.assert_array_equal(one.scores(correction), five.scores(correction))
    np.testing.assert_array_equal(one.model(correction).fields, five.model(correction).fields)
    anneals = correction.startswith(("site", "pair"))
    assert (
        np.array_equal(one.with_settings(seed=4).scores(correction), one.scores(correction))
        != anneals
    )


def test_only_what_is_needed_is_planned():
    analysis = Analysis(without_tree(protein_family()))
    assert not any(
        "tree" in title for title in titles(analysis, analysis.recipe("reweighted").energies)
    )
    gaussian = analysis.with_settings(inference="gaussian")
    assert "Annealing (pair)" not in titles(gaussian, gaussian.recipe("pair").scores)


def test_a_new_penalty_refits_the_model_and_nothing_before_it():
    analysis = Analysis(protein_family())
    analysis.scores("pair")
    stronger = analysis.with_settings(regularisation=2.0)
    assert titles(stronger, stronger.recipe("pair").scores) == [
        "plmDCA (pair)",
        "Scoring pairs (pair)",
    ]


def test_any_change_of_the_data_changes_the_key():
    family = family_of(random_codes(5000, 200, 21), PROTEIN, tree=toy_family(leaves=5000).tree)
    codes, lengths = family.alignment.codes.copy(), family.tree.length.copy()
    codes[3777, 123] ^= 1
    lengths[4000] += 1e-9
    variants = [
        family,
        replace(family, alignment=replace(family.alignment, codes=codes)),
        replace(family, tree=replace(family.tree, length=lengths)),
    ]
    assert len({Analysis(variant).recipe("tree").scores.key for variant in variants}) == 3


def test_the_unit_of_branch_lengths_does_not_matter():
    family = protein_family()
    in_years = replace(family, tree=replace(family.tree, length=family.tree.length * 1e8))
    np.testing.assert_allclose(Analysis(in_years).scores(), Analysis(family).scores(), atol=1e-3)


def test_a_preview_and_a_subsample_come_close_to_the_full_pair_correction():
    analysis = Analysis(toy_family(leaves=1024))
    full = analysis.frequencies("pair")
    for shortcut in ({"pair_steps": 1}, {"pair_rows": 500}):
        quick = analysis.with_settings(**shortcut).frequencies("pair")
        assert (
            0.75 < np.corrcoef(quick.connected().ravel(), full.connected().ravel())[0, 1] < 0.9999
        )


def degenerate_alignments():
    codes = random_codes(12, 9, 21)
    constant, gappy = codes.copy(), codes.copy()
    constant[:, 2:] = 4
    gappy[5], gappy[:, 3] = 0, 0
    return [np.tile(codes[0], (12, 1)), constant, gappy, codes[:2].copy(), codes[:, :2].copy()]


@pytest.mark.parametrize("codes", degenerate_alignments())
@pytest.mark.filterwarnings("error")
def test_degenerate_alignments_give_finite_results(codes):
    analysis = Analysis(family_of(codes, PROTEIN), Settings(null_runs=1))
    for name in CORRECTIONS:
        assert np.isfinite(analysis.get(analysis.recipe(name).spectrum).eigenvalues).all()
    for name in (*CORRECTIONS, PREDICTION):
        assert np.isfinite(analysis.scores(name)).all()
    for measure in (*CORRECTIONS, "damage", "ddg"):
        assert np.isfinite(analysis.singles(measure)).all()
    assert len(analysis.positions()) == codes.shape[1]
    assert "nan" not in " ".join(analysis.verdict().sentences())


@pytest.mark.parametrize(
    "choice", [{"mu": 0.0}, {"mu": float("nan")}, {"score": "x"}, {"inference": "x"}, {"seed": -1}]
)
def test_bad_settings_are_refused_with_the_valid_choices(choice):
    with pytest.raises(InputError, match="Choose from"):
        Analysis(protein_family(), Settings(**choice))
