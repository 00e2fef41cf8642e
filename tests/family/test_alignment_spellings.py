"""Every way of saving one alignment gives the same rows, or a question."""

import bz2
import gzip
import tracemalloc

import numpy as np
import pytest
from Bio.Data.CodonTable import standard_dna_table

from phylocore.domain.errors import AmbiguityError, InputError, LimitError
from tests.texts import PROTEIN, fasta, noted, question_of, rows_of, zipped

ROWS = {"forêt": "MKTAYIAKQRQI", "b/2-12": "MKT-YLAKQRHI", "c": "MRTAYIAK--QV"}
DOTTED = {"forêt": "MKTAYIAKQRQI", "b/2-12": "...-.L....H.", "c": ".R......--.V"}
TREE = "(forêt:0.1,b/2-12:0.2,c:0.3);\n"


def lines(rows, prefix="", part=slice(None)):
    return "".join(f"{prefix}{name}  {row[part]}\n" for name, row in rows.items())


def msf(title, gap):
    names = "".join(f" Name: {name} oo  Len: 12  Check: 1  Weight: 1.0\n" for name in ROWS)
    rows = {name: row.replace("-", gap) for name, row in ROWS.items()}
    blocks = f"   1   7\n{lines(rows, part=slice(7))}\n{lines(rows, part=slice(7, None))}"
    return f"{title} x.msf  MSF: 12  Type: P  May 4, 2020  Check: 0  ..\n\n{names}\n//\n\n{blocks}"


