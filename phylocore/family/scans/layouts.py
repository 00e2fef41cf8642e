"""`Layout`, the form that every kind of mutant table is read into, and its readers' tools."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

from phylocore.domain.errors import InputError
from phylocore.formats.mutants import Change
from phylocore.formats.notes import shortened
from phylocore.formats.numbers import looks_numeric
from phylocore.formats.tables import Sheet

type Rows = Sequence[Sequence[str]]
type Changes = list[Change] | None

MUTANT_TITLE = re.compile(r"(?i)mutants?|mutations?|variants?|hgvs_?p(ro)?|protein consequence")
_CHAIN_TITLE = re.compile(r"(?i)(pdb[ _]?)?chain([ _]?id)?")
HEADER_ROWS = 30


@dataclass(frozen=True, eq=False)
class Layout:
    """A mutant table with one mutant in each row.

    `changes` has each row's substitutions, or None if they are unreadable. `used` lists the columns
    that spell the mutants. `origin` ends the sentence "The mutants are …", and `above` is any text
    over the header. With `has_aliases`, a row's changes are one change as several isoforms number
    it.
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    changes: list[Changes]
    used: tuple[int, ...]
    origin: str
    above: Rows
    has_aliases: bool = False

    @cached_property
    def tally(self) -> Counter[Change]:
        """How often each change occurs."""
        return Counter(chain.from_iterable(filter(None, self.changes)))


def with_chains(table: Layout) -> Layout:
    """The table with its chain column, if any, applied to the mutants that are in the first chain.

    That includes every mutant that names no chain itself.
    """
    if (at := chain_column(table.header)) is None:
        return table

    def moved(changes: Changes, cell: str) -> Changes:
        if not changes or any(each.chain for each in changes) or not re.fullmatch("[A-Za-z]", cell):
            return changes
        return [each._replace(chain=ord(cell.upper()) - ord("A")) for each in changes]

    changes = [moved(each, row[at]) for each, row in zip(table.changes, table.rows, strict=True)]
    return replace(table, changes=changes, used=(*table.used, at))


def chain_column(header: Sequence[str]) -> int | None:
    """The index of the column with a title such as "chain" or "PDB chain ID", if there is one."""
    return next((at for at, title in enumerate(header) if _CHAIN_TITLE.fullmatch(title)), None)


def first_entry(cells: Rows, column: int, is_entry: Callable[[str], bool]) -> int:
    """The index of the first row below the header, or 0 if there is no header.

    Titles and notes may stand above the header, and rows that hold no mutant below it. So the
    header is the row most like one, above the first whose cell in `column` passes `is_entry`.
    """
    top = [padded(row, max(len(row), column + 1)) for row in cells[:HEADER_ROWS]]
    end = next((at for at, row in enumerate(top) if is_entry(row[column])), len(top))

    def likeness(at: int) -> tuple[bool, int, bool, int]:
        row = top[at]
        is_titled = len(cells[at]) >= len(cells[-1]) and any(map(MUTANT_TITLE.fullmatch, row))
        words = sum(bool(cell) and not looks_numeric(cell) for cell in row)
        return is_titled, words if row[column] else 0, not any(map(looks_numeric, row)), at

    return max(range(end), key=likeness, default=-1) + 1


def fitted_rows(
    rows: Rows, header: Sequence[str], sheet: Sheet, name: str
) -> tuple[tuple[str, ...], ...]:
    """The rows fitted to the header's width. Raises InputError if a filled cell lies beyond it."""
    if set(map(len, rows)) == {len(header)}:
        return tuple(map(tuple, rows))
    for row in rows:
        if any(row[len(header) :]):
            raise InputError(
                f"{name}: the row “{shortened((sheet.delimiter or ' ').join(row))}” has more cells "
                "than the header. Give each column a title, and put quotes around cells that hold "
                "the delimiter."
            )
    return tuple(padded(row, len(header)) for row in rows)


def named_columns(header: Sequence[str], columns: Sequence[int]) -> str:
    """A phrase for messages, such as: the columns “pos”, “wt”."""
    return f"the column{'s' * (len(columns) > 1)} " + ", ".join(
        f"“{shortened(header[at])}”" for at in columns
    )


def padded(row: Sequence[str], width: int) -> tuple[str, ...]:
    """The row with exactly `width` cells: cut short, or filled out with empty ones."""
    return (*row[:width], *[""] * (width - len(row)))
