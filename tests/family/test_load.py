import gemmi
import numpy as np
import pytest

from phylocore.domain.errors import InputError
from phylocore.family.matching.sequences import read_sequences
from phylocore.formats.csv_text import format_csv
from tests.texts import ODD_NAMES, PROTEIN, fasta, pdb_chain, rows_of

RELATIVE = PROTEIN.replace("K", "R").replace("S", "T")
FAMILY = fasta({"relative": RELATIVE, "own": PROTEIN})
STRIPPED = fasta({"own/11-43": PROTEIN[:15] + PROTEIN[17:]})


@pytest.mark.parametrize(
    ("header", "options", "numbers"),
    [
        ("a/25-30", {}, [25, 26, 29, 30]),
        ("a/30-25", {}, [30, 29, 26, 25]),
        ("a/25-30", {"first_residue": 3}, [3, 4, 7, 8]),
        ("a/25-80", {}, [1, 2, 5, 6]),
    ],
)
def test_residue_numbers_count_the_inserts(load, header, options, numbers):
    family = load(f">{header}\nMKggL-E\n>b\nMKLQE\n", **options)
    assert family.numbering.residue[family.numbering.has_residue].tolist() == numbers
    assert bool(family.warnings) == (header == "a/25-80")


@pytest.mark.parametrize(
    "guide",
    [
        {"structure": pdb_chain(PROTEIN, first=11)},
        {"query_sequence": fasta({"own/11-43": PROTEIN})},
        {"mutants": "\n".join(f"{old}{at}A" for at, old in enumerate(PROTEIN, 11))},
    ],
)
def test_a_stripped_query_is_numbered_by_another_file(load, guide):
    assert load(STRIPPED, **guide).numbering.residue.tolist() == [*range(11, 26), *range(28, 44)]


def test_the_query_is_named_exactly(load):
    rows = fasta({"seq10": "MKLE", "seq1": "MRLE"})
    assert load(rows, query="seq1").numbering.letter == "MRLE"
    with pytest.raises(InputError, match="nearest names are seq1"):
        load(rows, query="sq1")


def test_a_protein_that_the_alignment_lacks_is_aligned_in(load):
    family = load(fasta({"relative": RELATIVE}), query_sequence=fasta({"new": "GGG" + PROTEIN}))
    assert (family.query_name, family.numbering.letter) == ("new", PROTEIN)
    assert family.numbering.residue[0] == 4


def test_gap_filters_report_what_they_drop(load):
    rows = {"q": "M-KLEFW", "a": "M-KLE--", "b": "MAKLE--", "c": "M-KLE--", "empty": "-------"}
    family = load(fasta(rows))
    assert family.numbering.column.tolist() == [1, 3, 4, 5]
    assert (family.input_depth, family.alignment.depth) == (5, 4)
    assert "33% of the query's residues" in family.warnings[0]


@pytest.mark.parametrize("as_cif", [False, True])
def test_a_tagged_chain_with_a_missing_loop_is_mapped_by_sequence(load, as_cif):
    text = pdb_chain("WWPPGGDDNNCC", "A", y=50)
    text += pdb_chain("HHHHHH" + PROTEIN, "B", first=95, missing=range(16, 20))
    if as_cif:
        text = gemmi.read_pdb_string(text).make_mmcif_document().as_string()
    family = load(FAMILY, structure=text)
    structure = family.structure
    assert (family.query_name, structure.chain[0], structure.residue[0]) == ("own", "B", "101")
    assert np.flatnonzero(~structure.mapped).tolist() == [10, 11, 12, 13]
    assert structure.heavy.within[0, 20] == pytest.approx(76)
    assert np.isnan(structure.heavy.between_copies).all()


def test_copies_of_the_chain_are_measured_apart(load):
    structure = load(FAMILY, structure=pdb_chain(PROTEIN) + pdb_chain(PROTEIN, "B", y=5)).structure
    assert structure.beta.between_copies[0, 1] == pytest.approx(np.hypot(3.8, 5))


