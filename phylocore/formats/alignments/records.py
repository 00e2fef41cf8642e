"""The form that every sequence format is first read into, and helpers for the parsers."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Records:
    """Headers and sequences as the file spells them, with no white space in the sequences.

    `reference` and `base_pairs` are Stockholm's `RF` and `SS_cons` lines, and `accessions` has its
    `AC` lines by row name. `chain_lengths` and `chain_copies` come from ColabFold's `#` line.
    `dots_are_gaps` is true if the format defines a dot as a gap; otherwise a dot may stand for the
    first row's letter. `has_names` is false if the parser made up the headers.
    """

    headers: list[str]
    rows: list[str]
    reference: str = ""
    base_pairs: str = ""
    chain_lengths: tuple[int, ...] = ()
    chain_copies: tuple[int, ...] = ()
    dots_are_gaps: bool = False
    has_names: bool = True
    accessions: dict[str, str] = field(default_factory=dict)


def first_word(header: str) -> str:
    """The name in a header: its first word, or an empty string if the header is blank."""
    return header.split(None, 1)[0] if header.strip() else ""


def with_usual_symbols(rows: list[str], gap: str, missing: str, same: str) -> list[str]:
    """The rows with the symbols that a NEXUS or MEGA file declares replaced by the usual ones.

    `gap` becomes `-`, `missing` becomes `?`, and `same` becomes the first row's letter in that
    column. An empty string means that the file declares no such symbol.
    """
    rows = [row.replace(gap or "-", "-").replace(missing or "?", "?") for row in rows]
    if not (same and rows):
        return rows
    return [
        "".join(
            first if letter == same else letter
            for letter, first in zip(row, rows[0].ljust(len(row)), strict=False)
        )
        for row in rows
    ]
