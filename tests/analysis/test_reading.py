from dataclasses import asdict

import numpy as np

from phylocore.analysis.reading import read_family, reading_step
from phylocore.analysis.runner import Runner
from phylocore.analysis.store import Store
from phylocore.family.inputs import Inputs, ReadOptions
from tests.texts import PROTEIN, fasta, pdb_chain


def titles(inputs, **options):
    step = reading_step(inputs, ReadOptions(**options))
    return [each.title for each in Runner(Store()).pending([step])]


def test_a_stored_family_is_the_one_that_was_read(source):
    inputs = Inputs(
        source(fasta({"own/11-43": PROTEIN, "b": PROTEIN[::-1]}), "a"),
        tree=source("(own/11-43:1,b:2);", "t"),
        structure=source(pdb_chain(PROTEIN, missing=[3]), "s"),
        mutants=source("mutant,score\nK12A,1\nK12C:T13A,\nW1A,2\n", "m"),
        weights=source("1\n0.5\n", "w"),
    )
    Runner(Store()).get(step := reading_step(inputs, ReadOptions()))
    np.testing.assert_equal(asdict(Runner(Store()).recall(step)), asdict(read_family(inputs)))


def test_a_changed_file_is_read_again_and_a_changed_filter_does_not_pair_again(source):
    rows = fasta({"a OX=1": "MKLE", "b OX=2": "MRLE"})
    inputs = Inputs(source(rows, "a"), partner=source(rows, "b"))
    Runner(Store()).get(reading_step(inputs, ReadOptions()))
    assert not titles(inputs)
    assert titles(inputs, max_column_gaps=0.1) == ["Reading the files"]
    source(rows.replace("R", "Q"), "b")
    assert titles(inputs) == ["Pairing the partners", "Reading the files"]
