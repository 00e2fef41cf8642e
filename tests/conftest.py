import pytest

from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.family.load import load_family
from phylocore.formats.source import Source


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
        files = {key: given.pop(key) for key in Inputs.__annotations__ if key in given}
        sources = {key: source(content, key) for key, content in files.items()}
        return load_family(Inputs(source(alignment, "alignment"), **sources), ReadOptions(**given))

    return run
