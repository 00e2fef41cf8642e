"""What users have stored must open in every later release."""

import io
import json
import shutil
import zipfile
from pathlib import Path

import pytest

from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.store import Store
from phylocore.domain.errors import InputError
from phylocore.family.inputs import Inputs
from phylocore.formats.source import Source
from phylocore.workflows.output_folder import OutputFolder
from phylocore.workflows.run import Run
from phylocore.workspace.saved import read_saved, take_results
from phylocore.workspace.workspace import Study, Workspace, is_token, new_token
from tests.stock import protein_family, write_fasta

# Never write these files again: they stand for those on users' disks.
VERSION_1 = Path(__file__).with_name("version_1")


def assert_is_the_version_1_analysis(request):
    analysis = request.open(Runner())
    assert (request.corrections, request.evidence) == (("naive", "pair"), True)
    assert (request.settings.seed, request.settings.mu, request.options.first_residue) == (
        7,
        1.5,
        10,
    )
    assert analysis.family.numbering.labels()[:2] == ["M10", "K11"]
    assert (len(analysis.family.tree.leaves), len(analysis.family.mutants.rows)) == (4, 2)
    assert len(analysis.mutations("pair")) == 8 * 19


def test_a_saved_analysis_of_version_1_opens():
    request = read_saved(Source.of(VERSION_1 / "analysis.phylocore"), Workspace(new_token()).keep)
    assert_is_the_version_1_analysis(request)


def test_a_workspace_of_version_1_opens():
    workspace = Workspace(new_token())
    shutil.copytree(VERSION_1 / "workspace", workspace.folder)
    assert_is_the_version_1_analysis(workspace.current.request)
    assert workspace.read().triage[0].title == "tiny"


def test_a_run_opens_elsewhere_with_nothing_to_compute(tmp_path, monkeypatch):
    request = Request(
        Inputs(Source.of(write_fasta(tmp_path / "a.fasta", protein_family()))), evidence=True
    )
    analysis = request.open(Runner(Store()))
    analysis.runner.run(request.steps(analysis))
    OutputFolder(tmp_path / "out").publish(Run(request, analysis, report=False).files)
    (tmp_path / "a.fasta").unlink()
    monkeypatch.setenv("PHYLOCORE_CACHE", str(tmp_path / "elsewhere"))
    opened = read_saved(Source.of(take_results(tmp_path / "out")), Workspace(new_token()).keep)
    again = opened.open(Runner(Store()))
    assert not again.runner.pending(opened.steps(again))
    assert again.contacts(evidence=True).equals(analysis.contacts(evidence=True))


def edited(tmp_path, **changes):
    with (
        zipfile.ZipFile(VERSION_1 / "analysis.phylocore") as old,
        zipfile.ZipFile(tmp_path / "new", "w") as new,
    ):
        for name in old.namelist():
            content = old.read(name)
            new.writestr(
                name,
                json.dumps(json.loads(content) | changes) if name == "manifest.json" else content,
            )
    return Source.of(tmp_path / "new")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "newer phylocore"),
        ({"files": {"secret": "x"}}, "damaged"),
        ({"settings": {"seed": "x"}}, "damaged"),
    ],
)
def test_files_that_cannot_be_opened_say_why(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_saved(edited(tmp_path, **changes), Workspace(new_token()).keep)


def test_no_name_becomes_a_path(tmp_path):
    workspace = Workspace(new_token())
    request = read_saved(edited(tmp_path, files={"alignment": "../../outside"}), workspace.keep)
    assert request.inputs.alignment.path.is_relative_to(workspace.folder)
    assert request.inputs.alignment.path.read_text().startswith(">")
    assert is_token(new_token())
    assert not any(map(is_token, ["../" + new_token()[3:], "", None, "abc"]))


def test_uploads_are_not_results(monkeypatch):
    monkeypatch.setenv("PHYLOCORE_CACHE_GB", "0")
    workspace = Workspace(token := new_token())
    source = workspace.keep("a.fasta", io.BytesIO(b">a\nACDE\n>b\nACDF\n"))
    workspace.show(Study("a", request := Request(Inputs(source))))
    request.open(Runner(workspace.store)).scores()
    workspace.store.clear(everyones=True)
    assert Workspace(token).current.request.open(Runner()).family.alignment.depth == 2
    assert Workspace(new_token()).current is None