def test_an_rna_structure_with_no_chain_name_is_mapped(load):
    rna = "GGCUUAUCAAGAGAGG"
    structure = load(fasta({"a": rna}), structure=pdb_chain(rna, " ", nucleic=True)).structure
    assert structure.mapped.all()


@pytest.mark.parametrize(
    ("text", "message"), [(pdb_chain("WWPPGGDDNNCCAAVV"), "% identity"), ("junk", "PDB or mmCIF")]
)
def test_a_wrong_structure_is_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(FAMILY, structure=text)


def test_a_complex_maps_the_copies_that_touch(load):
    first, second = PROTEIN[:17], PROTEIN[17:]
    text = pdb_chain(first) + pdb_chain(second, "B", y=90) + pdb_chain(second, "C", y=6)
    structure = load("#17,16\t1,1\n" + fasta({"101": PROTEIN}), structure=text).structure
    assert structure.chain == ("A",) * 17 + ("C",) * 16
    assert structure.heavy.within[0, 17] == pytest.approx(6)


def test_weights_survive_a_round_trip_in_any_order(load):
    rows, weights = fasta(dict.fromkeys(ODD_NAMES, "MKLE")), np.arange(1, 7) / 8
    table = format_csv({"name": ODD_NAMES[::-1], "weight": weights[::-1]})
    assert np.array_equal(load(rows, weights=table).weights, weights)
    with pytest.raises(InputError, match="1 sequence: extra"):
        load(rows + ">extra\nMKLE\n", weights=table)
    with pytest.raises(InputError, match="holds no numbers"):
        load(rows, weights="name,weight\n")


@pytest.mark.parametrize("row", [RELATIVE, "-" + RELATIVE, "GGG" + RELATIVE + "PP"])
def test_uploaded_sequences_land_in_the_kept_columns(load, source, row):
    family = load(fasta({"own": "-" + PROTEIN}))
    assert rows_of(read_sequences(source(fasta({"new": row})), family)[0]) == [RELATIVE]


def test_one_rows_insertion_does_not_set_neighbours_apart(load):
    rows = {"own": "MK-------LE", "b": "MR-------LE", "c": "MKGGGGGGGLD"}
    numbering = load(fasta(rows)).numbering
    assert numbering.column.tolist() == [1, 2, 10, 11]
    assert numbering.separation()[0].tolist() == [0, 1, 2, 3]
    assert not numbering.distant_pairs(6).any()


@pytest.mark.parametrize("text", ["27-30", "30-27", " 27 – 30", "27:30"])
def test_a_range_keeps_its_numbers_and_judges_coverage_within_itself(load, text):
    rows = {
        "q/25-34": "MKLE-FWACDH",
        "short": "--LEQF-----",
        "elsewhere": "MR-----ACDH",
        "b": "MRLDQFWACDH",
    }
    family = load(fasta(rows), residues=text, mutants="L27A\nM25A\n")
    assert family.numbering.labels() == ["L27", "E28", "col 5", "F29", "W30"]
    assert (family.alignment.names, family.warnings) == (("q/25-34", "short", "b"), ())
    assert [bool(mutant.problem) for mutant in family.mutants.mutants] == [False, True]
    assert family.coverage.residue.tolist() == list(range(25, 35))
    assert family.coverage.share[[0, 2]].tolist() == [0.75, 0.75]


def test_in_a_complex_the_range_is_of_the_first_chain(load):
    family = load("#3,2\t1,1\n>101\nMKLEF\n", residues="2-9")
    assert family.numbering.labels() == ["A:K2", "A:L3", "B:E1", "B:F2"]


@pytest.mark.parametrize(
    ("text", "message"), [("50-60", "numbered from 1 to 33"), ("94", "as in 94-312")]
)
def test_a_range_that_cannot_be_used_says_why(load, text, message):
    with pytest.raises(InputError, match=message):
        load(FAMILY, residues=text)


def test_a_query_that_covers_too_little_is_kept_while_other_such_rows_go(load):
    rows = {"q": "MK------", "short": "MR------", **{f"r{n}": f"MKLEFW{n}A" for n in "ACDE"}}
    family = load(fasta(rows), query="q")
    assert family.alignment.names == ("q", "rA", "rC", "rD", "rE")
