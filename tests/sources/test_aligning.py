"""On real rhomboids, from which the gaps have been taken."""

import gzip
from pathlib import Path

import numpy as np
import pytest
from pyhmmer import easel, hmmer

import phylocore
from phylocore.compute.work import Work
from phylocore.formats.source import Source
from phylocore.sources import jackhmmer
from phylocore.sources.sequences import looks_like_sequences, parse_sequences
from tests.stock import ROOT
from tests.texts import fasta, noted, rows_of


def sample_rows(name, count):
    text = gzip.decompress((ROOT / "sample_data" / name / "alignment.fasta.gz").read_bytes())
    entries = text.decode().split(">")[1:]
    return ["".join(entry.split("\n")[1:]) for entry in entries[:: len(entries) // count][:count]]


CURATED = sample_rows("rhomboid", 150)
FAMILY = {f"r{at} OS=Genus sp{at}": row.replace("-", "") for at, row in enumerate(CURATED)}
STRANGERS = {f"d{at}": row.replace("-", "") for at, row in enumerate(sample_rows("dhfr", 150))}
QUERY = CURATED[0].replace("-", "")


def entries(path):
    lines = Path(path).read_text().splitlines()
    return {header[1:]: row for header, row in zip(lines[::2], lines[1::2], strict=True)}


def test_run_refuses_unaligned_sequences_and_align_recovers_the_columns(command):
    Path("raw.fasta").write_text(fasta(FAMILY))
    status, _, errors = command("run raw.fasta --out results")
    assert status == 2
    assert "phylocore align" in errors
    assert command("align raw.fasta --out new.fasta")[0] == 0
    assert [(name, row.replace("-", "")) for name, row in entries("new.fasta").items()] == [
        *FAMILY.items()
    ]

    assert command("align raw.fasta --out new.a3m")[0] == 0
    ours = np.array(
        [
            list(row)
            for row in rows_of(
                phylocore.load("new.a3m", min_row_coverage=0, max_column_gaps=1).family.alignment
            )
        ]
    )
    curated = np.array([list(row) for row in CURATED])
    assert (ours == curated[:, curated[0] != "-"]).mean() > 0.7

    on_reading = phylocore.load("raw.fasta", align=True).family
    assert rows_of(on_reading.alignment) == rows_of(phylocore.load("new.fasta").family.alignment)
    assert noted(on_reading, "aligned with FAMSA")
    assert not noted(phylocore.load("new.fasta", align=True).family, "FAMSA")


@pytest.mark.parametrize(
    "rows", [["MKUOLJEBZX", "MKUOLEBZX", "MKUOLEBZX"], ["ACGUUAGC", "ACGUAGC"]]
)
def test_rare_letters_and_copies_are_kept(command, rows):
    Path("raw").write_text("".join(f">same\n{row.lower()}\n" for row in rows))
    assert command("align raw --out new")[0] == 0
    aligned = Path("new").read_text().split()[1::2]
    assert [row.replace("-", "") for row in aligned] == rows
    assert set(map(len, aligned)) == {len(rows[0])}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (">a\nMKLE\n>b\n", "", "b is empty"),
        (">a\nMKLE\n>b\nMK%E\n", "", "'%'"),
        (">a\nMKLE\n>b\nMKL\n", "--out raw", "an input"),
        (">a\nMKLE\n>b\nMKL\n", "--database family.fasta", "starts from one"),
        (">a\n" + "ACGT" * 9, "--database family.fasta", "looks like DNA"),
        (QUERY, "--database missing", "was not found"),
        (QUERY, "--database raw", "not a FASTA file"),
        (QUERY, "--database family.fasta", "no homologue"),
    ],
)
def test_bad_input_gets_a_message_and_loses_nothing(command, text, options, message):
    Path("raw").write_text(text)
    status, _, errors = command(f"align raw --out new {options}")
    assert status == 2
    assert message in errors
    assert Path("raw").read_text() == text
    assert not Path("new").exists()


def test_one_wrapped_sequence_is_not_taken_for_several():
    wrapped = "\n".join(QUERY[at : at + 60] for at in range(0, len(QUERY), 60))
    blocks = " ".join(QUERY[at : at + 10] for at in range(0, 60, 10))
    assert parse_sequences(wrapped, "").rows == [QUERY]
    assert parse_sequences(f"  1 {blocks}\n 61 {QUERY[60:65]}", "").rows == [QUERY[:65]]
    assert len(parse_sequences(f"{QUERY[:41]}\n{QUERY[:37]}", "").rows) == 2
    assert not any(
        map(looks_like_sequences, ["A0A024R1R8 A0A024R1R9", "human hemoglobin alpha chain"])
    )


def test_the_streamed_search_finds_what_jackhmmer_finds(tmp_path, monkeypatch):
    database = STRANGERS | {name.split()[0]: row for name, row in FAMILY.items()}
    (tmp_path / "db").write_text(fasta(database))
    amino = easel.Alphabet.amino()
    query, *targets = (
        easel.TextSequence(name=name, sequence=row).digitize(amino)
        for name, row in {"query": QUERY, **database}.items()
    )
    theirs = {
        hit.name for hit in next(iter(hmmer.jackhmmer([query], targets, cpus=1))).hits.included
    }
    whole = jackhmmer.search_database("query", QUERY, Source.of(tmp_path / "db"))
    ours = {header.split("/")[0] for header, _ in whole[1:]}
    assert len(theirs) > 140
    assert len(ours ^ theirs) <= 2
    assert not ours & STRANGERS.keys()
    monkeypatch.setattr(jackhmmer, "_PIECE", 1000)
    assert jackhmmer.search_database("query", QUERY, Source.of(tmp_path / "db"), Work(2)) == whole


def test_a_search_gives_each_domain_its_range_from_a_database_as_windows_saves_it(command):
    double = {"two/101-500 OS=Some species": f"{QUERY}{STRANGERS['d0']}{QUERY}*".lower()}
    text = fasta(STRANGERS | dict(list(FAMILY.items())[:20]) | double).replace("\n", "\r\n")
    Path("db.gz").write_bytes(gzip.compress(text.encode("utf-8-sig")))
    Path("one").write_text(fasta({"mine": QUERY}))
    assert command("align one --database db.gz --out new.fasta")[0] == 0
    found = entries("new.fasta")
    assert next(iter(found.items())) == ("mine", QUERY)
    assert set(map(len, found.values())) == {len(QUERY)}
    second = 101 + len(QUERY) + len(STRANGERS["d0"])
    for start in (101, second):
        assert found[f"two/{start}-{start + len(QUERY) - 1} OS=Some species"] == QUERY
