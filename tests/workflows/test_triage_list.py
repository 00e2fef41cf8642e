import io

import pytest

from phylocore.workflows.triage_list import emptied, with_uploads
from phylocore.workspace.workspace import Workspace, new_token


@pytest.fixture
def workspace():
    return Workspace(new_token())


def upload(workspace, files):
    """The content of each triaged family's files, and the remarks."""
    sources = [workspace.keep(name, io.BytesIO(text.encode())) for name, text in files.items()]
    remarks = []
    contents = workspace.change(lambda now: with_uploads(now, sources, remarks))
    families = {
        study.title: "".join(source.path.read_text() for source in study.request.sources.values())
        for study in contents.triage
    }
    return families, " ".join(remarks)


@pytest.mark.parametrize(
    ("later", "families", "remark"),
    [
        ({"k.fasta": "A"}, {"k": "AT"}, ""),
        ({"k.pdb.gz": "S"}, {"k": "ATS"}, ""),
        ({"k.a3m": "A", "k.cif": "S"}, {"k": "ATS"}, ""),
        ({"k.fasta": "B"}, {"k": "AT", "k (2)": "B"}, "listed as k (2)"),
        ({"k.fasta": "A", "k.nwk": "U"}, {"k": "AT", "k (2)": "AU"}, "listed as k (2)"),
        ({"k.nwk": "U"}, {"k": "AT"}, "k already has a file of this kind"),
        ({"x.pdb": "S"}, {"k": "AT"}, "no family in the list is called x"),
        ({"notes.txt": "N"}, {"k": "AT"}, "Skipped"),
    ],
)
def test_later_files_add_to_the_list_and_replace_nothing(workspace, later, families, remark):
    upload(workspace, {"k.fasta": "A", "k.nwk": "T"})
    found, said = upload(workspace, later)
    assert (found, bool(said)) == (families, bool(remark))
    assert remark in said


def test_a_structure_that_could_be_either_familys_is_not_guessed(workspace):
    for text in "AB":
        upload(workspace, {"k.fasta": text})
    assert "k and k (2) could each be meant" in upload(workspace, {"k.pdb": "S"})[1]
    assert upload(workspace, {"k (2).pdb": "S"}) == ({"k": "A", "k (2)": "BS"}, "")


def test_emptying_the_list_keeps_what_was_opened(workspace):
    upload(workspace, {"a.fasta": "A", "b.fasta": "B"})
    contents = workspace.read()
    left = emptied(contents.opened(contents.triage[1].id))
    assert ([study.title for study in left.studies], left.triage) == (["b"], [])
