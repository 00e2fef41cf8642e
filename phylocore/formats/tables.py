"""Tables as scripts and spreadsheets save them."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from io import BytesIO, StringIO
from itertools import islice
from typing import Any

from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.archives import ZIP_START, read_bytes
from phylocore.formats.notes import examples, shortened
from phylocore.formats.numbers import looks_numeric
from phylocore.formats.source import Source
from phylocore.formats.text import decode

# Commas come late because they also occur inside cells, as decimal marks and in mutants.
_DELIMITERS = "\t;,| "
_NO_DELIMITER = "\x1f"
_WORKBOOK_STARTS = (ZIP_START, b"\xd0\xcf\x11\xe0")  # xlsx or ods, and xls
_SAMPLED_ROWS = 200


@dataclass(frozen=True)
class Sheet:
    """A table's cells as text, without empty rows or `# ` comments.

    `delimiter` is the character that the lines were split at, and is empty for a workbook.
    """

    rows: list[list[str]]
    delimiter: str = ""


def read_sheets(
    source: Source,
    is_list: Callable[[list[str]], bool] = lambda lines: False,
    is_value: Callable[[str], bool] = looks_numeric,
) -> dict[str, Sheet]:
    """Every sheet of a workbook that has cells, by name, or a text file as one sheet named "".

    A text file's delimiter is guessed. `is_list` is given the first lines, and returns true if each
    line is one cell and must not be split. If two delimiters split the lines equally well, the one
    that gives more cells that pass `is_value` is taken.
    """
    content = read_bytes(source, {b"\n": limits.ROWS, b"\r": limits.ROWS})
    if content.startswith(_WORKBOOK_STARTS):
        return _workbook_sheets(content, source.name)
    text = decode(content, source.name)
    start = text[:100_000]

    def merit(delimiter: str) -> tuple[int, int]:
        rows = _split(start, delimiter, _SAMPLED_ROWS)
        values = sum(is_value(cell) for row in rows[:20] for cell in row if delimiter != " ")
        return _regular_rows(rows), values

    try:
        delimiter = max(_DELIMITERS, key=merit)
        lines = [line for line, *_ in _split(start, _NO_DELIMITER, _SAMPLED_ROWS)]
        if is_list(lines):
            delimiter = _NO_DELIMITER
        elif not merit(delimiter)[0]:
            delimiter = "\t"
        return {"": Sheet(_split(text, delimiter), delimiter)}
    except csv.Error as error:
        raise InputError(
            f"{source.name} cannot be read as a table ({error}). Check its quotes, or save it "
            "again as CSV."
        ) from error


def only_sheet(sheets: dict[str, Sheet], source_name: str) -> Sheet:
    """The one sheet, or an empty one if there is none. Raises `InputError` if there are several."""
    if len(sheets) > 1:
        raise InputError(
            f"{source_name} has several sheets: {examples(list(sheets), 8)}. Save the one that is "
            "meant as a file of its own."
        )
    return next(iter(sheets.values()), Sheet([]))


def distinct_titles(titles: Iterable[str]) -> tuple[str, ...]:
    """Column titles made distinct by numbering the repeats, as in `score`, `score (2)`."""
    seen: Counter[str] = Counter()
    header = []
    for title in titles:
        seen[title] += 1
        header.append(title if seen[title] == 1 else f"{title or 'unnamed'} ({seen[title]})")
    return tuple(header)


def spread_sample(rows: Sequence[Any]) -> Sequence[Any]:
    """A few hundred rows from all over a table, since sorting may leave its top untypical."""
    return rows[:: 1 + len(rows) // (3 * _SAMPLED_ROWS)]


def preview(header: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[tuple[str, ...], ...]:
    """The header and first six rows, cut down to serve as a `Question`'s preview."""
    return tuple(tuple(map(shortened, row[:30])) for row in [header, *rows[:6]])


def _workbook_sheets(content: bytes, source_name: str) -> dict[str, Sheet]:
    from python_calamine import CalamineError, load_workbook

    sheets = {}
    try:
        workbook = load_workbook(BytesIO(content))
        for name in workbook.sheet_names:
            rows = (
                list(map(_as_text, row))
                for row in workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
            )
            if filled := [row for row in rows if any(row) and not row[0].startswith("# ")]:
                sheets[name] = Sheet(filled)
    except CalamineError as error:
        raise InputError(
            f"{source_name} cannot be read as a workbook ({shortened(str(error))}). Save it again, "
            "or as CSV."
        ) from error
    return sheets


def _as_text(value: Any) -> str:
    """A workbook's cell as text. Whole numbers are stored as floats, so their `.0` is dropped."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value).strip()


def _split(text: str, delimiter: str, most: int | None = None) -> list[list[str]]:
    lines = (line for line in StringIO(text) if not line.startswith("# "))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = ([*map(str.strip, row)] for row in reader)
    return list(islice(filter(any, rows), most))


def _regular_rows(rows: list[list[str]]) -> int:
    """How many rows have the commonest number of cells, or 0 if most rows do not split."""
    split = Counter(len(row) for row in rows if len(row) > 1)
    return max(split.values()) if split.total() > len(rows) / 2 else 0
