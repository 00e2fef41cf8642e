"""The user's own sequence weights."""

import re
from itertools import zip_longest

import numpy as np

from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.domain.training import are_shares
from phylocore.family.names import RowNames
from phylocore.formats.csv_text import as_written
from phylocore.formats.notes import Notes, counted, examples, shortened
from phylocore.formats.numbers import are_numbers, are_row_numbers, looks_numeric, parse_numbers
from phylocore.formats.source import Source
from phylocore.formats.tables import distinct_titles, only_sheet, preview, read_sheets

_WEIGHT_TITLE = re.compile(r"(?i)(seq(uence)?[ _.]?)?(w|weights?)")
_NAME_TITLE = re.compile(r"(?i)(seq(uence)?[ _.]?)?(name|id)|accession")
_INDEX_TITLE = re.compile(r"(?i)|index|row|unnamed.*")


def read_weights(
    source: Source, asked: str | None, rows: RowNames, kept: Ints, notes: Notes
) -> Floats:
    """The weights of the `kept` rows, from a table of name and weight or a list in row order.

    `asked` is the title of the weights' column, if the user gave one. Weights that sum to 1 in the
    file are rescaled to sum to 1 over the kept rows. Raises InputError if a kept row has none.
    """
    sheet = only_sheet(read_sheets(source), source.name)
    columns = _columns(sheet.rows, source.name)
    matched = _take_names(columns, rows, asked)
    title = _weight_title(columns, asked, source.name)
    values = parse_numbers(columns.pop(title), sheet.delimiter, source.name)
    weights = np.full(len(rows.names), np.nan)
    if matched is None:
        if len(values) != len(weights):
            raise InputError(
                f"{source.name} lists {counted(len(values), 'weight')} for "
                f"{counted(len(weights), 'sequence')}. Give a table of name and weight."
            )
        weights[_order(columns, len(values))] = values
    else:
        weights[matched[matched >= 0]] = values[matched >= 0]
        if unused := int((matched < 0).sum()):
            notes.add(f"Ignored {counted(unused, 'weight')} with no matching sequence.")
    if lacking := [rows.names[row] for row in kept[~(weights[kept] >= 0)]]:
        raise InputError(
            f"{source.name} has no single weight of zero or more for "
            f"{counted(len(lacking), 'sequence')}: {examples(lacking)}. Give one for each."
        )
    if not 0 < (total := weights[kept].sum()) < np.inf:
        raise InputError(f"The weights in {source.name} sum to {total:g}. Give positive weights.")
    if are_shares(weights[np.isfinite(weights)]):
        weights /= total  # They stay shares although the filters have dropped rows.
        scale = "They sum to 1, and so were scaled to sum to Meff."
    else:
        scale = f"They count as {total:,.1f} sequences in all."
    origin = f"the column “{shortened(title)}” of " * bool(columns)
    notes.add(f"The reweighted correction takes its weights from {origin}{source.name}. {scale}")
    return weights[kept]


def _columns(cells: list[list[str]], source_name: str) -> dict[str, list[str]]:
    """Each column that has any cell, by its title or else by its number."""
    entries = [at for at, row in enumerate(cells) if any(map(looks_numeric, row))]
    # pandas titles an unnamed column 0, after an empty title for its index.
    if entries and cells[entries[0]] == ["", "0"]:
        del entries[0]
    if not entries:
        raise InputError(f"{source_name} holds no numbers. Give a table of name and weight.")
    width = max(len(cells[at]) for at in entries)
    top = cells[: entries[0]] or [[]]
    above = next((row for row in top if any(map(_WEIGHT_TITLE.fullmatch, row[1:]))), top[-1])
    if len(above) == width - 1 > 1 or (
        len(above) == 1 == width - 1 and _WEIGHT_TITLE.fullmatch(above[0])
    ):
        above = ["", *above]  # R writes no title over its row names.
    titles = above[:width] if len(above) >= width else [f"column {at + 1}" for at in range(width)]
    table = zip_longest(*(cells[at] for at in entries), fillvalue="")
    pairs = zip(distinct_titles(titles), table, strict=True)
    return {title: list(column) for title, column in pairs if any(column)}


def _take_names(columns: dict[str, list[str]], rows: RowNames, asked: str | None) -> Ints | None:
    """Remove the column that names most rows, and return the row of each of its cells.

    The row is −1 for an unknown name. The result is None if no column could hold names.
    """
    fits = {
        title: rows.match(list(map(as_written, cells)))[0]
        for title, cells in columns.items()
        if len(columns) > 1 and title != asked and _could_be_names(title, cells, set(rows.names))
    }
    if not fits:
        return None
    best = max(
        fits, key=lambda title: ((fits[title] >= 0).sum(), not _INDEX_TITLE.fullmatch(title))
    )
    del columns[best]
    return fits[best]


def _could_be_names(title: str, cells: list[str], names: set[str]) -> bool:
    """Whether a column could hold the sequences' names.

    Numbers need a title such as "name". Failing that, most must be names of rows, and they must not
    look like an index that counts from 0.
    """
    if _WEIGHT_TITLE.fullmatch(title):
        return False
    if _NAME_TITLE.fullmatch(title) or not are_numbers(cells):
        return True
    return len(names.intersection(cells)) > len(cells) / 2 and ("0" not in cells or "0" in names)


def _weight_title(columns: dict[str, list[str]], asked: str | None, source_name: str) -> str:
    titles = [title for title, cells in columns.items() if are_numbers(cells)]
    if asked in titles:
        return asked
    if asked is None and len(titles) > 1:
        titles = [title for title in titles if _WEIGHT_TITLE.fullmatch(title)] or [
            title
            for title in titles
            if not (_INDEX_TITLE.fullmatch(title) or are_row_numbers(columns[title]))
        ]
    if asked is None and len(titles) == 1:
        return titles[0]
    if not titles:
        raise InputError(f"{source_name} has no column of weights. Title one “weight”.")
    text = f"Several columns of {source_name} could be the weights. Which is it?"
    if asked is not None:
        text = f"{source_name} has no column of numbers named “{shortened(asked)}”."
    shown = preview(
        list(columns), list(zip(*(cells[:10] for cells in columns.values()), strict=True))
    )
    raise AmbiguityError(
        Question(text, "weights_column", tuple(zip(titles, titles, strict=True)), shown)
    )


def _order(others: dict[str, list[str]], count: int) -> Ints:
    """The row of each weight in a list with no names.

    An index column gives the rows, since the list may have been sorted. Otherwise they are in
    order.
    """
    for title, cells in others.items():
        for start in (0, 1) if _INDEX_TITLE.fullmatch(title) else ():
            if set(cells) == set(map(str, range(start, start + count))):
                return np.array(cells, int) - start
    return np.arange(count)
