import csv
import json
import shlex
import subprocess
import sys

import numpy as np
import pytest

import phylocore
from phylocore.cli import main
from phylocore.locations import app_root
from tests.stock import protein_family, write_fasta

RHOMBOID = app_root() / "sample_data" / "rhomboid"


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `phylocore` in a folder that holds family.fasta; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    write_fasta(tmp_path / "family.fasta", protein_family())

    def run(line):
        monkeypatch.setattr(sys, "argv", ["phylocore", *shlex.split(line)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


def rows(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def visible(folder):
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


def test_help_loads_no_heavy_library():
    code = "import sys, phylocore.cli; print(sorted({'numpy', 'streamlit'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_help_lists_the_tables(command):
    status, out, _ = command("run --help")
    assert status == 0
    assert all(name in out for name in ("site, pair", "meanfield", "plmc"))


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
    assert visible(folder) == tables | others | {"model_reweighted.npz", "model_tree.npz"}

    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["sequences"], summary["columns"], summary["recommended"]) == (256, 16, "tree")
    assert summary["mu"] > 0 < summary["seconds"]["Inferring the tree"]
    contacts = rows(folder / "contacts.csv")
    scores = [float(row["score"]) for row in contacts]
    assert contacts == rows(folder / "contacts_tree.csv")
    assert (len(contacts), scores) == (120, sorted(scores, reverse=True))
    assert (
        sum(row["above_floor"] == "true" for row in contacts if int(row["separation"]) >= 6)
        == summary["pairs_above_floor"]
    )
    assert all(
        "above_floor" in rows(folder / f"contacts_{name}.csv")[0] for name in ("reweighted", "tree")
    )
    scored = rows(folder / "mutants_scored.csv")
    assert [bool(row["delta_energy_tree"]) for row in scored] == [True, True, True, False]
    assert "outside" in scored[3]["not_scored"]

    with np.load(folder / "model_reweighted.npz") as model:
        wild = np.array([str(model["alphabet"]).index(label[0]) for label in query])
        i, j = np.triu_indices(16, 1)

        def energy(sequence):
            return (
                -model["fields"][range(16), sequence].sum()
                - model["couplings"][range(120), sequence[i], sequence[j]].sum()
            )

        for row in rows(folder / "mutations_reweighted.csv")[::37]:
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
    assert "had been edited" in errors


def test_someone_elses_file_is_never_replaced(command, tmp_path):
    (tmp_path / "contacts.csv").write_text("mine")
    status, _, errors = command("run family.fasta --out .")
    assert (status, (tmp_path / "contacts.csv").read_text()) == (2, "mine")
    assert "did not write it" in errors


def test_a_simulation_can_be_analysed_in_its_own_folder(command, tmp_path):
    _, out, _ = command("simulate --out sim --leaves 512")
    tree = (tmp_path / "sim" / "tree.nwk").read_bytes()
    suggested = out.splitlines()[-1].removeprefix("phylocore ").removesuffix("/results")
    status, out, _ = command(suggested + " --corrections site,pair")
    assert (status, (tmp_path / "sim" / "tree.nwk").read_bytes()) == (0, tree)
    assert "true links" in out


def test_the_recorded_command_and_python_lines_repeat_the_run(command, tmp_path):
    from phylocore.formats.source import Source
    from phylocore.workspace.saved import read_saved

    command(
        "run family.fasta --out one --corrections pair --seed 7 --no-apc --query s5 "
        "--regularisation 2"
    )
    recorded = json.loads((tmp_path / "one" / "summary.json").read_text())["command"]
    assert command(recorded.removeprefix("phylocore "))[0] == 0
    first = rows(tmp_path / "one" / "mutations.csv")
    assert first == rows(tmp_path / "results" / "mutations.csv")
    request = read_saved(Source.of("one/analysis.phylocore"), lambda name, stream: Source.of(name))
    exec(request.python(), names := {})
    np.testing.assert_allclose(
        names["mutations"].delta_energy, [float(row["delta_energy"]) for row in first], rtol=1e-5
    )


@pytest.mark.parametrize(
    ("export", "file"), [("npz", "npz"), ("plmc", "model"), ("adabmdca", "dat")]
)
def test_an_exported_model_scores_mutants_as_the_fit_did(command, tmp_path, export, file):
    command(f"run family.fasta --out out --corrections reweighted --export {export}")
    status, out, _ = command(f"score family.fasta --model out/model_reweighted.{file}")
    found = [float(row["delta_energy"]) for row in csv.DictReader(out.splitlines())]
    assert status == 0
    np.testing.assert_allclose(
        found,
        [float(row["delta_energy"]) for row in rows(tmp_path / "out" / "mutations.csv")],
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
    } <= visible(tmp_path / "out")
    assert np.loadtxt(tmp_path / "out" / "contacts_tree.mat").shape == (16, 16)
    assert (
        command(
            "run family.fasta --out again --corrections reweighted --weights out/weights_tree.csv"
        )[0]
        == 0
    )
    total = sum(float(row["weight"]) for row in rows(tmp_path / "out" / "weights_tree.csv"))
    assert json.loads((tmp_path / "again" / "summary.json").read_text())[
        "effective_sequences"
    ] == pytest.approx(total)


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
