"""Reading sequence files. The content decides the format, not the file name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.alignments.biopython import MSF_TITLE, parse_msf, parse_pir
from phylocore.formats.alignments.fasta import parse_bare, parse_fasta
from phylocore.formats.alignments.interleaved import parse_clustal, parse_phylip, parse_stockholm
from phylocore.formats.alignments.mega import parse_mega
from phylocore.formats.alignments.records import Records
from phylocore.formats.archives import read_members
from phylocore.formats.nexus import parse_nexus_matrix
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source
from phylocore.formats.text import LINE_ENDS, decode

_FIRST_LINE = re.compile(r"^[ \t]*([^\s#;].*)", re.MULTILINE)
_COMMENTS = r"(?:\s*+[#;].*+)*+\s*+"


@dataclass(frozen=True)
class Format:
    """A sequence format: the regular expression that such a text starts with, and its parser.

    `parse` takes the text, the file's name for messages, and the notes to add to.
    """

    start: str
    parse: Callable[[str, str, Notes], Records]


# The first format that matches is taken, so those with the loosest patterns come last.
FORMATS = {
    "Stockholm": Format(r"\s*# ?STOCKHOLM", parse_stockholm),
    "NEXUS": Format(r"(?i)\s*#NEXUS", parse_nexus_matrix),
    "MEGA": Format(r"(?i)\s*#MEGA\b", parse_mega),
    "PIR": Format(rf"{_COMMENTS}(?:C;.*+\s*+)*+>(?:P1|F1|D[1LC]|R[LC]|N[13]|XX);", parse_pir),
    "FASTA, A2M, A3M": Format(rf"{_COMMENTS}>", parse_fasta),
    "MSF": Format(rf"(?m)(?:.*+\n){{0,40}}?{MSF_TITLE.pattern}", parse_msf),
    "PHYLIP": Format(rf"{_COMMENTS}[0-9]{{1,9}}[ \t]+[0-9]{{1,9}}[ \tA-Za-z]*\n", parse_phylip),
    "Clustal": Format(rf"{_COMMENTS}(?:CLUSTAL|.*\balignment\b)(?![\s\S]*\n>)", parse_clustal),
    "one sequence a line": Format(
        rf"{_COMMENTS}[A-Za-z0-9.~?*-]++[ \t]*+(?:\n[^>]*+)?\Z", parse_bare
    ),
}


def read_texts(source: Source) -> dict[str, str]:
    """The text of each alignment in a file, keyed by a label that tells them apart.

    A zip archive may hold several alignments among other files, and MMseqs2 writes several to one
    file, each ended by a NUL. The label is the archive member's name, the alignment's number in it,
    or both. It is empty if there is only one alignment.
    """
    members = read_members(source, LINE_ENDS | {b">": limits.ROWS})
    if len(members) > 1:
        members = {name: content for name, content in members.items() if _is_alignment(content)}
    if not members:
        raise InputError(f"{source.name} holds no alignment. Check what is in the archive.")
    texts = {}
    for name, content in members.items():
        parts = _by_query(decode(content, source.name))
        for number, part in enumerate(parts, 1):
            label = [name] * (len(members) > 1) + [str(number)] * (len(parts) > 1)
            texts[":".join(label)] = part
    return texts


def _is_alignment(content: bytes) -> bool:
    """Whether a member of an archive holds sequences.

    A README can match one of the loosest formats, so a text with no `>` must also have several rows
    of equal length.
    """
    try:
        text = decode(content, "")
        rows = parse_records(text.partition("\0")[0], "", Notes()).rows
    except InputError:
        return False
    return ">" in text or len(set(map(len, rows))) == 1 < len(rows)


def _by_query(text: str) -> list[str]:
    """The NUL-separated alignments of a text, joined where they have the same first sequence.

    Such parts come from searching several databases with one query.
    """
    parts: dict[str, list[str]] = {}
    for part in filter(str.strip, text.split("\0")):
        query = re.search(r"^>.*\n([^>]*)", part, re.MULTILINE)
        parts.setdefault("".join(query[1].split()) if query else "", []).append(part)
    return ["\n".join(same) for same in parts.values()] or [""]


def _format_of(text: str) -> Format | None:
    return next((each for each in FORMATS.values() if re.match(each.start, text)), None)


def read_records(source: Source, notes: Notes) -> Records:
    """The sequences of a file, aligned or not. Raises `InputError` if it holds several sets."""
    return parse_records(only_text(source), source.name, notes)


def only_text(source: Source) -> str:
    """The text of the file's one alignment. Raises `InputError` if it holds several."""
    text, *others = read_texts(source).values()
    if others:
        raise InputError(f"{source.name} holds several alignments. Give a file with only one.")
    return text


def parse_records(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of a text in any of the `FORMATS`, without the `*` that may end each.

    Raises `InputError` for an unknown format, no sequences, or a letter that is not ASCII.
    """
    if not (known := _format_of(text)):
        raise _unknown_format(text, source_name)
    records = known.parse(text, source_name, notes)
    limits.ROWS.check(len(records.rows), source_name)
    if not records.rows:
        raise InputError(f"{source_name} holds no sequences. Check that it was saved in full.")
    for header, row in zip(records.headers, records.rows, strict=True):
        if not row.isascii():
            odd = next(letter for letter in row if not letter.isascii())
            raise InputError(
                f"{source_name}: sequence {shortened(header)} holds {odd!r}. Replace it with a "
                "plain letter, or with - for a gap."
            )
    return _without_stops(records)


def _unknown_format(text: str, source_name: str) -> InputError:
    first_line = found[1] if (found := _FIRST_LINE.search(text)) else ""
    if first_line.startswith(("(", "[", "<")):
        return InputError(
            f"{source_name} looks like a tree, not an alignment. Give it as the tree, and the "
            "aligned sequences as the alignment."
        )
    return InputError(
        f"{source_name} is not an alignment in a known format: it starts with "
        f"“{shortened(first_line)}”. Give {', '.join(FORMATS)}, with nothing above it."
    )


def _without_stops(records: Records) -> Records:
    """The records without the stop sign `*` at the end of each row.

    Stops are kept if removing them would make equally long rows unequal, or if the file has an RF
    line, whose columns the rows must match.
    """
    rows = [row.removesuffix("*") for row in records.rows]
    fills_column = len(set(map(len, records.rows))) == 1 < len(set(map(len, rows)))
    return records if fills_column or records.reference else replace(records, rows=rows)
