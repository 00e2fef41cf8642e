"""The manual's examples run, and its links lead somewhere."""

import gzip
import re
import shlex
import shutil

import pytest
from click.testing import CliRunner

from phylocore.cli import phylocore
from tests.stock import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def commands(page):
    """Those that need no server."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    ours = [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("phylocore ")]
    return [
        words for words in ours if not {"app", "fetch", "--colabfold", "--scheduler"} & {*words}
    ]


@pytest.fixture
def a_users_folder(tmp_path, monkeypatch):
    """The files that the examples name, cut from a sample."""
    sample = ROOT / "sample_data" / "rhomboid"
    words = gzip.decompress((sample / "alignment.fasta.gz").read_bytes()).decode().split()[:400]
    (tmp_path / "family.fasta").write_text(
        "".join(f"{word if word[0] == '>' else word[:30]}\n" for word in words)
    )
    unaligned = (tmp_path / "family.fasta").read_text().replace("-", "")
    for name in ("sequences.fasta", "proteins.fasta"):
        (tmp_path / name).write_text(unaligned)
    (tmp_path / "protein.fasta").write_text("\n".join(unaligned.split()[:2]))
    (tmp_path / "scan.csv").write_text("mutant,score\nP1A,1\nT2A,0.9\nE3A,0.1\n")
    shutil.copy(sample / "tree.nwk.gz", tmp_path / "family.nwk")
    shutil.copy(sample / "2NRF.pdb.gz", tmp_path / "structure.pdb")
    (tmp_path / "families").mkdir()
    shutil.copy(tmp_path / "family.fasta", tmp_path / "families")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if commands(page) or blocks(page, "python")],
    ids=lambda page: page.name,
)
@pytest.mark.usefixtures("a_users_folder")
def test_the_examples_run(page):
    for words in commands(page):
        result = CliRunner().invoke(phylocore, words, catch_exceptions=False)
        assert result.exit_code == 0, result.output
    names = {}
    for code in blocks(page, "python"):
        exec(code, names)


def test_links_lead_to_files_and_the_readme_lists_every_page():
    linked = set()
    for page in PAGES:
        for target in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), (page.name, target)
            linked |= {(page.parent / target).resolve()} if page == PAGES[0] else set()
    assert linked >= set(PAGES[1:])
