"""A file of mutants, read but not yet placed in the alignment."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Ints
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.domain.mutants import MutantTable
from phylocore.domain.numbering import Numbering
from phylocore.family.inputs import ReadOptions
from phylocore.family.matching.mutants import OUTSIDE, place_mutants
from phylocore.family.scans.layouts import Layout, with_chains
from phylocore.family.scans.measurements import Measurement, read_measurement
from phylocore.family.scans.pieces import matrix, split_columns
from phylocore.family.scans.whole import is_list, whole_mutants
from phylocore.formats.mutants import parse_changes
from phylocore.formats.notes import Notes, counted, examples, shortened
from phylocore.formats.numbers import looks_numeric
from phylocore.formats.source import Source
from phylocore.formats.tables import Sheet, preview, read_sheets


@dataclass(frozen=True, eq=False)
class MutantFile:
    """A table of mutants with its measurement. `notes` say how the file was read."""

    name: str
    table: Layout
    measurement: Measurement
    notes: list[str]

    def wild_type(self, chain: int, expected: Mapping[int, str] | None = None) -> dict[int, str]:
        """The wild-type letter that most rows give each residue number of a chain.

        Where a row numbers one variant by several isoforms, only the numberings that fit the
        `expected` letters count. If none fits, the first counts.
        """
        tally = self.table.tally
        if self.table.has_aliases:
            tally = Counter()
            for changes in filter(None, self.table.changes):
                fitting = [
                    each for each in changes if (expected or {}).get(each.number) == each.old
                ]
                tally.update(fitting or changes[:1])
        votes: dict[int, Counter[str]] = defaultdict(Counter)
        for change, rows in tally.items():
            if change.chain == chain and len(change.old) == 1:
                votes[change.number][change.old] += rows
        return {number: letters.most_common(1)[0][0] for number, letters in votes.items()}

    def placed(
        self, query: Numbering, numbers: Ints, alphabet: Alphabet, notes: Notes
    ) -> MutantTable:
        """The table with its mutants placed in the kept columns.

        `numbers` holds this table's residue number for each kept column, which may differ from the
        query's.
        """
        own = replace(query, residue=numbers)
        is_renumbered = (numbers != query.residue)[query.has_residue].any()
        table, measured = self.table, self.measurement
        mutants = place_mutants(table.changes, own, alphabet, table.has_aliases)
        problems = list(filter(None, mutants.problems))
        others = [problem for problem in problems if OUTSIDE not in problem]
        start = len(notes.lines)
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
            table.header,
            table.rows,
            mutants,
            measured.title,
            measured.fitness,
            numbering,
            measured.lower_is_fitter,
            measured.others,
            (*self.notes, *notes.lines[start:]),
        )


def read_mutant_file(
    source: Source, alphabet: Alphabet, options: ReadOptions, notes: Notes, *, is_complex: bool
) -> MutantFile:
    """Read a table or workbook of mutants, finding its sheet, layout and measurement.

    Unless the family `is_complex`, mutants that all name one chain are taken to be in the query.
    Raises InputError if there are no mutants, and AmbiguityError if the user must choose.
    """
    sheets = read_sheets(
        source,
        lambda lines: is_list(lines, alphabet),
        lambda cell: looks_numeric(cell) or parse_changes(cell, alphabet) is not None,
    )
    sheet = _chosen_sheet(sheets, alphabet, options.sheet, source.name)
    table = _find_layout(sheet, alphabet, options.mutant_column, source.name)
    if not table:
        raise InputError(
            f"{source.name} has no column of mutants. Give a table with one, written like K50R, or "
            "K50R:A51G for a multiple mutant, or with columns titled position, wt and mutant."
        )
    start, title = len(notes.lines), next(name for name in sheets if sheets[name] is sheet)
    where = f", on the sheet “{shortened(title)}”" * (len(sheets) > 1)
    notes.add(f"The mutants of {source.name} are {table.origin}{where}.")
    measurement = read_measurement(table, sheet.delimiter, options, source.name, notes)
    chains = {change.chain for change in table.tally}
    if not is_complex and len(chains) == 1 and chains != {0}:
        # FoldX names the structure's chain, which need not be called A.
        changes = [each and [change._replace(chain=0) for change in each] for each in table.changes]
        table = replace(table, changes=changes)
    return MutantFile(source.name, table, measurement, notes.lines[start:])


def _find_layout(sheet: Sheet, alphabet: Alphabet, asked: str | None, name: str) -> Layout | None:
    table = (
        whole_mutants(sheet, alphabet, asked, name)
        or matrix(sheet, alphabet)
        or split_columns(sheet, alphabet, name)
    )
    return table and with_chains(table)


def _chosen_sheet(
    sheets: dict[str, Sheet], alphabet: Alphabet, asked: str | None, name: str
) -> Sheet:
    def has_mutants(sheet: Sheet) -> bool:
        try:
            return _find_layout(sheet, alphabet, None, name) is not None
        except InputError:  # Only a table of mutants gets as far as an error.
            return True

    if asked in sheets:
        return sheets[asked]
    if len(sheets) > 1 and asked is None:
        sheets = {title: sheet for title, sheet in sheets.items() if has_mutants(sheet)}
    if len(sheets) < 2:
        return next(iter(sheets.values()), Sheet([]))
    rows = [
        (title, f"{len(sheet.rows):,}", ", ".join(sheet.rows[0])) for title, sheet in sheets.items()
    ]
    cause = "several sheets with mutants" if asked is None else f"no sheet “{shortened(asked)}”"
    answers = tuple((title, title) for title in sheets)
    shown = preview(("Sheet", "Rows", "First row"), rows)
    raise AmbiguityError(Question(f"{name} has {cause}.", "sheet", answers, shown))
