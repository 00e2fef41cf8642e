import csv
import json
import os
import subprocess
import sys

import numpy as np
import pytest

import phylocore
from phylocore.analysis.runner import Runner
from phylocore.formats.source import Source
from phylocore.formats.trees.newick import format_newick
from phylocore.locations import app_root
from phylocore.ui.session import FIRST_CORRECTIONS
from phylocore.workspace.saved import read_saved
from phylocore.workspace.workspace import Workspace, new_token
from tests.stock import ROOT, protein_family, write_fasta
from tests.texts import csv_rows

RHOMBOID = app_root() / "sample_data" / "rhomboid"


def visible(folder):
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


def test_help_loads_no_heavy_library():
    code = "import sys, phylocore.cli; print(sorted({'numpy', 'streamlit'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_help_lists_the_tables(command):
    status, out, _ = command("run --help")
    assert status == 0
    assert all(name in " ".join(out.split()) for name in ("site, pair", "meanfield", "plmc"))


def test_inspect_reports_what_was_read(command):
    status, out, _ = command(
        f"inspect {RHOMBOID}/alignment.fasta.gz --tree {RHOMBOID}/tree.nwk.gz --structure "
        f"{RHOMBOID}/2NRF.pdb.gz --json"
    )
    facts = json.loads(out)
    assert status == 0
    assert [
        facts[key] for key in ("sequences", "columns", "alphabet", "leaves", "mapped_columns")
    ] == [2767, 135, "protein", 2767, 131]


def test_run_writes_the_documented_files(command, tmp_path):
    query = protein_family().numbering.labels()
    (tmp_path / "scan.csv").write_text(
        f"mutant,score\n{query[0]}W,0.1\n{query[1]}C:{query[2]}C,0.2\n{query[3]}D,0.5\nA99C,1\n"
    )
    status, out, errors = command(
        "run family.fasta --out out --mutants scan.csv --evidence --export npz"
    )
    folder = tmp_path / "out"
    assert status == 0
    assert "plmDCA (tree)" in errors
    assert "Trust" in out
    tables = {
        f"{kind}{name}.csv"
        for kind in ("contacts", "mutations")
        for name in ("", "_reweighted", "_tree")
    }
    others = {"summary.json", "report.html", "tree.nwk", "mutants_scored.csv", "analysis.phylocore"}
    assert visible(folder) == tables | others | {
        "positions.csv",
        "model_reweighted.npz",
        "model_tree.npz",
    }

    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["sequences"], summary["columns"], summary["recommended"]) == (256, 16, "tree")
    assert summary["mu"] > 0 < summary["seconds"]["Inferring the tree"]
    contacts = csv_rows(folder / "contacts_tree.csv")
    scores = [float(row["score"]) for row in contacts]
    predicted = csv_rows(folder / "contacts.csv")
    values = [float(row.pop("probability")) for row in predicted]
    assert (len(values), values) == (55, sorted(values, reverse=True))
    own_score = {(row["i"], row["j"]): row["score"] for row in contacts}
    assert all(row["score"] == own_score[row["i"], row["j"]] for row in predicted)
    assert (len(contacts), scores) == (120, sorted(scores, reverse=True))
    assert (
        sum(row["above_floor"] == "true" for row in contacts if int(row["separation"]) >= 6)
        == summary["pairs_above_floor"]
    )
    assert all(
        "above_floor" in csv_rows(folder / f"contacts_{name}.csv")[0]
        for name in ("reweighted", "tree")
    )
    scored = csv_rows(folder / "mutants_scored.csv")
    for column in ("delta_energy_tree", "damage", "ddg", "class"):
        assert [bool(row[column]) for row in scored] == [True, True, True, False]
    assert "outside" in scored[3]["not_scored"]
    assert set(summary["mutant_spearman"]) == {"reweighted", "tree", "damage", "ddg"}

    with np.load(folder / "model_reweighted.npz") as model:
        wild = np.array([str(model["alphabet"]).index(label[0]) for label in query])
        i, j = np.triu_indices(16, 1)

        def energy(sequence):
            return (
                -model["fields"][range(16), sequence].sum()
                - model["couplings"][range(120), sequence[i], sequence[j]].sum()
            )

        for row in csv_rows(folder / "mutations_reweighted.csv")[::37]:
            mutant = wild.copy()
            mutant[int(row["column"]) - 1] = str(model["alphabet"]).index(row["subs"])
            assert float(row["delta_energy"]) == pytest.approx(
                energy(mutant) - energy(wild), abs=1e-4
            )


def test_reweighting_builds_no_tree_and_leaves_nothing_of_an_earlier_run(command, tmp_path):
    folder = tmp_path / "out"
    command("run family.fasta --out out --corrections tree,naive")
    (folder / "notes.txt").write_text("mine")
    (folder / "contacts_naive.csv").write_text("annotated")
    status, _, errors = command("run family.fasta --out out --corrections reweighted")
    assert status == 0
    assert "mu" not in json.loads((folder / "summary.json").read_text())
    assert not {"tree.nwk", "contacts_tree.csv", "contacts_naive.csv"} & visible(folder)
    assert "Mutation rate" not in (folder / "report.html").read_text(encoding="utf-8")
    assert (folder / "notes.txt").read_text() == "mine"
    assert (folder / "contacts_naive.csv.edited-1").read_text() == "annotated"
    assert "may have been edited" in errors


