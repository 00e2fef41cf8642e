"""The contact probabilities, on families whose relatives were kept out of training."""

import functools
import json
from dataclasses import replace

import numpy as np
import pytest

import phylocore
from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.domain.alphabet import PROTEIN
from phylocore.evaluate.probabilities import best_probabilities, long_range_pairs
from phylocore.predict.contact_network import CONTACT_WEIGHTS
from phylocore.workflows.triage import TriageRow, ranked
from tests.stock import family_of, protein_family
from tests.texts import csv_rows, fasta, rows_of


@functools.cache
def thinned(name, rows):
    family = phylocore.sample(name).family
    chosen = np.linspace(0, family.alignment.depth - 1, rows).astype(int)
    return replace(family, alignment=family.alignment.take_rows(chosen), tree=None)


@pytest.mark.parametrize(("name", "rows"), [("rhomboid", 150), ("dhfr", 150), ("dhfr", 1000)])
def test_the_expected_precision_is_met_and_is_far_above_plmdcas(name, rows):
    """With all its rows the rhomboid falls short of what is expected; see docs/validation.md."""
    analysis = Analysis(thinned(name, rows)).with_settings(contact_atoms="beta", separation=24)
    found = analysis.precision("prediction")
    assert found > 1.4 * analysis.precision("reweighted")
    assert analysis.expected_precision() == pytest.approx(found, abs=0.12)


@pytest.mark.parametrize("kind", ["shuffled", "uncoupled", "three rows"])
def test_few_long_range_pairs_are_confident_without_evidence(kind):
    family, real = thinned("rhomboid", 600), Analysis(thinned("rhomboid", 600))
    if kind == "uncoupled":
        codes = real.get(real.steps.uncoupled_twin(0).codes)
    elif kind == "shuffled":
        codes = np.random.default_rng(0).permuted(family.alignment.codes, axis=0)
    else:
        codes = family.alignment.codes[::200]
    analysis = Analysis(family_of(np.ascontiguousarray(codes), PROTEIN))
    distant = long_range_pairs(analysis.family.numbering)
    assert best_probabilities(analysis.scores("prediction"), distant, 5)[-1] < 0.5
    assert analysis.expected_precision() < 0.25


def test_probabilities_are_symmetric_and_the_same_on_any_number_of_threads():
    one, two = (
        Analysis(protein_family(length=40), runner=Runner(threads=threads)).scores("prediction")
        for threads in (1, 2)
    )
    np.testing.assert_array_equal(one, two)
    np.testing.assert_array_equal(one, one.T)
    assert 0 <= one.min() < one.max() <= 1


@pytest.mark.parametrize("rows", [["MK", "MR"], ["MKLEF"] * 3, ["MK-EF", "-RLE-", "MKLQF"]])
def test_the_smallest_families_get_finite_probabilities(load, rows):
    analysis = Analysis(load(fasta(dict(enumerate(rows)))))
    assert np.isfinite(analysis.scores("prediction")).all()
    assert analysis.expected_precision() is None


def test_files_carry_the_probabilities_and_none_between_chains(command, tmp_path):
    rows = rows_of(protein_family(length=40).alignment)
    (tmp_path / "two.a3m").write_text("#30,10\t1,1\n" + fasta(dict(enumerate(rows))))
    assert command("run two.a3m --out out --export casp,evcouplings")[0] == 0
    table = csv_rows(tmp_path / "out/contacts.csv")
    within, between = table[:-300], table[-300:]
    assert all(
        (row["chain_i"], row["chain_j"], row["probability"]) == ("A", "B", "") for row in between
    )
    assert [row["score"] for row in between] == [
        row["score"] for row in csv_rows(tmp_path / "out/between_chains.csv")
    ]

    distant = [float(row["probability"]) for row in within if int(row["separation"]) >= 24]
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["expected_precision"] == pytest.approx(np.mean(distant[:40]), rel=1e-4)

    best = next(row for row in within if row["chain_i"] == "A")
    line = f"\n{best['i']} {best['j']} 0 8 "
    casp = (tmp_path / "out/contacts_prediction.rr").read_text().partition(line)[2].split()[0]
    assert float(casp) == pytest.approx(float(best["probability"]), abs=2e-6)
    theirs = next(
        row
        for row in csv_rows(tmp_path / "out/couplings_prediction.csv")
        if (row["i"], row["j"], row["segment_j"]) == (best["i"], best["j"], "A_1")
    )
    assert (theirs["probability"], theirs["cn"]) == (best["probability"], best["score"])


def test_triage_sorts_proteins_by_expected_precision_and_others_by_signal():
    rows = [
        TriageRow("five rows", expected_precision=0.2, effective_sequences=5),
        TriageRow("rna", signal=9),
        TriageRow("loud", expected_precision=0.3, signal=5),
        TriageRow("weak rna", signal=2),
        TriageRow("precise", expected_precision=0.7, signal=2),
    ]
    assert [row.family for row in ranked(rows)] == [
        "precise",
        "loud",
        "rna",
        "weak rna",
        "five rows",
    ]


def test_the_weights_are_small_and_hold_no_pickles():
    assert CONTACT_WEIGHTS.stat().st_size < 5e6
    with np.load(CONTACT_WEIGHTS, allow_pickle=False) as file:
        assert {file[name].dtype.kind for name in file.files} == {"f"}
