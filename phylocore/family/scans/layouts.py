"""Finding the mutants in a sheet: whole in a column, split over columns, or as a matrix."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.formats.mutants import Change, parse_changes, parse_letter, parse_site
from phylocore.formats.notes import examples, shortened
from phylocore.formats.numbers import MISSING, looks_numeric
from phylocore.formats.tables import Sheet, distinct_titles, preview, spread_sample

Rows: TypeAlias = Sequence[Sequence[str]]
Changes: TypeAlias = list[Change] | None

_MUTANT_TITLE = re.compile(r"(?i)mutants?|mutations?|variants?|hgvs_?p(ro)?|protein consequence")
_POSITION_TITLE = re.compile(r"(?i)(?<![a-z])(pos|site|resi|res[ _.]?n|aa[ _.]?n|num)|Pos")
_WILD_TYPE_TITLE = re.compile(r"(?i)(?<![a-z])(wt|wild|ref|from|nat|orig|old|parent|aa[ _]?1)")
# ClinVar's column of this title lists one variant as each isoform numbers it.
_ALIASES_TITLE = "protein change"
_HEADER_ROWS = 30


@dataclass(frozen=True, eq=False)
class Layout:
    """A table with one mutant a row. `used` are the columns that spell the mutants.

    `origin` ends the sentence "The mutants are …", and `above` is any text over the header. With
    `has_aliases`, a row's changes are several names of one change.
    """

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    changes: list[Changes]
    used: tuple[int, ...]
    origin: str
    above: Rows
    has_aliases: bool = False


def is_list(lines: list[str], alphabet: Alphabet) -> bool:
    """Whether each line is one mutant, so that its commas or spaces join changes, not cells."""
    others = [line for line in lines if parse_changes(line, alphabet) is None]
    has_titles = others[:1] == lines[:1] and any(
        re.search(r"[\t;,|].*\w", line) for line in lines[:1]
    )
    has_values = any(looks_numeric(re.split(r"[\s;,|]", line)[-1]) for line in others[1:] or others)
    return 2 * len(others) <= len(lines) and not has_titles and not has_values


def find_layout(sheet: Sheet, alphabet: Alphabet, asked: str | None, name: str) -> Layout | None:
    """None if the sheet has no mutants. `asked` names the column or columns that have them."""
    cells = sheet.rows
    matrix = _matrix(cells, alphabet)
    if not matrix and len(cells) <= 3 * _HEADER_ROWS:
        width = max(map(len, cells), default=0)
        matrix = _matrix(list(zip(*(_padded(row, width) for row in cells), strict=True)), alphabet)
    return matrix or _whole(sheet, alphabet, asked, name) or _split(sheet, alphabet, name)


def _whole(sheet: Sheet, alphabet: Alphabet, asked: str | None, name: str) -> Layout | None:
    cells = sheet.rows
    sample = [*cells[:_HEADER_ROWS], *spread_sample(cells)]
    counts = Counter(
        at for row in sample for at, cell in enumerate(row[:200]) if parse_changes(cell, alphabet)
    )
    if not counts:
        return None
    main = counts.most_common(1)[0][0]
    start = _first_entry(cells, main, lambda cell: parse_changes(cell, alphabet) is not None)
    width = len(cells[start - 1]) if start else min(len(row) for row in sample if len(row) > main)
    titles = cells[start - 1] if start else [f"column {at + 1}" for at in range(width)]
    if not start:
        titles[main] = "mutant"
    header = distinct_titles(_padded(titles, max(width, main + 1)))
    rows = _fitted(
        [_rejoined(row, main, header, sheet, alphabet) for row in cells[start:]],
        header,
        sheet,
        name,
    )
    columns = _choose_columns(header, rows, alphabet, asked, name)
    changes = [_together([row[at] for at in columns], alphabet) for row in rows]
    multiple = [each for each in changes if each and len(each) > 1]
    has_aliases = (
        header[columns[0]].lower() == _ALIASES_TITLE
        and any(multiple)
        and all(len({change[2:] for change in each}) == 1 for each in multiple)
    )
    origin = (
        f"in {_named(header, columns)}"
        + ", which lists each as several isoforms number it" * has_aliases
    )
    return Layout(header, rows, changes, columns, origin, cells[: max(start - 1, 0)], has_aliases)


def _first_entry(cells: Rows, column: int, is_entry: Callable[[str], bool]) -> int:
    """The first row below the header, or 0 if there is no header.

    Titles and notes may stand above the header, and rows that hold no mutant below it.
    """
    top = [_padded(row, max(len(row), column + 1)) for row in cells[:_HEADER_ROWS]]
    end = next((at for at, row in enumerate(top) if is_entry(row[column])), len(top))

    def likeness(at: int) -> tuple[bool, int, bool, int]:
        row = top[at]
        is_titled = len(cells[at]) >= len(cells[-1]) and any(map(_MUTANT_TITLE.fullmatch, row))
        words = sum(bool(cell) and not looks_numeric(cell) for cell in row)
        return is_titled, words if row[column] else 0, not any(map(looks_numeric, row)), at

    return max(range(end), key=likeness, default=-1) + 1


def _rejoined(
    row: list[str], column: int, header: Sequence[str], sheet: Sheet, alphabet: Alphabet
) -> list[str]:
    """A multiple mutant that lacks its quotes spills into further cells."""
    if (spilled := len(row) - len(header)) > 0:
        joined = sheet.delimiter.join(row[column : column + spilled + 1])
        if row[column + 1] and parse_changes(joined, alphabet):
            return [*row[:column], joined, *row[column + spilled + 1 :]]
    return row


def _fitted(
    rows: Rows, header: Sequence[str], sheet: Sheet, name: str
) -> tuple[tuple[str, ...], ...]:
    for row in rows:
        if any(row[len(header) :]):
            raise InputError(
                f"{name}: the row “{shortened((sheet.delimiter or ' ').join(row))}” has more cells "
                "than the header. Give each column a title, and put quotes around cells that hold "
                "the delimiter."
            )
    return tuple(_padded(row, len(header)) for row in rows)


def _named(header: Sequence[str], columns: Sequence[int]) -> str:
    return f"the column{'s' * (len(columns) > 1)} " + ", ".join(
        f"“{shortened(header[at])}”" for at in columns
    )


def _padded(row: Sequence[str], width: int) -> tuple[str, ...]:
    return (*row[:width], *[""] * (width - len(row)))


def _choose_columns(
    header: tuple[str, ...], rows: Rows, alphabet: Alphabet, asked: str | None, name: str
) -> tuple[int, ...]:
    sample = spread_sample(rows)
    parsed = [[parse_changes(row[at], alphabet) for row in sample] for at in range(len(header))]
    counts = [sum(map(bool, column)) for column in parsed]
    # A stray note that reads like a mutant does not make its column a rival.
    filled = [sum(not MISSING.fullmatch(row[at]) for row in sample) for at in range(len(header))]
    rivals = [
        at
        for at, count in enumerate(counts)
        if count and (count == max(counts) or 4 * count > filled[at])
    ]
    titles = [header[at] for at in rivals]
    if asked is not None:
        named = [asked] if asked in header else [title.strip() for title in asked.split("+")]
        if not set(named) <= {title for title, count in zip(header, counts, strict=True) if count}:
            raise InputError(
                f"{name} has no column of mutants named “{shortened(asked)}”. Choose among: "
                f"{examples(titles, 12)}."
            )
        return tuple(map(header.index, named))

    def merit(at: int) -> tuple[bool, bool, int]:
        return (
            header[at].lower() != _ALIASES_TITLE,
            bool(_MUTANT_TITLE.fullmatch(header[at])),
            counts[at],
        )

    best = max(rivals or [0], key=merit)
    if all(_agree(parsed[best], parsed[at]) for at in rivals):
        return (best,)
    answers = [(title, f"{title} alone") for title in titles]
    answers.append(("+".join(titles), "all together, as one multiple mutant"))
    text = f"{name} has several columns of mutants: {examples(titles, 12)}."
    raise AmbiguityError(Question(text, "mutant_column", tuple(answers), preview(header, rows)))


def _agree(first: list[Changes], second: list[Changes]) -> bool:
    """Whether two columns name the same mutants, perhaps in different numberings.

    Two like changes, as in K48R beside K63R, differ by another offset in each row.
    """
    both = [(a, b) for a, b in zip(first, second, strict=True) if a and b]
    same = sum(set(a) <= set(b) for a, b in both)
    offsets = {
        a[0].number - b[0].number if [x[2:] for x in a] == [x[2:] for x in b] else None
        for a, b in both
    }
    is_shifted = None not in offsets and len(offsets) <= len(both) / 5
    return bool(both) and (same >= 0.9 * len(both) or is_shifted)


def _together(cells: Sequence[str], alphabet: Alphabet) -> Changes:
    parts = [parse_changes(cell, alphabet) for cell in cells if not MISSING.fullmatch(cell)]
    return None if None in parts or not parts else [each for part in parts for each in part or ()]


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


def _site_column(
    header: Sequence[str], rows: Rows, among: Sequence[int], alphabet: Alphabet
) -> int | None:
    """One with the wild type in it, as in K50, or else with a position's title."""
    numbered = [
        at
        for at in _columns_of(rows, len(header), lambda cell: parse_site(cell, alphabet))
        if at in among
    ]
    lettered = [
        at for at in numbered if not looks_numeric(_padded(rows[-1], len(header))[at] or "0")
    ]
    titled = [at for at in numbered if _POSITION_TITLE.search(header[at])]
    return next(iter([at for at in titled if at in lettered] + titled + lettered), None)


