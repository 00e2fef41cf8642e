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
    """One mutant of the query: the kept columns that change, and their new letters' codes.

    `columns` count from 0 and rise. Both tuples are empty for the wild type. A mutant that cannot
    be scored has a `problem`, in words for the user.
    """

    columns: tuple[int, ...] = ()
    letters: tuple[int, ...] = ()
    problem: str = ""


@dataclass(frozen=True, eq=False)
class MutantTable:
    """The user's table as text, with a mutant for each of its rows.

    `fitness` holds the column named `measurement`, and is NaN where a row has no value or no column
    is chosen. Higher is always fitter: the values were negated if `lower_is_fitter`. `numbering` is
    set if the table numbers residues differently from the query. `measurable` names the columns
    that could be the measurement, and `notes` say how the table was read.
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
    """Many mutants as flat arrays, with one entry for each substitution.

    `row` is the index of the substitution's mutant, and never falls. `columns` and `letters` are as
    in `Mutant`. `problems` has one string for each mutant, which is empty unless the mutant cannot
    be scored. Such a mutant has no substitutions.
    """

    row: Ints
    columns: Ints
    letters: Ints
    problems: Sequence[str]

    @classmethod
    def of(cls, mutants: Sequence[Mutant]) -> MutantBatch:
        """The batch of these mutants, in the same order."""
        row = np.repeat(np.arange(len(mutants)), [len(mutant.columns) for mutant in mutants])
        columns = np.fromiter(chain.from_iterable(mutant.columns for mutant in mutants), int)
        letters = np.fromiter(chain.from_iterable(mutant.letters for mutant in mutants), int)
        return cls(row, columns, letters, [mutant.problem for mutant in mutants])

    @classmethod
    def of_singles(cls, columns: Ints, letters: Ints) -> MutantBatch:
        """A batch of single mutants, one for each column and the letter code beside it."""
        return cls(np.arange(len(columns)), columns, letters, [""] * len(columns))

    def __len__(self) -> int:
        return len(self.problems)

    def __iter__(self) -> Iterator[Mutant]:
        return self.take(np.arange(len(self)))

    def take(self, rows: Ints) -> Iterator[Mutant]:
        """Yield the mutants with these indices."""
        columns, letters = self.columns.tolist(), self.letters.tolist()
        starts, ends = np.searchsorted(self.row, [rows, rows + 1]).tolist()
        for row, own in zip(rows.tolist(), map(slice, starts, ends, strict=True), strict=True):
            yield Mutant(tuple(columns[own]), tuple(letters[own]), self.problems[row])

    @cached_property
    def is_sound(self) -> Mask:
        """A mask of the mutants that can be scored."""
        return ~np.fromiter(map(bool, self.problems), bool)

    def sums(self, singles: Floats | Mask) -> Floats:
        """Each mutant's sum of an (L, q) table over its substitutions.

        The sum is NaN for a mutant that cannot be scored.
        """
        totals = np.bincount(self.row, singles[self.columns, self.letters], len(self))
        return np.where(self.is_sound, totals, np.nan)

    def pairs(self) -> Iterator[tuple[Ints, Ints]]:
        """Yield every two substitutions of the same mutant, as two arrays of their indices.

        The first yield has the pairs that lie one apart in the arrays, the next two apart, and so
        on.
        """
        first = np.arange(len(self.row))
        for apart in count(1):
            first = first[first + apart < len(self.row)]
            if not len(first := first[self.row[first] == self.row[first + apart]]):
                return
            yield first, first + apart
