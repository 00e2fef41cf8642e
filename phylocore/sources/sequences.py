"""Preparing unaligned sequences for the aligner and the searches, and writing the results."""

import re
import string
from collections.abc import Iterable, Sequence

import numpy as np

from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.alignments.read import parse_records
from phylocore.formats.alignments.records import Records
from phylocore.formats.letters import GAPS, is_nucleic_text
from phylocore.formats.notes import Notes, shortened

# Digits are the running counts of sequences that were copied from a database's page.
NOT_RESIDUES = GAPS + string.digits
_DROPPED = str.maketrans("", "", NOT_RESIDUES)
_INSERTS = str.maketrans("", "", string.ascii_lowercase)
_LINE_WIDTHS = (50, 60, 70, 80, 100)
_LONGEST_QUERY, _SHORTEST_QUERY = 5000, 10


def bare_residues(row: str) -> str:
    """The row in upper case, without gaps, digits or a closing stop, and with X for * and ?."""
    return row.translate(_DROPPED).upper().rstrip("*").replace("*", "X").replace("?", "X")


def looks_like_sequences(text: str) -> bool:
    """Whether typed text is FASTA or bare residues, and not accessions or a protein's name."""
    *words, last = [word for word in text.split() if not word.isdecimal()] or [""]
    is_bare = all(len(word) >= 10 for word in words) and len("".join(words) + last) >= 20
    return ">" in text or (
        is_bare
        and bool(re.fullmatch(r"[A-Za-z*.~\s0-9-]+", text))
        and not re.search(r"[A-Za-z][0-9]", text)
    )


def parse_sequences(text: str, source_name: str) -> Records:
    """The records in a text of bare sequences, or in any alignment format.

    Lines with no names are one sequence if they are wrapped as databases wrap one: all but the last
    equally long, at a round number of letters. Otherwise each line is a sequence.
    """
    if looks_like_sequences(text) and ">" not in text:
        *full, last = filter(None, (re.sub(r"[\s0-9]", "", line) for line in text.split("\n")))
        widths = set(map(len, full))
        is_wrapped = len(widths) == 1 and max(widths) in _LINE_WIDTHS and len(last) <= max(widths)
        text = ("" if is_wrapped else "\n").join([*full, last])
    return parse_records(text, source_name, Notes())


def unaligned(records: Records, source_name: str) -> Records:
    """The records with `bare_residues` as their rows.

    Raises InputError for a sequence that is empty or holds anything but letters.
    """
    rows = list(map(bare_residues, records.rows))
    for header, row in zip(records.headers, rows, strict=True):
        limits.RESIDUES.check(len(row), source_name)
        if not row.isalpha():
            odd = re.search("[^A-Z]", row)
            raise InputError(
                f"{source_name}: sequence {shortened(header)} "
                + (f"holds {odd[0]!r}, which is no residue." if odd else "is empty.")
                + " Correct or remove it."
            )
    return Records(records.headers, rows, has_names=records.has_names)


def protein_query(records: Records, source_name: str) -> tuple[str, str]:
    """The header and the residues of the protein that a search starts from.

    Raises InputError unless the records are one protein, of a length that the searches take.
    """
    if len(records.rows) > 1:
        raise InputError(
            f"{source_name} holds {len(records.rows):,} sequences, and a search starts from one. "
            "Give only your protein, or align them with no search."
        )
    (sequence,) = unaligned(records, source_name).rows
    if not _SHORTEST_QUERY <= len(sequence) <= _LONGEST_QUERY:
        raise InputError(
            f"{source_name} has {len(sequence):,} residues, and a search takes {_SHORTEST_QUERY} "
            f"to {_LONGEST_QUERY:,}. Give one whole domain or a few."
        )
    if is_nucleic_text(sequence):
        raise InputError(
            f"{source_name} looks like DNA or RNA, and the searches are for proteins. Translate a "
            "gene first. For an RNA, start from its Rfam accession."
        )
    return records.headers[0] if records.has_names else "my_protein", sequence


def as_a3m(rows: Sequence[str]) -> list[str]:
    """Aligned rows, with the columns where the first has a gap turned into inserts."""
    letters = np.frombuffer("".join(rows).encode(), np.uint8).reshape(len(rows), -1).copy()
    is_insert, is_gap = letters[0] == ord("-"), letters == ord("-")
    letters[is_insert & ~is_gap] += ord("a") - ord("A")
    return [
        row[~(is_insert & gaps)].tobytes().decode()
        for row, gaps in zip(letters, is_gap, strict=True)
    ]


def without_inserts(row: str) -> str:
    """An A3M row without its inserts, which are the lower-case letters."""
    return row.translate(_INSERTS)


def format_rows(rows: Iterable[tuple[str, str]]) -> str:
    """Headers and sequences as FASTA or A3M text."""
    return "".join(f">{header}\n{row}\n" for header, row in rows)
