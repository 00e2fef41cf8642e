"""Numbers in the cells of a table, as spreadsheets in any country write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.domain.errors import InputError
from phylocore.formats.notes import shortened

MISSING = re.compile(r"|[-.?]|#?n[/.]?[ad]\.?|nan|null|none", re.IGNORECASE)
_NUMBER = re.compile(r"[+-]?(?:[0-9][0-9.,]*|[.,][0-9]+)(?:[eE][+-]?[0-9]+)?")
# If every cell of a column is this plain, a point is taken as the decimal mark.
_PLAIN = re.compile(r"-?[0-9]*+\.?[0-9]*(?:[eE][+-]?[0-9]+)?|NA|nan")
_GROUPED = {mark: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}(\{mark}[0-9]{{3}})+") for mark in ".,"}
_TIDY_NUMBER = str.maketrans("−–", "--", " '’%")
_LEDGER_NEGATIVE = re.compile(r"\((.+)\)|(.+)-")


def _tidied(cell: str) -> str:
    """The cell without a spreadsheet's number formatting. For example, (1.5) becomes -1.5."""
    text = unicodedata.normalize("NFKC", cell).translate(_TIDY_NUMBER)
    negative = _LEDGER_NEGATIVE.fullmatch(text)
    return f"-{negative[1] or negative[2]}" if negative else text


def looks_numeric(cell: str) -> bool:
    """Whether the cell is written like a number, with either decimal mark."""
    return bool(_NUMBER.fullmatch(_tidied(cell)))


def parse_numbers(cells: Sequence[str], delimiter: str, source_name: str) -> Floats:
    """The numbers in one column's cells, with NaN for any cell that holds no finite number.

    The decimal mark is inferred from the whole column. If only cells such as 1,234 have a comma, it
    is decimal when the table's `delimiter` is a semicolon. Raises `InputError` if the mark stays in
    doubt, or if cells disagree.
    """
    if all(map(_PLAIN.fullmatch, cells)):
        return np.array(list(map(_finite, cells)))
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
    """The decimal mark that a number implies, or an empty string if it is ambiguous, like 1,234."""
    last = text[max(text.rfind(","), text.rfind("."))]
    if not _GROUPED[last].fullmatch(text):
        return last
    return "" if text.count(last) == 1 else ",.".replace(last, "")


def _finite(text: str) -> float:
    try:
        return value if math.isfinite(value := float(text)) else math.nan
    except ValueError:
        return math.nan


def are_numbers(cells: Iterable[str]) -> bool:
    """Whether at least half of the cells that are not missing, and at least one, hold a number."""
    kinds = [looks_numeric(cell) for cell in cells if not MISSING.fullmatch(cell)]
    return sum(kinds) >= max(len(kinds) / 2, 1)


def are_row_numbers(cells: Sequence[str]) -> bool:
    """Whether there are three or more cells, and they count up from 0 or from 1."""
    return len(cells) > 2 and any(
        all(cell == str(number) for number, cell in enumerate(cells, start)) for start in (0, 1)
    )
