"""The one writer of CSV files."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_FORMULA_START = re.compile(r"[\t\r]|\s*[=+@-]")
# Numbers and runs of gaps start like formulas, but can run nothing.
_HARMLESS = re.compile(r"[+-]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?|-+")
_FORMULA_LINE = re.compile(rf"(?m)^(?=[^\S\n]*[=+@-])(?!(?:{_HARMLESS.pattern})$)")
# Semicolons and tabs split cells in some spreadsheets, which would expose what follows them.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')


def format_csv(columns: Mapping[str, Sequence[Any] | np.ndarray]) -> str:
    """CSV text with a header line, from equally long columns keyed by their titles.

    None and NaN are empty, floats have six significant digits and booleans are true or false. Text
    that a spreadsheet would run as a formula gets a leading apostrophe.
    """
    rows = zip(*map(_cells, columns.values()), strict=True)
    lines = [",".join(map(_text, columns)), *[line or '""' for line in map(",".join, rows)]]
    return "\n".join(lines) + "\n"


def as_written(cell: str) -> str:
    """The text of a cell, without the apostrophe that `format_csv` may have added."""
    return cell[1:] if cell.startswith("'") and _FORMULA_START.match(cell, 1) else cell


def _cells(column: Sequence[Any] | np.ndarray) -> list[str]:
    values = column.tolist() if isinstance(column, np.ndarray) else column
    kinds = set(map(type, values))
    if kinds == {float}:
        return ("%.6g," * len(values) % tuple(values)).replace("nan", "").split(",")[:-1]
    if len(kinds - {type(None)}) > 1:  # 1, 1.0 and True would be one key below.
        return list(map(_cell, values))
    distinct = set(values)
    # One search of a whole column is faster than a search of each cell, and seldom finds anything.
    if kinds == {str} and not (
        _NEEDS_QUOTES.search("".join(distinct)) or _FORMULA_LINE.search("\n".join(distinct))
    ):
        return list(values)
    cell_of = {value: _cell(value) for value in distinct}
    return [cell_of.get(value, "") for value in values]


def _cell(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return f"{value:.6g}"
    return _text(str(value))


def _text(text: str) -> str:
    if _FORMULA_START.match(text) and not _HARMLESS.fullmatch(text):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
