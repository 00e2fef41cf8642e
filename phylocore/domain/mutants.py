"""Mutants of the query, typed or from a table."""

from dataclasses import dataclass

from phylocore.domain.arrays import Floats
from phylocore.domain.numbering import Numbering


@dataclass(frozen=True)
class Mutant:
    """Kept columns (from 0) and their new letter codes; both are empty for the wild type.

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
    mutants: tuple[Mutant, ...]
    measurement: str | None
    fitness: Floats
    numbering: Numbering | None = None
    lower_is_fitter: bool = False
    measurable: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
