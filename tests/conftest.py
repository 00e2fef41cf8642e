import os
import shlex
import sys
import time
import types

import pytest

from phylocore.analysis.reading import read_family
from phylocore.cli import main
from phylocore.domain.choices import declared
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source
from phylocore.sources import colabfold, web
from tests.services import Services
from tests.stock import protein_family, write_fasta


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's results or uploads, or another test's."""
    monkeypatch.setenv("PHYLOCORE_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("PHYLOCORE_DATA", str(tmp_path_factory.mktemp("data")))


@pytest.fixture
def source(tmp_path):
    def write(content, name="upload"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return Source.of(tmp_path / name)

    return write


@pytest.fixture
def load(source):
    """Loads a family from file contents and options, both given by name."""

    def run(alignment, **given):
        files = {key: given.pop(key) for key in declared(Inputs) if key in given}
        sources = {key: source(content, key) for key, content in files.items()}
        return read_family(Inputs(source(alignment, "alignment"), **sources), ReadOptions(**given))

    return run


@pytest.fixture
def command(monkeypatch, capsys, tmp_path):
    """Runs `phylocore` in a folder that holds family.fasta; gives its status, output and errors."""
    monkeypatch.chdir(tmp_path)
    write_fasta(tmp_path / "family.fasta", protein_family())

    def run(line):
        words = shlex.split(line.replace(os.sep, "/"))  # shlex would eat the backslashes of Windows
        monkeypatch.setattr(sys, "argv", ["phylocore", *words])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return run


@pytest.fixture
def pauses(monkeypatch):
    """The seconds that downloads would have waited. They do not wait."""
    clock = types.SimpleNamespace(sleep=(waited := []).append, monotonic=time.monotonic)
    for module in (web, colabfold):
        monkeypatch.setattr(module, "time", clock)
    return waited


@pytest.fixture
def services(monkeypatch, pauses):
    """Every download goes to a loopback server."""
    with Services() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running
