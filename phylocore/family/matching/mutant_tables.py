"""Tables of mutants and their measurements."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.errors import InputError
from phylocore.domain.mutants import MutantTable
from phylocore.domain.numbering import Numbering
from phylocore.family.inputs import ReadOptions
from phylocore.family.matching.mutants import OUTSIDE, resolve, sites_of
from phylocore.formats.mutants import Change, parse_changes
from phylocore.formats.notes import Notes, counted, examples, shortened
from phylocore.formats.source import Source
from phylocore.formats.tables import looks_numeric, parse_numbers, read_rows

_MUTANT_TITLE = re.compile(r"mutants?|mutations?|variants?|hgvs_pro", re.IGNORECASE)
_MEASUREMENT_TITLE = re.compile(r"(dms[ _])?score|fitness|effect|measurement", re.IGNORECASE)
_LABEL_TITLE = re.compile(
    r"|#|id|no\.?|row|index|unnamed.*|pos|position|site|residue|column|segment", re.IGNORECASE
)
_MISSING = re.compile(r"|-|#?n/?a|nan|null|none", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class MutantFile:
    """A table whose mutants are parsed, but not yet placed in the alignment."""

    name: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    changes: list[list[Change] | None]
    measurement: str | None
    fitness: Floats

    def wild_type(self, chain: int) -> dict[int, str]:
        """The letter that most rows give each residue number of a chain."""
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for changes in self.changes:
            for change in changes or ():
                if change.chain == chain and len(change.old) == 1:
                    votes[change.number][change.old] += 1
        return {number: letters.most_common(1)[0][0] for number, letters in votes.items()}

    def placed(
        self, query: Numbering, numbers: Ints, alphabet: Alphabet, notes: Notes
    ) -> MutantTable:
        """`numbers` are this table's residue numbers for the kept columns."""
        own = replace(query, residue=numbers)
        sites, is_renumbered = sites_of(own), (numbers != query.residue)[query.has_residue].any()
        mutants = tuple(resolve(changes, sites, alphabet) for changes in self.changes)
        problems = [mutant.problem for mutant in mutants if mutant.problem]
        others = [problem for problem in problems if OUTSIDE not in problem]
        notes.add(f"Placed {len(mutants) - len(problems):,} of the rows of {self.name}.")
        if outside := len(problems) - len(others):
            notes.add(f"Not scored: {counted(outside, 'mutant')} outside the kept columns.")
        if others:
            notes.add(
                f"Not scored: {counted(len(others), 'row')} of {self.name} with other problems "
                f"({examples(list(dict.fromkeys(others)))}).",
                warn=len(others) > len(mutants) / 10,
            )
        numbering = own if is_renumbered else None
        return MutantTable(
            self.header, self.rows, mutants, self.measurement, self.fitness, numbering
        )


def read_mutant_file(
    source: Source, alphabet: Alphabet, options: ReadOptions, notes: Notes
) -> MutantFile:
    cells, delimiter = read_rows(source)
    column, start = _find_mutants(cells, alphabet, source.name)
    header = _header(cells, column, start)
    if start > 1:
        notes.add(f"Skipped {counted(start - 1, 'row')} above the header of {source.name}.")
    for row in cells[start:]:
        if any(row[len(header) :]):
            raise InputError(
                f"{source.name}: the row “{shortened(delimiter.join(row))}” has more cells than "
                f"the header. Put quotes around cells that hold “{delimiter}”."
            )
    rows = tuple(tuple((row + [""] * len(header))[: len(header)]) for row in cells[start:])
    changes = [parse_changes(row[column], alphabet) for row in rows]
    measured = _measured_column(header, rows, options.measurement, source.name)
    if measured is None:
        notes.add(f"{source.name} has no column of measurements.")
        return MutantFile(source.name, header, rows, changes, None, np.full(len(rows), np.nan))
    values = parse_numbers([row[measured] for row in rows], delimiter, source.name)
    notes.add(
        f"The measurement is the column “{shortened(header[measured])}” of {source.name}, with "
        f"{'lower' if options.lower_is_fitter else 'higher'} taken as fitter."
    )
    if missing := [rows[row][measured] or "empty" for row in np.flatnonzero(np.isnan(values))]:
        shown = examples(list(dict.fromkeys(missing)))
        notes.add(f"No measurement in {counted(len(missing), 'row')} ({shown}).")
    fitness = -values if options.lower_is_fitter else values
    return MutantFile(source.name, header, rows, changes, header[measured], fitness)


def _find_mutants(cells: list[list[str]], alphabet: Alphabet, source_name: str) -> tuple[int, int]:
    """The column that holds the mutants, and the first row below the header."""
    sample = [(at, *cell) for at, row in enumerate(cells[:200]) for cell in enumerate(row[:200])]
    found = [(at, column) for at, column, cell in sample if parse_changes(cell, alphabet)]
    if not found:
        raise InputError(
            f"{source_name} has no column of mutants. Give a CSV table with one, written like "
            "K50R, or K50R:A51G for a multiple mutant."
        )
    counts = Counter(column for _, column in found)
    for at, column, cell in sample:
        if counts[column] and _MUTANT_TITLE.fullmatch(cell) and len(cells[at]) >= len(cells[-1]):
            return column, at + 1
    column = counts.most_common(1)[0][0]
    start = next(at for at, other in found if other == column)
    while start and parse_changes("".join(cells[start - 1][column : column + 1]), alphabet) == []:
        start -= 1  # The wild type may come first.
    return column, start


def _header(cells: list[list[str]], column: int, start: int) -> tuple[str, ...]:
    """Distinct titles, made up if the table has none."""
    if not start:
        return tuple(
            "mutant" if at == column else f"column {at + 1}" for at in range(len(cells[0]))
        )
    titles = cells[start - 1] + [""] * (column + 1 - len(cells[start - 1]))
    seen: Counter[str] = Counter()
    header = []
    for title in titles:
        seen[title] += 1
        header.append(title if seen[title] == 1 else f"{title or 'unnamed'} ({seen[title]})")
    return tuple(header)


def _measured_column(
    header: tuple[str, ...], rows: tuple[tuple[str, ...], ...], asked: str | None, source_name: str
) -> int | None:
    """The column asked for; else one with a usual title; else the first with numbers."""

    def is_numeric(column: int) -> bool:
        given = (row[column] for row in rows if not _MISSING.fullmatch(row[column]))
        kinds = Counter(looks_numeric(cell) for cell, _ in zip(given, range(1000), strict=False))
        return kinds[True] >= max(kinds[False], 1)

    numeric = list(filter(is_numeric, range(len(header))))
    if asked is None:
        usual = [at for at in numeric if _MEASUREMENT_TITLE.fullmatch(header[at])]
        others = [at for at in numeric if not _LABEL_TITLE.fullmatch(header[at])]
        return next(iter(usual + others), None)
    if asked not in header or header.index(asked) not in numeric:
        raise InputError(
            f"{source_name} has no column of numbers named “{shortened(asked)}”. Choose among: "
            f"{examples([header[at] for at in numeric], 12) or 'none'}."
        )
    return header.index(asked)
