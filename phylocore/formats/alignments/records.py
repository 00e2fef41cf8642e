"""What every alignment format is first read into."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Records:
    """Headers and sequences as the file spells them, without white space.

    `reference` and `base_pairs` are Stockholm's `RF` and `SS_cons` lines. `chain_lengths`
    and `chain_copies` come from ColabFold's `#` line. Unless `dots_are_gaps` by the format's
    definition, a dot may stand for the first row's letter. `has_names` is false if the headers
    were made up. `accessions` has Stockholm's `AC` lines, by the name of their row.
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
    return header.split(None, 1)[0] if header.strip() else ""


def with_usual_symbols(rows: list[str], gap: str, missing: str, same: str) -> list[str]:
    """For formats that declare their own symbols. `same` stands for the first row's letter."""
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
