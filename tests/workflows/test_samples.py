"""Real families, end to end."""

import gzip
from functools import partial

import numpy as np
import pytest

import phylocore
from phylocore.family.matching.sequences import read_sequences
from phylocore.locations import app_root
from phylocore.report.exports import EXPORTS
from phylocore.workflows.output_folder import content
from phylocore.workflows.samples import SAMPLES
from tests.texts import fasta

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


def test_the_worked_example_has_glpgs_own_numbers():
    family = phylocore.sample("rhomboid").family
    assert {"S201", "H254"} < set(family.numbering.labels())  # the catalytic pair
    assert list(map(str, family.numbering.residue)) == list(family.structure.residue)


def test_a_sequence_of_the_right_length_by_chance_is_aligned_and_others_are_not(source):
    family = phylocore.sample("rhomboid").family
    decode, query = family.alignment.alphabet.decode, family.numbering.letter
    members = [row for row in map(decode, family.alignment.codes) if "-" not in row]
    rows = {
        "shifted": "MKT" + query[:-3],
        "short of one": query[:100] + query[101:] + "A",
        "worst ends": "WWW" + query[3:-3] + "WWW",
        "shuffled": "".join(np.random.default_rng(0).permutation(list(query))),
        **{f"member{k}": row for k, row in enumerate(members)},
        **{f"mutant{k}": row[:50] + "W" + row[51:] for k, row in enumerate(members[:100])},
    }
    read, is_moved = read_sequences(source(fasta(rows)), family)
    assert len(members) > 100
    assert np.flatnonzero(is_moved).tolist() == [0, 1]
    assert decode(read.codes[0]) == query[:-3] + "---"
    assert list(map(decode, read.codes[2:])) == list(rows.values())[2:]


@pytest.mark.parametrize("atoms", ["heavy", "beta"])
def test_viewer_scripts_show_the_hits_that_precision_counts(atoms):
    analysis = phylocore.sample("rhomboid").with_settings(contact_atoms=atoms, inference="gaussian")
    check = analysis.check("reweighted")
    for export in ("pymol", "chimerax"):
        script = content(partial(EXPORTS[export].write, analysis, "reweighted")).decode()
        drawn = [line for line in script.splitlines() if line.startswith(("distance", "pbond"))]
        counts = [sum(f"pairs_{kind}" in line for line in drawn) for kind in ("contact", "apart")]
        assert counts == [check.hits, check.judged - check.hits]
