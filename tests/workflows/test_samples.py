"""Real families, end to end."""

import gzip

import numpy as np
import pytest

import phylocore
from phylocore.locations import app_root
from phylocore.workflows.samples import SAMPLES

RHOMBOID = app_root() / "sample_data" / "rhomboid"


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_has_a_tree_and_something_to_check_against(name):
    analysis = phylocore.sample(name)
    assert not analysis.family.warnings
    assert analysis.family.tree
    assert analysis.reference
    assert analysis.rate().r_squared > 0.95


def test_on_rhomboid_the_tree_gains_a_little_and_the_prediction_more():
    analysis = phylocore.sample("rhomboid")
    reweighted, tree, predicted = map(analysis.precision, ("reweighted", "tree", "prediction"))
    assert 0.55 < reweighted < tree - 0.02 < predicted - 0.1


def test_the_halves_of_a_real_protein_pair_up_and_interact(tmp_path):
    rows = (
        gzip.decompress((RHOMBOID / "alignment.fasta.gz").read_bytes())
        .decode()
        .split()[1::2][:1200]
    )
    order = [0, *1 + np.random.default_rng(0).permutation(len(rows) - 1)]
    (tmp_path / "a").write_text(
        "".join(f">a{k} OX={k}\n{row[:60]}\n" for k, row in enumerate(rows))
    )
    (tmp_path / "b").write_text("".join(f">b{k} OX={k}\n{rows[k][60:]}\n" for k in order))
    files = {"partner": tmp_path / "b", "structure": RHOMBOID / "2NRF.pdb.gz"}
    analysis = phylocore.load(tmp_path / "a", between_chains=True, null_runs=2, **files)
    assert analysis.get(analysis.recipe("reweighted").interaction).is_clear
    assert analysis.precision("reweighted", 10) >= 0.7
    assert set(analysis.contacts("reweighted").chain_j) == {"B"}
