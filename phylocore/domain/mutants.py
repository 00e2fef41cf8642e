"""Mutants of the query, typed or from a table."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.numbering import Numbering


@dataclass(frozen=True)
class Mutant:
    """Kept columns (from 0, rising) and their new letter codes; both are empty for the wild type.

    A mutant that cannot be scored has a `problem`, in words for the user.
    """

    columns: tuple[int, ...] = ()
    letters: tuple[int, ...] = ()
    problem: str = ""


@dataclass(frozen=True, eq=False)
class MutantTable:
    """The user's table as text, with a mutant for each of its rows.

    `fitness` is the column named `measurement`, signed so that higher is fitter, and NaN
    where a row (or the whole table) has no measurement. `numbering` is the table's, if that is
    not the query's. `measurable` are the columns that could be the measurement, and `notes`
    say how the table was read.
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    mutants: MutantBatch
    measurement: str | None
    fitness: Floats
    numbering: Numbering | None = None
    lower_is_fitter: bool = False
    measurable: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class MutantBatch:
    """Many mutants as arrays. Their substitutions lie end to end, each with its mutant's `row`.

    A mutant that cannot be scored has no substitutions, and a problem that is not empty.
    """

    row: Ints
    columns: Ints
    letters: Ints
    problems: Sequence[str]

    @classmethod
    def of(cls, mutants: Sequence[Mutant]) -> MutantBatch:
        row = np.repeat(np.arange(len(mutants)), [len(mutant.columns) for mutant in mutants])
        columns = np.fromiter(chain.from_iterable(mutant.columns for mutant in mutants), int)
        letters = np.fromiter(chain.from_iterable(mutant.letters for mutant in mutants), int)
        return cls(row, columns, letters, [mutant.problem for mutant in mutants])

    @classmethod
    def of_singles(cls, columns: Ints, letters: Ints) -> MutantBatch:
        return cls(np.arange(len(columns)), columns, letters, [""] * len(columns))

    def __len__(self) -> int:
        return len(self.problems)

    def __iter__(self) -> Iterator[Mutant]:
        return self.take(np.arange(len(self)))

    def take(self, rows: Ints) -> Iterator[Mutant]:
        columns, letters = self.columns.tolist(), self.letters.tolist()
        starts, ends = np.searchsorted(self.row, [rows, rows + 1]).tolist()
        for row, own in zip(rows.tolist(), map(slice, starts, ends, strict=True), strict=True):
            yield Mutant(tuple(columns[own]), tuple(letters[own]), self.problems[row])

    @cached_property
    def is_sound(self) -> Mask:
        return ~np.fromiter(map(bool, self.problems), bool)

    def sums(self, singles: Floats | Mask) -> Floats:
        """Of each mutant's entries in an (L, q) table; NaN for one that cannot be scored."""
        totals = np.bincount(self.row, singles[self.columns, self.letters], len(self))
        return np.where(self.is_sound, totals, np.nan)

    def pairs(self) -> Iterator[tuple[Ints, Ints]]:
        """Every two substitutions of one mutant, as places in the arrays, a group at a time."""
        first = np.arange(len(self.row))
        for apart in count(1):
            first = first[first + apart < len(self.row)]
            if not len(first := first[self.row[first] == self.row[first + apart]]):
                return
            yield first, first + apart
