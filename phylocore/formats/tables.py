"""Tables as scripts and spreadsheets save them."""

import csv
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from io import StringIO
from itertools import islice

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.notes import shortened
from phylocore.formats.source import Source
from phylocore.formats.text import read_text

# Commas come late because they also occur inside cells, as decimal marks and in mutants.
_DELIMITERS = "\t;,| "
_NUMBER = re.compile(r"[+-]?(?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(\{mark}[0-9]{{3}})+") for mark in ".,"}
_TIDY_NUMBER = str.maketrans("−–", "--", " '’%")
_LEDGER_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")


def read_rows(source: Source) -> tuple[list[list[str]], str]:
    """The cells of each row that is neither empty nor a # comment, and the delimiter."""
    text = read_text(source)
    limits.ROWS.check(text.count("\n"), source.name)
    try:
        delimiter = max(_DELIMITERS, key=lambda delimiter: _regular_rows(text, delimiter))
        if not _regular_rows(text, delimiter):
            delimiter = "\t"
        return _split(text, delimiter), delimiter
    except csv.Error as error:
        raise InputError(
            f"{source.name} cannot be read as a table ({error}). Check its quotes, or save it "
            "again as CSV."
        ) from error


def _split(text: str, delimiter: str, most: int | None = None) -> list[list[str]]:
    lines = (line for line in StringIO(text) if not line.startswith("# "))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows = ([cell.strip() for cell in row] for row in reader)
    return list(islice(filter(any, rows), most))


def _regular_rows(text: str, delimiter: str) -> int:
    """How many of the first rows split into the same number of cells, if most split at all."""
    widths = [len(row) for row in _split(text[:100_000], delimiter, 200)]
    split = Counter(width for width in widths if width > 1)
    return max(split.values()) if split.total() > len(widths) / 2 else 0


def _tidied(cell: str) -> str:
    """Without the ways in which spreadsheets dress a number, such as (1.5) for −1.5."""
    text = unicodedata.normalize("NFKC", cell).translate(_TIDY_NUMBER)
    negative = _LEDGER_NEGATIVE.fullmatch(text)
    return f"-{negative[1] or negative[2]}" if negative else text


def looks_numeric(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(_tidied(cell)))


def parse_numbers(cells: Sequence[str], delimiter: str, source_name: str) -> Floats:
    """One column's numbers, NaN for anything else. The column as a whole shows its decimal mark."""
    texts = [_tidied(cell) if looks_numeric(cell) else "" for cell in cells]
    marks = {_decimal_mark(text): text for text in texts if "," in text or "." in text}
    unsure = marks.pop("", "")
    if len(marks) > 1 or ("," in unsure and not marks and delimiter != ";"):
        shown = " and ".join(map(shortened, marks.values() or [unsure]))
        raise InputError(
            f"{source_name} has numbers such as {shown}, so a comma could mark either decimals or "
            "thousands. Write them with a decimal point and no thousands separator."
        )
    decimal = next(iter(marks), "," if "," in unsure else ".")
    thousands = "." if decimal == "," else ","
    return np.array([_finite(text.replace(thousands, "").replace(",", ".")) for text in texts])


def _decimal_mark(text: str) -> str:
    """The mark that this number proves to be the decimal one; none for the likes of 1,234."""
    last = text[max(text.rfind(","), text.rfind("."))]
    if not _GROUPED[last].fullmatch(text):
        return last
    return "" if text.count(last) == 1 else ",.".replace(last, "")


def _finite(text: str) -> float:
    try:
        return value if math.isfinite(value := float(text)) else math.nan
    except ValueError:
        return math.nan