SPELLINGS = {
    "PIR": "".join(f">P1;{name}\nsequence:{name}::::\n{row}\n*\n\n" for name, row in ROWS.items()),
    "MSF from EMBOSS": msf("!!AA_MULTIPLE_ALIGNMENT 1.0\n\n", "~"),
    "MSF from Clustal": msf("PileUp\n\n", "."),
    "MSF with dashes and no title": msf("", "-"),
    "MEGA, sequential": "#mega\nTITLE: old style\n" + lines(ROWS, "#").replace("  ", "\n"),
    "MEGA, interleaved": "#MEGA\n!Title a;\n!Format DataType=Protein\n Identical=* Indel=_;\n"
    + (
        lines(DOTTED, "#", slice(5))
        + "[ a ruler ]\n!Domain=x;\n"
        + lines(DOTTED, "#", slice(5, 12))
    )
    .replace(".", "*")
    .replace("-", "_")
    .replace("2_12", "2-12"),
    "dots in FASTA": fasta(DOTTED),
    "dots in PHYLIP": "3 12\n" + lines(DOTTED),
    "dots in Clustal": "CLUSTAL W\n\n" + lines(DOTTED),
    "dots under a consensus": fasta({"Consensus": ROWS["forêt"]} | DOTTED | {"forêt": "." * 12}),
    "dots as gaps": fasta({name: row.replace("-", ".") for name, row in ROWS.items()}),
    "a tree appended": fasta(ROWS) + "\n" + TREE,
    "UTF-16": fasta(ROWS).replace("\n", "\r\n").encode("utf-16"),
    "cp1252": fasta(ROWS).encode("cp1252"),
    "a zip from a Mac": zipped({"x/a.fa": fasta(ROWS), "__MACOSX/x/._a.fa": b"\0\5\26\7"}),
    "a zip of results": zipped(
        {
            "a.fa.gz": gzip.compress(fasta(ROWS).encode()),
            "t.nwk": TREE,
            "README": "Results\nof your job\n",
        }
    ),
    "a closing NUL": fasta(ROWS) + "\0",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_same_rows(load, spelling):
    alignment = load(SPELLINGS[spelling]).alignment
    assert dict(zip(alignment.names, rows_of(alignment), strict=True)) == ROWS


def test_an_appended_tree_can_be_given_as_the_tree(load):
    text = fasta(ROWS) + TREE
    assert load(text).tree is None
    assert sorted(load(text, tree=text).tree.length) == [0, 0.1, 0.2, 0.3]


def test_dots_that_could_be_either_are_asked_about(load):
    others = {f"s{k}": "." * 20 + "W" * 7 + "A" * 6 for k in range(9)}
    text = fasta({"first": PROTEIN, "odd": "M" + "." * 32} | others)
    assert question_of(load, text).option == "dots"
    assert rows_of(load(text, dots="identical").alignment)[1] == PROTEIN
    assert load(text, dots="gaps").alignment.depth == 1


@pytest.mark.parametrize(
    ("content", "entries"),
    [
        (f">101\n{PROTEIN}\n\0>102\n{PROTEIN[::-1]}\n\0", ["1", "2"]),
        (zipped({"a": f">a\n{PROTEIN}\n", "b": f">b\n{PROTEIN[::-1]}\n"}), ["a", "b"]),
    ],
    ids=["MMseqs2", "zip"],
)
def test_of_several_alignments_none_is_picked(load, content, entries):
    question = question_of(load, content)
    assert [value for value, _ in question.answers] == entries
    assert f"--entry {entries[1]}" in str(question)
    assert rows_of(load(content, entry=entries[1]).alignment) == [PROTEIN[::-1]]
    with pytest.raises(InputError, match="only the partner's"):
        load(content, partner=content, entry=entries[0])


def test_searches_for_one_query_are_one_alignment(load):
    parts = (fasta({"101": PROTEIN, name: "A" + PROTEIN[1:]}) + "\0" for name in ("uniref", "bfd"))
    assert {"uniref", "bfd"} < set(load("".join(parts)).alignment.names)


def test_codons_are_asked_about_and_translated(load):
    random, codons = np.random.default_rng(0), {"-": ["---"]}
    for codon, letter in standard_dna_table.forward_table.items():
        codons.setdefault(letter, []).append(codon)
    proteins = [PROTEIN * 2] * 9 + ["M--" + (PROTEIN * 2)[3:]]
    genes = ["".join(random.choice(codons[letter]) for letter in row) + "TAA" for row in proteins]
    text = fasta(dict(enumerate(genes)))
    assert question_of(load, text).option == "alphabet"
    assert rows_of(load(text, alphabet="protein").alignment) == proteins
    assert load(text, alphabet="dna").alignment.length == 201
    shifted = fasta({k: gene[1:] + "A" for k, gene in enumerate(genes)})
    assert load(shifted).alignment.alphabet.name == "dna"


def complex_a3m(paired):
    first, second = PROTEIN[:22], PROTEIN[22:]
    rows = {"101\t102": PROTEIN} | {f"pair{k}": PROTEIN for k in range(paired)}
    rows |= {f"a{k}": first + "-" * 11 for k in range(20)}
    return "#22,11\t1,1\n" + fasta(rows | {f"b{k}": "-" * 22 + second for k in range(5)})


def test_a_complex_keeps_both_chains_and_its_paired_rows(load):
    family = load(complex_a3m(paired=2))
    assert (family.alignment.depth, family.alignment.length) == (3, 33)
    family = load(complex_a3m(paired=2), min_row_coverage=0)
    assert (family.alignment.depth, family.alignment.length) == (28, 33)
    family = load(complex_a3m(paired=0))
    assert (family.alignment.depth, family.alignment.length) == (26, 33)
    assert "nothing can be learned of pairs between them" in family.warnings[0]


def test_an_oligomer_is_noted(load):
    assert noted(load(f"#33\t3\n>101\n{PROTEIN}\n"), "oligomer of 3 copies")
    assert not noted(load(f"#33\t1\n>101\n{PROTEIN}\n"), "oligomer")


@pytest.mark.parametrize(
    ("make", "limit"),
    [
        (lambda: gzip.compress(b">a\nMKTAYIAKQRQISFVK\n" * 100_000, 1) * 300, "2,000,000 rows"),
        (lambda: gzip.compress(b">a\n" + f"{PROTEIN}\n".encode() * 700_000, 1), "in one sequence"),
        (lambda: bz2.compress(b"A" * 1_000_000) * 1500, "times its compressed size"),
    ],
)
def test_a_small_file_that_expands_past_a_limit_is_never_held(load, make, limit):
    content = make()
    tracemalloc.start()
    with pytest.raises(LimitError, match=limit):
        load(content)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6


NAMED = {
    "MAFFT's numbers": (["a1", "b2", "c3"], ["1_a1", "2_b2", "3_c3"]),
    "MAFFT's turned rows": (["a", "_R_b", "c"], ["a", "b", "c"]),
    "both": (["a x", "b y", "c z"], ["1_a_x", "2__R_b_y", "3_c_z"]),
    "Jalview on the rows": (["a/1-12", "b/3-14", "c/1-12"], ["a", "b", "c"]),
    "Jalview on the leaves": (["a", "b", "c"], ["a/1-12", "b_3-14", "c_1_12"]),
    "PHYLIP on the leaves": (
        ["Q00001_kinase", "Q00002 kinase", "c"],
        ["Q00001_kin", "Q00002_kin", "c"],
    ),
    "PHYLIP on the rows": (
        ["Q00001_kin", "Q00002_kin", "c"],
        ["Q00001_kinase", "Q00002_kinase", "c"],
    ),
    "IQ-TREE": (["Ex sp 1 v", "Ex sp 10 v", "Ex alba v"], ["Ex_sp_1", "Ex_sp_10", "Ex_alba"]),
    "bare colons": (["x:1-9", "x:10-19(+)", "g::x:3"], ["x:1-9", "x:10-19(+)", "g::x:3"]),
}


@pytest.mark.parametrize("program", NAMED)
def test_every_leaf_finds_its_own_row(load, program):
    names, (a, b, c) = NAMED[program]
    tree = load(
        fasta(dict(zip(names, ROWS.values(), strict=True))), tree=f"({c}:3,{a}:1,{b}:2);"
    ).tree
    assert tree.length[tree.leaf_of_row].tolist() == [1, 2, 3]


@pytest.mark.parametrize(("row", "leaf"), [("seq10", "seq1"), ("p/1-12", "p/40-51")])
def test_a_name_that_is_merely_alike_is_no_match(load, row, leaf):
    rows = fasta(dict(zip(["a", "b", row], ROWS.values(), strict=True)))
    assert load(rows, tree=f"(a:1,b:1,{leaf}:1);").alignment.names == ("a", "b")


SPECIES = [f"Exemplum sp{k}" for k in range(6)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("genome{k}", "genome{k}"),
        ("P{k}/5-37", "P{k}/90-122"),
        ("WP_1{k}.1 subunit [2Fe-2S] A [{species}]", "WP_2{k}.1 MAG: B [{species}]"),
        ("A{k} OS={species} GN=a", "B{k} protein [{species}]"),
        ("A{k} [organism={species}] [gene=a]", "B{k} [organism={species}]"),
    ],
)
def test_partners_pair_by_what_their_headers_share(load, first, second):
    def file(header, order):
        rows = {header.format(k=k, species=SPECIES[k]): "ACDEFG"[k] + PROTEIN[1:] for k in order}
        return fasta(rows)

    rows = rows_of(load(file(first, range(6)), partner=file(second, [0, 5, 4, 3, 2, 1])).alignment)
    assert [row[0] + row[33] for row in rows] == ["AA", "CC", "DD", "EE", "FF", "GG"]


@pytest.mark.parametrize(
    "name", ["{g}{k}_ABC", "{g}X_{k:05d}", "{g}_RS{k:05d}", "{g}{k} MULTISPECIES: x [Bacillus]"]
)
def test_no_species_is_invented(load, name):
    first, second = (fasta({name.format(g=g, k=k): PROTEIN for k in range(12)}) for g in "AB")
    with pytest.raises(InputError, match="cannot be paired") as raised:
        load(first, partner=second)
    assert not isinstance(raised.value, AmbiguityError)


def test_rows_with_no_names_do_not_pair_by_their_order(load):
    with pytest.raises(InputError, match="cannot be paired"):
        load(f"{PROTEIN}\n" * 4, partner=f"{PROTEIN}\n" * 4)
