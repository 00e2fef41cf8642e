"""Sequence files of any format, told apart by content."""

import re
from dataclasses import replace

from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.alignments.fasta import parse_fasta
from phylocore.formats.alignments.interleaved import parse_clustal, parse_phylip, parse_stockholm
from phylocore.formats.alignments.records import Records, first_word
from phylocore.formats.nexus import is_nexus, parse_nexus_matrix
from phylocore.formats.notes import Notes, counted, examples, shortened
from phylocore.formats.source import Source
from phylocore.formats.text import read_text

_FIRST_LINE = re.compile(r"^[ \t]*([^\s#;].*)", re.MULTILINE)
_PHYLIP_SIZE = re.compile(r"[0-9]{1,9}\s+[0-9]{1,9}(\s+[A-Za-z]+)*\s*")
_CLUSTAL_TITLE = re.compile(r"^CLUSTAL|\balignment\b")
_BARE_SEQUENCE = re.compile(r"[A-Za-z0-9.~?*-]+\s*")
_ANNOTATION = re.compile(r"((ss|sa|aa)_(pred|conf|dssp)|(\S*_)?[Cc]onsensus)(\s|$)")


def read_records(source: Source, notes: Notes) -> Records:
    """The sequences of a file, aligned or not."""
    records = _without_annotations(_parse(read_text(source), source.name, notes), notes)
    limits.ROWS.check(len(records.rows), source.name)
    if not records.rows:
        raise InputError(f"{source.name} holds no sequences. Check that it was saved in full.")
    for header, row in zip(records.headers, records.rows, strict=True):
        if not row.isascii():
            odd = next(letter for letter in row if not letter.isascii())
            raise InputError(
                f"{source.name}: sequence {shortened(header)} holds {odd!r}. Replace it with a "
                "plain letter, or with - for a gap."
            )
    return _without_stops(records)


def _parse(text: str, source_name: str, notes: Notes) -> Records:
    """The format is told by content alone."""
    first_line = found[1] if (found := _FIRST_LINE.search(text)) else ""
    if text[:1000].lstrip().startswith("# STOCKHOLM"):
        return parse_stockholm(text, source_name, notes)
    if is_nexus(text):
        return parse_nexus_matrix(text, source_name, notes)
    if first_line.startswith(">"):
        return parse_fasta(text, source_name)
    if found and _PHYLIP_SIZE.fullmatch(first_line):
        return parse_phylip(text[found.start() :], source_name, notes)
    if found and _CLUSTAL_TITLE.search(first_line) and "\n>" not in text:
        return parse_clustal(text[found.start() :])
    if found and _BARE_SEQUENCE.fullmatch(first_line) and ">" not in text:
        limits.ROWS.check(text.count("\n"), source_name)
        rows = text[found.start() :].split()
        return Records([f"seq{row + 1}" for row in range(len(rows))], rows)
    if first_line.startswith(("(", "[", "<")):
        raise InputError(
            f"{source_name} looks like a tree, not an alignment. Give it as the tree, and the "
            "aligned sequences as the alignment."
        )
    raise InputError(
        f"{source_name} is not an alignment in a known format: it starts with "
        f"“{shortened(first_line)}”. Give FASTA, A2M, A3M, Stockholm, Clustal, PHYLIP, NEXUS or "
        "one sequence a line, with nothing above it."
    )


def _without_annotations(records: Records, notes: Notes) -> Records:
    """HH-suite keeps secondary structure and a consensus as if they were sequences."""
    dropped = [first_word(header) for header in filter(_ANNOTATION.match, records.headers)]
    if not dropped:
        return records
    notes.add(f"Dropped {counted(len(dropped), 'annotation row')}: {examples(dropped, 5)}.")
    kept = [row for row, header in enumerate(records.headers) if not _ANNOTATION.match(header)]
    return replace(
        records,
        headers=[records.headers[row] for row in kept],
        rows=[records.rows[row] for row in kept],
    )


def _without_stops(records: Records) -> Records:
    """A closing * is dropped, unless it fills a column in which other rows have letters."""
    rows = [row.removesuffix("*") for row in records.rows]
    fills_column = len(set(map(len, records.rows))) == 1 < len(set(map(len, rows)))
    return records if fills_column or records.reference else replace(records, rows=rows)