def test_someone_elses_file_is_never_replaced(command, tmp_path):
    (tmp_path / "contacts.csv").write_text("mine")
    status, _, errors = command("run family.fasta --out .")
    assert (status, (tmp_path / "contacts.csv").read_text()) == (2, "mine")
    assert "did not write it" in errors


def test_a_simulation_can_be_analysed_in_its_own_folder(command, tmp_path):
    _, out, _ = command("simulate --out sim --leaves 512")
    tree = (tmp_path / "sim" / "tree.nwk").read_bytes()
    suggested = out.splitlines()[-1].removeprefix("phylocore ").removesuffix(os.sep + "results")
    status, out, _ = command(suggested + " --corrections site,pair")
    assert (status, (tmp_path / "sim" / "tree.nwk").read_bytes()) == (0, tree)
    assert "true links" in out


@pytest.mark.parametrize(
    ("export", "file"), [("npz", "npz"), ("plmc", "model"), ("adabmdca", "dat")]
)
def test_an_exported_model_scores_mutants_as_the_fit_did(command, tmp_path, export, file):
    command(f"run family.fasta --out out --corrections tree --export {export}")
    status, out, _ = command(f"score family.fasta --model out/model_tree.{file}")
    found = [float(row["delta_energy"]) for row in csv.DictReader(out.splitlines())]
    assert status == 0
    np.testing.assert_allclose(
        found,
        [float(row["delta_energy"]) for row in csv_rows(tmp_path / "out" / "mutations.csv")],
        atol=1e-4,
    )


def test_a_model_draws_sequences_and_scores_them(command, tmp_path):
    command("run family.fasta --out out --corrections reweighted --export npz")
    (tmp_path / "new.fasta").write_text(
        command("score family.fasta --model out/model_reweighted.npz --sample 5")[1]
    )
    out = command("score family.fasta --model out/model_reweighted.npz --sequences new.fasta")[1]
    codes = phylocore.load("new.fasta", alphabet="protein").family.alignment.codes
    expected = phylocore.load("family.fasta").model("reweighted").energies(codes)
    np.testing.assert_allclose(
        [float(row["energy"]) for row in csv.DictReader(out.splitlines())], expected, atol=1e-3
    )


def test_every_export_is_written(command, tmp_path):
    from phylocore.report.exports import EXPORTS

    names = [name for name, export in EXPORTS.items() if not export.needs_structure]
    assert (
        command(f"run family.fasta --out out --corrections tree,pair --export {','.join(names)}")[0]
        == 0
    )
    assert {
        "weights_tree.csv",
        "annealed_pair.fasta",
        "frequencies_pair.npz",
        "contacts_tree.rr",
        "contacts_prediction.rr",
    } <= visible(tmp_path / "out")
    assert np.loadtxt(tmp_path / "out" / "contacts_tree.mat").shape == (16, 16)


def test_the_profile_model_ranks_no_pairs(command, tmp_path):
    line = "run family.fasta --out out --inference profile --evidence"
    status, out, _ = command(f"{line} --corrections reweighted,site")
    assert status == 0
    assert "ranks no pairs" in out
    assert not any(name.startswith("contacts") for name in visible(tmp_path / "out"))
    assert csv_rows(tmp_path / "out" / "mutations.csv")
    assert command(f"{line} --corrections reweighted --export casp")[0] == 2

    assert command(line)[0] == 0
    assert "contacts_tree.csv" not in visible(tmp_path / "out")
    best = csv_rows(tmp_path / "out" / "contacts.csv")[0]
    assert float(best["probability"]) > 0
    assert "score" not in best


def test_without_neighbours_the_contacts_are_ranked_by_score(command, tmp_path):
    command("run family.fasta --out out --no-neighbours")
    own = csv_rows(tmp_path / "out" / "contacts_tree.csv")
    counted = [row for row in own if int(row["separation"]) >= 6]
    assert csv_rows(tmp_path / "out" / "contacts.csv") == counted


