"""The real services. This runs only if PHYLOCORE_TEST_LIVE is set, since it uses the network."""

import os

import pytest

import phylocore
from phylocore.sources.accessions import accession
from phylocore.sources.downloads import fetch
from phylocore.workflows.aligning import with_homologues


@pytest.mark.skipif(not os.environ.get("PHYLOCORE_TEST_LIVE"), reason="needs PHYLOCORE_TEST_LIVE")
def test_each_service_gives_files_that_load(tmp_path):
    def fetched(*words):
        return fetch(list(map(accession, words)), tmp_path)

    def loaded(found):
        return phylocore.load(**{role: each.path for role, each in found.sources.items()}).family

    assert len(loaded(fetched("RF00162")).base_pairs) > 10
    assert loaded(fetched("PF00075", "P0A7Y4", "2RN2")).structure.mapped.sum() > 100
    # AlphaFold DB may withhold its alignment, so its model is tried with ColabFold's.
    searched = loaded(with_homologues(fetched("P0A7Y4"), None, tmp_path))
    assert searched.alignment.depth > 1000
    assert searched.structure.mapped.sum() > 100
