"""The recorded command runs, and gives the same files, for every choice that there is."""

import json
import shutil

import numpy as np
import pytest

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import CHOICES
from phylocore.analysis.runner import Runner
from phylocore.formats.models import ModelFile, write_npz
from phylocore.formats.source import Source
from phylocore.formats.trees.newick import format_newick
from phylocore.report.repeat import file_names, python_lines, shell_command
from phylocore.workspace.saved import read_saved
from phylocore.workspace.workspace import Workspace, new_token
from tests.stock import protein_family
from tests.texts import csv_rows, fasta, pdb_chain, rows_of

# A value other than the default for each choice, with whatever else it needs to have an effect.
ARGUMENTS = {
    "alignment": "",
    "tree": "--tree 'my files/a.nwk'",
    "structure": "--structure a.pdb --export pymol,casp",
    "mutants": "--mutants ./-scan.csv",
    "query_sequence": "--query-sequence query.fasta",
    "partner": "--partner 'my files/family.fasta'",
    "weights": "--weights weights.txt --corrections reweighted",
    "truth": "--truth truth.npz",
    "alphabet": "--alphabet -ACDEFGHIKLMNPQRSTVWY",
    "query": "--query s5",
    "first_residue": "--first-residue -5",
    "residues": "--first-residue -5 --residues -3-4",
    "check_tree": "--tree 'my files/a.nwk' --no-check-tree --corrections tree",
    "drop_query_gaps": "--no-drop-query-gaps",
    "min_row_coverage": "--min-row-coverage 0",
    "max_column_gaps": "--max-column-gaps 0.123456789",
    "measurement": '--mutants ./-scan.csv --measurement "it\'s hot"',
    "lower_is_fitter": "--mutants ./-scan.csv --lower-is-fitter",
    "align": "--align",
    "colour_by": "--structure a.pdb --structure b.pdb --colour-by rate --export pymol,svg",
    "entry": "--entry 2",
    "dots": "--dots gaps",
    "plddt": "--structure a.pdb --no-plddt",
    "sheet": "--mutants ./-scan.csv --sheet 'Table S1'",
    "mutant_column": "--mutants ./-scan.csv --mutant-column mutant",
    "weights_column": "--weights weights.txt --weights-column 'column 1' --corrections reweighted",
    "inference": "--inference gaussian",
    "regularisation": "--regularisation 2",
    "score": "--score di",
    "apc": "--no-apc",
    "neighbours": "--no-neighbours --corrections tree",
    "identity": "--identity 0.5",
    "mu": "--mu 1e-05 --corrections site",
    "tree_search": "--tree-search thorough --tree-program neighbour-joining --corrections tree",
    "tree_program": "--tree-program neighbour-joining",
    "solver": "--solver search --corrections site --inference gaussian",
    "pair_steps": "--pair-steps 1 --corrections pair",
    "pair_rows": "--pair-rows 30 --corrections pair",
    "null_runs": "--null-runs 1 --evidence",
    "seed": "--seed 7 --corrections site",
    "contact_atoms": "--structure a.pdb --contact-atoms beta",
    "contact_cutoff": "--structure a.pdb --contact-cutoff 30.5",
    "separation": "--separation 2",
    "between_chains": "--partner 'my files/family.fasta' --between-chains",
    "corrections": "--corrections naive,tree",
    "evidence": "--evidence",
}


@pytest.fixture(autouse=True)
def files(command, tmp_path):
    family, other = protein_family(64, 10), protein_family(64, 10, seed=1)
    (tmp_path / "my files").mkdir()
    for path, each in (("family.fasta", family), ("my files/family.fasta", other)):
        rows = rows_of(each.alignment)
        (tmp_path / path).write_text(fasta({f"s{k} OX={k}": row for k, row in enumerate(rows)}))
    query, labels = family.numbering.letter, family.numbering.labels()
    scan = "".join(f"{label}W,{k},{k % 3}\n" for k, label in enumerate(labels))
    for name, content in {
        "my files/a.nwk": format_newick(family.tree, family.alignment.names),
        "a.pdb": pdb_chain(query),
        "b.pdb": pdb_chain(query, y=3),
        "-scan.csv": f"mutant,score,it's hot\n{scan}",
        "query.fasta": fasta({"mine": "GG" + query}),
        "weights.txt": "0.5\n1\n" * 32,
    }.items():
        (tmp_path / name).write_text(content)
    with (tmp_path / "truth.npz").open("wb") as stream:
        write_npz(stream, ModelFile(Analysis(family).model("naive"), family.numbering.column))


def written(folder):
    found = {path.name: path.read_bytes() for path in folder.glob("[!.]*")}
    return found | {"summary.json": json.loads(found["summary.json"]) | {"seconds": None}}


def test_every_choice_is_tried():
    assert ARGUMENTS.keys() == CHOICES.keys()


@pytest.mark.parametrize("name", ARGUMENTS)
def test_the_command_repeats_the_run(command, tmp_path, name):
    assert command(f"run family.fasta --out one --corrections naive {ARGUMENTS[name]}")[0] == 0
    first = written(tmp_path / "one")
    recorded = first["summary.json"]["command"]
    assert name == "alignment" or CHOICES[name].flag[2:] in recorded
    assert command(recorded.removeprefix("phylocore "))[0] == 0
    assert written(tmp_path / "results") == first


def test_the_apps_lines_repeat_a_run_on_two_uploads_with_one_name(command, tmp_path, monkeypatch):
    command(
        "run family.fasta --partner 'my files/family.fasta' --between-chains --no-apc --out one"
    )
    request = read_saved(Source.of("one/analysis.phylocore"), Workspace(new_token()).keep)
    (downloads := tmp_path / "downloads").mkdir()
    for role, name in file_names(request).items():
        shutil.copy(request.sources[role].path, downloads / name)
    monkeypatch.chdir(downloads)
    assert command(shell_command(request).removeprefix("phylocore "))[0] == 0
    exec(python_lines(request, request.open(Runner()).answers()), names := {})
    for table in ("contacts", "mutations"):
        expected = csv_rows(tmp_path / "one" / f"{table}.csv")
        assert csv_rows(downloads / "results" / f"{table}.csv") == expected
        for column in {"score", "delta_energy", "damage", "ddg", "probability"} & set(expected[0]):
            np.testing.assert_allclose(
                names[table][column], [float(row[column]) for row in expected], rtol=1e-5
            )
