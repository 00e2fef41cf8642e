"""Tables in which a cell holds a whole mutant, such as K50R."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.family.scans.layouts import (
    HEADER_ROWS,
    MUTANT_TITLE,
    Changes,
    Layout,
    Rows,
    first_entry,
    fitted_rows,
    named_columns,
    padded,
)
from phylocore.formats.mutants import parse_changes, parse_column
from phylocore.formats.notes import examples, shortened
from phylocore.formats.numbers import MISSING, looks_numeric
from phylocore.formats.tables import Sheet, distinct_titles, preview, spread_sample

# ClinVar's column of this title lists one variant as each isoform numbers it.
_ALIASES_TITLE = "protein change"
_LISTING = re.compile(r"[\s,;]\w")


def is_list(lines: list[str], alphabet: Alphabet) -> bool:
    """Whether each line is one mutant, so that its commas or spaces join changes, not cells."""
    others = [line for line in lines if parse_changes(line, alphabet) is None]
    has_titles = others[:1] == lines[:1] and any(
        re.search(r"[\t;,|].*\w", line) for line in lines[:1]
    )
    has_values = any(looks_numeric(re.split(r"[\s;,|]", line)[-1]) for line in others[1:] or others)
    return 2 * len(others) <= len(lines) and not has_titles and not has_values


def whole_mutants(sheet: Sheet, alphabet: Alphabet, asked: str | None, name: str) -> Layout | None:
    """The sheet as a `Layout`, or None if no cell holds a whole mutant.

    `asked` is the title of the mutants' column, or several titles joined by +, if the user gave
    any. Raises AmbiguityError if none is given and several columns hold different mutants.
    """
    cells = sheet.rows
    sample = [*cells[:HEADER_ROWS], *spread_sample(cells)]
    counts = Counter(
        at for row in sample for at, cell in enumerate(row[:200]) if parse_changes(cell, alphabet)
    )
    if not counts:
        return None
    main = counts.most_common(1)[0][0]
    start = first_entry(cells, main, lambda cell: parse_changes(cell, alphabet) is not None)
    width = len(cells[start - 1]) if start else min(len(row) for row in sample if len(row) > main)
    titles = cells[start - 1] if start else [f"column {at + 1}" for at in range(width)]
    if not start:
        titles[main] = "mutant"
    header = distinct_titles(padded(titles, max(width, main + 1)))
    rows = fitted_rows(
        [
            row if len(row) <= len(header) else _rejoined(row, main, header, sheet, alphabet)
            for row in cells[start:]
        ],
        header,
        sheet,
        name,
    )
    columns = _choose_columns(header, rows, alphabet, asked, name)
    if len(columns) == 1:
        changes = parse_column([row[columns[0]] for row in rows], alphabet)
    else:
        changes = [_together([row[at] for at in columns], alphabet) for row in rows]
    if len(rows) == len(header) == 1 and len(changes[0] or ()) > 2 and _LISTING.search(rows[0][0]):
        raise InputError(
            f"The one line of {name} could be a list of mutants or one multiple mutant. Put each "
            "mutant on a line of its own, and join the changes of a multiple mutant with colons."
        )
    has_aliases = (
        header[columns[0]].lower() == _ALIASES_TITLE
        and any(multiple := [each for each in changes if each and len(each) > 1])
        and all(len({change[2:] for change in each}) == 1 for each in multiple)
    )
    origin = (
        f"in {named_columns(header, columns)}"
        + ", which lists each as several isoforms number it" * has_aliases
    )
    return Layout(header, rows, changes, columns, origin, cells[: max(start - 1, 0)], has_aliases)


def _rejoined(
    row: list[str], column: int, header: Sequence[str], sheet: Sheet, alphabet: Alphabet
) -> list[str]:
    """A row that is too long, with the pieces of a multiple mutant joined into one cell.

    Such a mutant spills into further cells if it holds the delimiter and lacks quotes.
    """
    end = column + len(row) - len(header) + 1
    joined = sheet.delimiter.join(row[column:end])
    if row[column + 1] and parse_changes(joined, alphabet):
        return [*row[:column], joined, *row[end:]]
    return row


def _choose_columns(
    header: tuple[str, ...], rows: Rows, alphabet: Alphabet, asked: str | None, name: str
) -> tuple[int, ...]:
    sample = list(spread_sample(rows))
    for at in range(len(header)):  # A column of second changes may be empty in nearly every row.
        if all(MISSING.fullmatch(row[at]) for row in sample):
            sample += islice(
                (row for row in rows if row[at] and not MISSING.fullmatch(row[at])), 20
            )
    parsed = [[parse_changes(row[at], alphabet) for row in sample] for at in range(len(header))]
    counts = [sum(map(bool, column)) for column in parsed]
    # A stray note that reads like a mutant does not make its column a candidate.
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
            bool(MUTANT_TITLE.fullmatch(header[at])),
            counts[at],
        )

    best = max(rivals or [0], key=merit)
    if all(_agree(parsed[best], parsed[at]) for at in rivals):
        return (best,)
    answers = [(title, f"{title} alone") for title in titles]
    answers.append(("+".join(titles), "all together, as one multiple mutant"))
    text = f"{name} has several columns of mutants: {examples(titles, 12)}. Which is meant?"
    raise AmbiguityError(Question(text, "mutant_column", tuple(answers), preview(header, rows)))


def _agree(first: list[Changes], second: list[Changes]) -> bool:
    """Whether two columns name the same mutants, perhaps in different numberings.

    Another numbering has few distinct offsets. That tells it from a column of second changes with
    the same letters, as in K48R beside K63R, where the offset varies from row to row.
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