def _change(site: str, old: str, new: str, alphabet: Alphabet) -> Changes:
    place, letter = parse_site(site, alphabet), parse_letter(new, alphabet)
    if not place or not letter:
        return None
    return [Change(0, place[0], parse_letter(old, alphabet) or place[1], letter)]


def _split(sheet: Sheet, alphabet: Alphabet, name: str) -> Layout | None:
    """A column of positions, one of new letters, and usually one of wild-type letters."""
    cells = sheet.rows
    letters = _columns_of(
        cells, max(map(len, cells), default=0), lambda cell: parse_letter(cell, alphabet)
    )
    if not letters or not (
        start := _first_entry(cells, letters[0], lambda cell: bool(parse_letter(cell, alphabet)))
    ):
        return None
    header = distinct_titles(cells[start - 1])
    rows = _fitted(cells[start:], header, sheet, name)
    site = _site_column(header, rows, range(len(header)), alphabet) if rows else None
    if site is None:
        return None
    letters = [at for at in letters if at < len(header) and "chain" not in header[at].lower()]
    olds = [at for at in letters if _WILD_TYPE_TITLE.search(header[at])]
    if not olds and len(letters) > 1:
        olds = [at for at in letters if _is_fixed_by(rows, at, site)]
    news = [at for at in letters if at not in olds]
    if len(letters) < 2 and not news:
        return None
    # The same letters may be given twice, in the one-letter and the three-letter code.
    spelled = {tuple(parse_letter(row[at], alphabet) for row in spread_sample(rows)) for at in news}
    if len(spelled) != 1:
        raise InputError(
            f"In {name}, any of {examples([header[at] for at in news or olds], 8)} could hold the "
            "new letter. Title the wild type's column wt, and keep one column of new letters."
        )
    changes = [
        _change(row[site], row[olds[0]] if olds else "", row[news[0]], alphabet) for row in rows
    ]
    origin = f"spelled by {_named(header, [site, *olds[:1], news[0]])}"
    return Layout(header, rows, changes, (site, *letters), origin, cells[: start - 1])


