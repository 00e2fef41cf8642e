import gzip

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from phylocore.domain.errors import InputError, LimitError
from phylocore.formats import limits
from phylocore.formats.alignments.fasta import format_fasta
from tests.texts import fasta, noted, rows_of

CLEAN = ">a\nMKLE-F\n>b\nMRLEQF\n"
STOCKHOLM = "# STOCKHOLM 1.0\n"
NEXUS = "#NEXUS\nbegin data; dimensions ntax=2 nchar=6; format {}; matrix\n{}\n;\nend;"
SPELLINGS = {
    "wrapped": ">a é\nMKL\nE-F\n\n>b\nMRL\nEQF",
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "stops": CLEAN.replace("F", "F*"),
    "gzip": gzip.compress(CLEAN.encode()),
    "lower case": CLEAN.lower(),
    "dots": CLEAN.replace("-", "."),
    "tildes": CLEAN.replace("-", "~"),
    "a2m": ">a\nMK..LE-F\n>b\nMRggLEQF\n",
    "a2m with dashes": ">a\nMK--LE-F\n>b\nMRggLEQF\n",
    "a3m": "#6\t1\n>ss_pred\nCCHHHC\n>ss_conf\n987654\n>a_consensus\nxKLExF\n"
    ">a\nMKLE-F\n>b\nMRggLEQF\n\0",
    "pfam seed": STOCKHOLM + "a MKL\nb MRL\n\na E.F\nb EQF\n#=GC SS_cons <....>\n//\n",
    "pfam full": STOCKHOLM + "a MK.LE-F\nb MRgLEQF\n//\n",
    "jackhmmer": STOCKHOLM + "a MK-LE-F\nb MRGLEQF\n#=GC RF xx.xxxx\n//\n",
    "clustal": "CLUSTAL W\n\na MKL 3\nb MRL 3\n  *:*\n\na E-F\nb EQF\n",
    "strict phylip": "2 6\nsequence_aMKLE-F\nsequence bMRLEQF\n",
    "interleaved phylip": "2 6\na MKL\nb MRL\n\nE-F\nEQF\n",
    "phylip with a tree": "2 6\na MKL\nE-F\nb MRL\nEQF\n\n1\n(a,b);\n",
    "nexus": NEXUS.format("matchchar=.", "'a' MKL [x [y]]\nE-F\nb .R..Q."),
    "interleaved nexus": NEXUS.format("interleave", "a MKL\nb MRL\na E-F\nb EQF"),
    "bare": "MKLE-F\nMRLEQF\n",
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_alignment(load, spelling):
    family = load(SPELLINGS[spelling])
    assert rows_of(family.alignment) == ["MKLE-F", "MRLEQF"]
    assert (family.alignment.alphabet.size, family.input_length) == (21, 6)
    assert family.base_pairs is None


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("(a:1,b:1);", "looks like a tree"),
        (bytes(range(256)) + bytes(9), "is not text"),
        (gzip.compress(CLEAN.encode())[:-9], "cannot be read"),
        (CLEAN + ">c\nMK\n", "c has 2"),
        (">a\nMKL\n>b\nMK\n>c\nM\n", "look unaligned"),
        (">a\nMK1E\n", "'1' in column 3"),
        (">a\n----\n>b\nMKLE\n", "only gaps"),
        ("#3,4\t1,1\n" + CLEAN, r"chains of 3 \+ 4"),
    ],
)
def test_bad_files_name_their_cause(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_a_file_that_expands_past_the_limit_is_refused(load, monkeypatch):
    monkeypatch.setattr(limits, "BYTES", limits.Limit(10_000, "bytes", ""))
    with pytest.raises(LimitError, match="10,000 bytes"):
        load(gzip.compress(b">a\n" + b"A" * 1_000_000))


def test_odd_letters_are_counted_gaps_and_t_is_u(load):
    family = load(">a\nMKLEQF\n>b\nMXLBQF\n")
    assert rows_of(family.alignment)[1] == "M-L-QF"
    assert noted(family, "B (1), X (1)")
    rna, dna = load(">a\nACGU\n>b\nANGU\n"), load(">a\nacgt\n>b\nangt\n")
    assert (rna.alignment.alphabet.name, dna.alignment.alphabet.name) == ("rna", "dna")
    assert np.array_equal(rna.alignment.codes, dna.alignment.codes)


def test_a_custom_alphabet_has_exactly_its_letters(load):
    family = load(">a\nABCD\n>b\nDCaBA\n", alphabet="ABCD")
    assert family.alignment.codes.tolist() == [[0, 1, 2, 3], [3, 2, 1, 0]]
    assert family.numbering.labels() == ["A1", "B2", "C3", "D4"]


def test_repeated_names_are_kept_apart(load):
    family = load(STOCKHOLM + "a MKLE\nb MRLE\nb MQLE\n//\n" + STOCKHOLM + "c ML\n//\n")
    assert family.alignment.names == ("a", "b_copy1", "b_copy2")
    assert noted(family, "2 alignments")


def test_a_colabfold_complex_has_two_chains(load):
    family = load("#3,2\t1,1\n>101\t102\nMKLEF\n>101\t102\nMKLEF\n", query="101")
    assert family.numbering.labels() == ["A:M1", "A:K2", "A:L3", "B:E1", "B:F2"]


def test_rna_base_pairs_are_in_kept_columns(load):
    family = load(STOCKHOLM + "a GGaAACC\nb GG.AACC\n#=GC SS_cons <A..a.>\n//\n")
    assert family.base_pairs.tolist() == [[0, 5], [1, 3]]


@settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.text("ACDEFLW", min_size=9, max_size=9), min_size=1), st.integers(1, 9))
def test_wrapping_and_row_order_change_nothing(load, rows, width):
    named = {f"s{at}": row for at, row in enumerate(rows)}
    wrapped = {name: f"{row[:width]}\n{row[width:]}" for name, row in reversed(named.items())}
    assert format_fasta(load(fasta(named), alphabet="protein").alignment) == fasta(named)
    assert rows_of(load(fasta(wrapped), alphabet="protein").alignment) == rows[::-1]