@pytest.mark.parametrize(
    "damage", [b"[1, 2]", b'{"contacts.csv": 3}', b"null", b'{"a', b"\xff", b""]
)
def test_a_damaged_ledger_stops_no_run_and_loses_no_file(command, tmp_path, damage):
    command("run family.fasta --out out --corrections naive")
    (tmp_path / "out" / "contacts.csv").write_text("annotated")
    (tmp_path / "out" / ".phylocore-run.json").write_bytes(damage)
    assert command("run family.fasta --out out --corrections naive")[0] == 0
    kept = {name for name in visible(tmp_path / "out") if "edited" in name}
    assert kept == {"contacts.csv.edited-1", "summary.json.edited-1"}
    assert (tmp_path / "out" / "contacts.csv.edited-1").read_text() == "annotated"
    assert csv_rows(tmp_path / "out" / "contacts.csv")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        ("missing.fasta", "missing.fasta"),
        ("family.fasta --tree family.fasta", "family.fasta"),
        ("family.fasta --corrections best", "Choose from naive"),
        ("family.fasta --inference magic", "Choose from plm"),
        ("family.fasta --export pymol", "Give a structure"),
        ("family.fasta --query s1000", "s100"),
        ("family.fasta --mu -1", "mu is -1"),
        (f"family.fasta --structure {RHOMBOID}/2NRF.pdb.gz", "identity"),
    ],
)
def test_bad_input_exits_2_with_one_message(command, tmp_path, arguments, named):
    status, out, errors = command(f"run {arguments} --out out")
    assert (status, out, errors.count("\n")) == (2, "", 1)
    assert named in errors
    assert not (tmp_path / "out").exists()


def test_names_stay_text_in_the_report_and_the_tree(command, tmp_path):
    name = "</script><img/src=x>;a'b(1)"
    text = (tmp_path / "family.fasta").read_text().replace(">s0\n", f">{name}\n")
    (tmp_path / "family.fasta").write_text(text)
    assert command("run family.fasta --out out")[0] == 0
    assert "<img/src=x>" not in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert phylocore.load("family.fasta", tree="out/tree.nwk").family.alignment.names[0] == name


def test_the_cache_can_be_seen_and_cleared(command):
    command("run family.fasta --out out")
    assert "holds 0.0 MB" not in command("cache")[1]
    assert "holds 0.0 MB" in command("cache --clear")[1]


def test_a_plain_run_says_when_there_is_too_little_data(command, tmp_path):
    write_fasta(tmp_path / "few.fasta", protein_family(leaves=2))
    status, out, _ = command("run few.fasta --out out")
    assert status == 0
    assert "Too little data" in out
    assert "shares" not in out
    assert "Too little data" in (tmp_path / "out" / "report.html").read_text(encoding="utf-8")


def test_every_file_quotes_the_same_verdict_on_a_tree_that_does_not_fit(command, tmp_path):
    (folder := tmp_path / "families").mkdir()
    write_fasta(folder / "a.fasta", family := protein_family(length=24))
    names = np.random.default_rng(0).permutation(family.alignment.names)
    (folder / "a.nwk").write_text(format_newick(family.tree, names))
    _, out, errors = command("run families/a.fasta --tree families/a.nwk --evidence --out out")
    assert "Warning: The given tree does not fit" in errors
    verdict = json.loads((tmp_path / "out" / "summary.json").read_text())["verdict"]
    assert verdict.startswith("The given tree does not fit")
    report = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert verdict in out
    assert (report.count(verdict), report.count("Trust ")) == (1, 1)

    command("batch families --out triage --threads 1")
    assert csv_rows(tmp_path / "triage" / "triage.csv")[0]["verdict"] == verdict
    request = read_saved(Source.of("out/analysis.phylocore"), Workspace(new_token()).keep)
    assert " ".join(request.open(Runner()).verdict(FIRST_CORRECTIONS).sentences()) == verdict


def test_a_question_is_refused_with_the_options_that_answer_it(command, tmp_path):
    label = protein_family().numbering.labels()[0]
    (tmp_path / "scan.csv").write_text(f"mutant,pH,melting point\n{label}W,7,50\n")
    status, _, errors = command("inspect family.fasta --mutants scan.csv")
    assert status == 2
    quoted = '"melting point"' if os.name == "nt" else "'melting point'"
    assert f"--measurement pH or --measurement {quoted} or --measurement none" in errors


def test_measurements_that_run_against_the_energies_raise_the_direction(command, tmp_path):
    command("run family.fasta --corrections naive --out one")
    rows = (
        f"{row['mutant']},{row['delta_energy']}\n"
        for row in csv_rows(tmp_path / "one/mutations.csv")
    )
    (tmp_path / "scan.csv").write_text("mutant,score\n" + "".join(rows))
    line = "run family.fasta --corrections naive --mutants scan.csv --out two"
    assert "Check the direction of “score”" in command(line)[2]
    assert "direction" not in command(f"{line} --lower-is-fitter")[2]


@pytest.mark.parametrize(("size", "shown"), [("10GB", "10,000"), ("500 mb", "500"), ("2", "2,000")])
def test_the_cache_limit_may_have_a_unit(command, monkeypatch, size, shown):
    monkeypatch.setenv("PHYLOCORE_CACHE_GB", size)
    assert f"at most {shown} MB" in command("cache")[1]
    monkeypatch.setenv("PHYLOCORE_CACHE_GB", "plenty")
    assert "PHYLOCORE_CACHE_GB is 'plenty'" in command("cache")[2]


def test_help_prints_where_output_is_in_a_windows_code_page():
    words = [sys.executable, "-m", "phylocore", "run", "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert "ΔΔG" in subprocess.check_output(words, env=environment, cwd=ROOT, encoding="utf-8")