def _is_fixed_by(rows: Rows, column: int, site: int) -> bool:
    seen = defaultdict(set)
    for row in rows:
        seen[row[site]].add(row[column])
    return all(len(letters) == 1 for letters in seen.values())


def _matrix(cells: Rows, alphabet: Alphabet) -> Layout | None:
    """A row for each position and a column for each new letter."""
    needed = 0.7 * len(alphabet.letters[alphabet.residues])
    for start, header in enumerate(cells[:_HEADER_ROWS], 1):
        letters = {
            at: letter for at, cell in enumerate(header) if (letter := parse_letter(cell, alphabet))
        }
        rows = [_padded(row, len(header)) for row in cells[start : start + 5]]
        has_values = any(looks_numeric(row[at]) for row in rows for at in letters)
        if len(set(letters.values())) == len(letters) >= needed and has_values:
            break
    else:
        return None
    rows = [_padded(row, len(header)) for row in cells[start:]]
    labels = [at for at in range(len(header)) if at not in letters]
    # With no title to go by, the positions are in the first column.
    site = _site_column(header, rows, labels, alphabet) or 0
    olds = [
        at
        for at in _columns_of(rows, len(header), lambda cell: parse_letter(cell, alphabet))
        if at in labels and "chain" not in header[at].lower()
    ]
    entries = [
        (changes[0], row[at])
        for row in rows
        for at in letters
        if not MISSING.fullmatch(row[at])
        if (changes := _change(row[site], row[olds[0]] if olds else "", header[at], alphabet))
        if changes[0].old != changes[0].new
    ]
    if not entries:
        return None
    melted = tuple((f"{old}{number}{new}", value) for (_, number, old, new), value in entries)
    above = [*cells[: start - 1], [header[at] for at in labels]]
    return Layout(
        ("mutant", "value"),
        melted,
        [[change] for change, _ in entries],
        (0,),
        "the cells of a matrix of positions and new letters",
        above,
    )
