"""Tables that give a mutant's position and letters apart: in split columns, or as a matrix."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import product, zip_longest
from typing import Any

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.errors import InputError
from phylocore.family.scans.layouts import (
    HEADER_ROWS,
    Changes,
    Layout,
    Rows,
    chain_column,
    first_entry,
    fitted_rows,
    named_columns,
    padded,
)
from phylocore.formats.mutants import Change, parse_letter, parse_site
from phylocore.formats.notes import examples
from phylocore.formats.numbers import MISSING, looks_numeric
from phylocore.formats.tables import Sheet, distinct_titles, spread_sample

_POSITION_TITLE = re.compile(
    r"(?i)(?<![a-z])((aa)?pos|site|resi|res[ _.]?n|aa[ _.]?n|num)|(?-i:Pos)"
)
_WILD_TYPE_TITLE = re.compile(r"(?i)(?<![a-z])(wt|wild|ref|from|nat|orig|old|parent|aa[ _]?1)")


def split_columns(sheet: Sheet, alphabet: Alphabet, name: str) -> Layout | None:
    """The `Layout` of a sheet with positions and new letters in separate columns, or else None.

    A column of wild-type letters is optional. Raises InputError if several columns could hold the
    new letter or the position.
    """
    cells, letter = sheet.rows, partial(parse_letter, alphabet=alphabet)
    lettered = _columns_of(cells, max(map(len, cells), default=0), letter)
    start = first_entry(cells, lettered[0], lambda cell: bool(letter(cell))) if lettered else 0
    if not start:
        return None
    header = distinct_titles(cells[start - 1])
    rows = fitted_rows(cells[start:], header, sheet, name)
    sites = _site_columns(header, rows, alphabet)
    lettered = [at for at in lettered if at != chain_column(header)]
    olds = [at for at in lettered if _WILD_TYPE_TITLE.search(header[at])]
    if not sites or (len(lettered) < 2 and olds == lettered):
        return None
    site = sites[0]
    if not olds and len(lettered) > 1:
        olds = [at for at in lettered if _is_fixed_by(rows, at, site)]
    news = [at for at in lettered if at not in olds]
    # The same letters may be given twice, in the one-letter and the three-letter code.
    if len({tuple(letter(row[at]) for row in spread_sample(rows)) for at in news}) != 1:
        raise InputError(
            f"In {name}, any of {examples([header[at] for at in news or olds], 8)} could hold the "
            "new letter. Title the wild type's column wt. Write multiple mutants in one column, as "
            "in K50R:A51G."
        )
    # With wild-type letters any column of positions will do, since they reveal its offset.
    if len(sites) > 1 and not olds and looks_numeric(rows[-1][site]):
        raise InputError(
            f"In {name}, any of {examples([header[at] for at in sites], 8)} could hold the "
            "position. Keep one, or add a column wt with the wild type's letters."
        )
    changes = [_change(row, site, olds, row[news[0]], alphabet) for row in rows]
    origin = f"spelled by {named_columns(header, [site, *olds[:1], news[0]])}"
    return Layout(header, rows, changes, (site, *lettered), origin, cells[: start - 1])


def matrix(sheet: Sheet, alphabet: Alphabet) -> Layout | None:
    """The `Layout` of a sheet that is a matrix of values, or else None.

    The matrix has a row for each position and a column for each new letter, or the reverse.
    """
    cells = sheet.rows
    if (found := _melted(cells, alphabet)) or len(cells) > 3 * HEADER_ROWS:
        return found
    return _melted(list(zip_longest(*cells, fillvalue="")), alphabet)


def _melted(cells: Rows, alphabet: Alphabet) -> Layout | None:
    """A `Layout` with a row for each filled cell of a matrix whose titles are the new letters."""
    letter = partial(parse_letter, alphabet=alphabet)
    needed = 0.7 * len(alphabet.letters[alphabet.residues])
    for start, header in enumerate(cells[:HEADER_ROWS], 1):
        news = [at for at, title in enumerate(header) if letter(title)]
        below = (cell for row in cells[start : start + 5] for cell in row)
        if len({header[at] for at in news}) == len(news) >= needed and any(
            map(looks_numeric, below)
        ):
            break
    else:
        return None
    rows, chain = [padded(row, len(header)) for row in cells[start:]], chain_column(header)
    # With no title to go by, the positions are in the first column.
    site = next((at for at in _site_columns(header, rows, alphabet) if at not in news), 0)
    olds = [at for at in _columns_of(rows, len(header), letter) if at not in (*news, chain)]
    melted, changes = [], []
    for row, at in product(rows, news):
        found = (
            None if MISSING.fullmatch(row[at]) else _change(row, site, olds, header[at], alphabet)
        )
        if found and found[0].old != found[0].new:
            _, number, old, new = found[0]
            melted.append(
                (f"{old}{number}{new}", row[at], *([] if chain is None else [row[chain]]))
            )
            changes.append(found)
    if not melted:
        return None
    titles = ("mutant", "value", "chain")[: len(melted[0])]
    origin = "the cells of a matrix of positions and new letters"
    return Layout(
        titles, tuple(melted), list(changes), (0,), origin, [*cells[: start - 1], header[:1]]
    )


def _is_fixed_by(rows: Rows, column: int, site: int) -> bool:
    """Whether `column` has one letter for each position in column `site`, as a wild type does."""
    seen = defaultdict(set)
    for row in rows:
        seen[row[site]].add(row[column])
    return all(len(letters) == 1 for letters in seen.values())


def _columns_of(rows: Rows, width: int, parse: Callable[[str], Any]) -> list[int]:
    """The columns in which most cells that are filled can be parsed."""
    columns = (
        [row[at] for row in spread_sample(rows) if row[at : at + 1] and row[at]]
        for at in range(width)
    )
    return [
        at
        for at, cells in enumerate(columns)
        if sum(bool(parse(cell)) for cell in cells) > len(cells) / 2
    ]


def _site_columns(header: Sequence[str], rows: Rows, alphabet: Alphabet) -> list[int]:
    """The columns that could hold positions, best first.

    They have a title such as "pos", or cells with the wild type in them, as in K50.
    """
    numbered = _columns_of(rows, len(header), partial(parse_site, alphabet=alphabet))
    lettered = set(numbered) - set(_columns_of(rows, len(header), looks_numeric))
    titled = {at for at in numbered if _POSITION_TITLE.search(header[at])}
    return sorted(titled | lettered, key=lambda at: (at not in titled, at not in lettered, at))


def _change(
    row: Sequence[str], site: int, olds: list[int], new: str, alphabet: Alphabet
) -> Changes:
    place, letter = parse_site(row[site], alphabet), parse_letter(new, alphabet)
    if not place or not letter:
        return None
    old = parse_letter(row[olds[0]], alphabet) if olds else None
    return [Change(0, place[0], old or place[1], letter)]
