import os

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's results or uploads, or another test's."""
    monkeypatch.setenv("PHYLOCORE_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("PHYLOCORE_DATA", str(tmp_path_factory.mktemp("data")))
