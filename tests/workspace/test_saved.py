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
from phylocore.workspace.migrations import FORMAT_VERSION, SAVED_ANALYSIS, WORKSPACE
from phylocore.workspace.saved import read_saved, take_results
from phylocore.workspace.studies import Study
from phylocore.workspace.workspace import PERSONAL, Workspace, is_token, new_token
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


@pytest.fixture
def workspace():
    workspace = Workspace(new_token())
    shutil.copytree(VERSION_1 / "workspace", workspace.folder)
    return workspace


def test_a_workspace_of_version_1_opens_and_is_written_back_whole(workspace):
    before = workspace.read()
    for study in (*before.listed, *before.triage):
        assert_is_the_version_1_analysis(study.request)
    assert (len(before.studies), workspace.read()) == (2, before)
    assert (before.triage[0].title, before.notice) == ("tiny", "")
    workspace.change(lambda contents: contents)
    stored = json.loads((workspace.folder / "workspace.json").read_bytes())
    assert (stored["format_version"], workspace.read()) == (FORMAT_VERSION, before)


def test_every_earlier_version_has_a_migration():
    assert list(SAVED_ANALYSIS) == list(WORKSPACE) == list(range(1, FORMAT_VERSION))


def test_a_newer_workspace_is_refused_and_left_as_it_is(workspace):
    (index := workspace.folder / "workspace.json").write_text(text := '{"format_version": 99}')
    with pytest.raises(InputError, match=r"workspace.json comes from a newer .* version 99"):
        workspace.change(lambda contents: contents)
    assert index.read_text() == text


@pytest.mark.parametrize(
    ("damage", "triaged"),
    [
        (lambda text: text[:300], 0),
        (lambda text: "", 0),
        (lambda text: "[]", 0),
        (lambda text: '{"format_version": 1, "studies": 3}', 0),
        (lambda text: text.replace('"seed":7', '"seed":-1', 1), 1),
        (lambda text: text.replace('"path":"d27', '"path":"../d27', 1), 1),
        (lambda text: text.replace('"inputs"', '"x"', 1), 1),
    ],
)
def test_a_damaged_workspace_costs_nothing_but_itself(workspace, damage, triaged):
    index, uploads = workspace.folder / "workspace.json", workspace.upload_size()
    index.write_text(damaged := damage(index.read_text()))
    contents = workspace.read()
    assert (len(contents.listed), len(contents.triage)) == (0, triaged)
    (aside,) = workspace.folder.glob("workspace.damaged-*")
    assert (aside.read_text(), workspace.upload_size()) == (damaged, uploads)
    assert aside.name in workspace.read().notice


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
        ({"format_version": 99}, "newer phylocore: it has format version 99"),
        ({"format_version": 0}, "damaged"),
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
    request = Request(Inputs(source))
    workspace.change(lambda contents: contents.added(Study("a", request)))
    request.open(Runner(workspace.store)).scores()
    workspace.store.clear(everyones=True)
    assert Workspace(token).read().studies[0].request.open(Runner()).family.alignment.depth == 2
    assert not Workspace(new_token()).read().studies


def test_a_version_1_workspace_moves_whole_into_another(workspace):
    personal = Workspace(PERSONAL)
    personal.absorb(workspace)
    contents = personal.read()
    assert (len(contents.listed), len(contents.triage), workspace.folder.exists()) == (1, 1, False)
    assert_is_the_version_1_analysis(contents.listed[0].request)
