"""Telling an alignment's match columns from its inserts."""

import string
from collections import Counter

import numpy as np

from phylocore.domain.arrays import Codes, Mask
from phylocore.domain.errors import InputError, UnalignedError
from phylocore.formats import limits
from phylocore.formats.alignments.records import Records, first_word
from phylocore.formats.letters import GAPS
from phylocore.formats.notes import Notes, counted, examples

_INSERTS = (string.ascii_lowercase + ".").encode()


def match_characters(records: Records, source_name: str, notes: Notes) -> tuple[Codes, Mask | None]:
    """The (M, L) upper-case ASCII characters in match columns, and a mask of those columns.

    The mask marks the match columns among all the file's columns. It is None for A2M and A3M, where
    each row marks its own inserts by lower case and dots. Rows of unequal length raise an
    InputError, which is an UnalignedError if no row has a gap.
    """
    rows = records.rows
    is_rectangle = len(set(map(len, rows))) == 1
    has_upper = any(row != row.lower() for row in rows)
    is_mixed = has_upper and any(row != row.upper() for row in rows)
    if not records.reference and (is_mixed or not is_rectangle):
        stripped = [row.encode().translate(None, _INSERTS) for row in rows]
        if len(set(map(len, stripped))) == 1 and stripped[0]:
            limits.COLUMNS.check(len(stripped[0]), source_name)
            if max(map(len, rows)) > len(stripped[0]):
                notes.add(f"Dropped the inserts (lower case and dots) of {source_name}.")
            return _as_array(b"".join(stripped), len(rows)), None
        if not is_rectangle:
            lengths = [len(row) for row in (stripped if is_mixed else rows)]
            raise _ragged_error(records, lengths, source_name)
    if not is_rectangle:
        raise _ragged_error(records, [len(row) for row in rows], source_name)
    match = _match_mask(records, is_mixed, source_name, notes)
    limits.COLUMNS.check(int(match.sum()), source_name)
    if not match.any():
        raise InputError(f"{source_name} has names but no aligned letters. Check the file.")
    characters = _as_array("".join(rows).encode().upper(), len(rows))
    if match.all():
        return characters, match
    notes.add(f"Dropped {counted(int((~match).sum()), 'insert column')} of {source_name}.")
    return characters.compress(match, axis=1), match


def is_match(row: str) -> Mask:
    """Which characters of an A2M or A3M row lie in match columns."""
    return ~np.isin(np.frombuffer(row.encode(), np.uint8), list(_INSERTS))


def _as_array(content: bytes, depth: int) -> Codes:
    return np.frombuffer(content, np.uint8).reshape(depth, len(content) // depth)


def _match_mask(records: Records, is_mixed: bool, source_name: str, notes: Notes) -> Mask:
    """The match columns of rows of equal length: by the RF line, else by case, else all."""
    width = len(records.rows[0])
    if records.reference:
        if len(records.reference) != width:
            raise InputError(
                f"{source_name}: the #=GC RF line has {len(records.reference):,} columns but the "
                f"sequences have {width:,}. Correct or remove that line."
            )
        return np.array([mark not in ".-_~" for mark in records.reference])
    if is_mixed:
        characters = _as_array("".join(records.rows).encode(), len(records.rows))
        lower = ((characters >= ord("a")) & (characters <= ord("z"))).any(axis=0)
        upper = ((characters >= ord("A")) & (characters <= ord("Z"))).any(axis=0)
        if not (lower & upper).any():
            return np.asarray(~lower)  # An A2M file whose dots were turned into dashes.
        notes.add(f"Lower case in {source_name} does not mark inserts; it was read as upper case.")
    return np.ones(width, bool)


def _ragged_error(records: Records, lengths: list[int], source_name: str) -> InputError:
    usual, count = Counter(lengths).most_common(1)[0]
    odd = [
        f"{first_word(header)[:50]} has {length:,}"
        for header, length in zip(records.headers, lengths, strict=True)
        if length != usual
    ]
    finding = (
        f"{source_name} has rows of different lengths: {count:,} of {len(lengths):,} have "
        f"{usual:,} columns, but {examples(odd, 5)}."
    )
    if not has_gaps(records):
        return UnalignedError(f"{finding} None has a gap, so the sequences look unaligned.")
    return InputError(
        f"{finding} Correct or remove those rows, or align all afresh with `phylocore align`."
    )


def has_gaps(records: Records) -> bool:
    """Whether any row holds a gap character."""
    return any(gap in row for row in records.rows for gap in GAPS)
