import pytest

from phylocore.io.family import load_family
from phylocore.io.inputs import Inputs, ReadOptions, Source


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
