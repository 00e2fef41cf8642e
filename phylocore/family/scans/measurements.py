"""Choosing the measured column of a mutant table, and whether high or low values are fitter."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.family.inputs import NO_MEASUREMENT, ReadOptions
from phylocore.family.scans.layouts import Layout
from phylocore.formats.notes import Notes, counted, examples, shortened
from phylocore.formats.numbers import are_numbers, are_row_numbers, parse_numbers
from phylocore.formats.tables import preview, spread_sample


def _words(*patterns: str) -> re.Pattern[str]:
    """A pattern that finds any of `patterns` as whole words of a title tidied by `_spaced`."""
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


_USUAL = re.compile(r"(dms )?score|fitness|effect|measurement")
_UNTITLED = re.compile(r"(?i)|values?|column [0-9]+")
_MEASURED = _words("measured", "observed", "exp", "experimental", "fitness")
# Titles of columns that number or place a row, or give the error of another column.
_NEVER = re.compile(
    r"|no|n|row|index|unnamed.*|entry|residue|column|segment|start|stop|end|chr|codon"
    r"|(.* )?(ids?|pos|position|site|resi|res ?num|chromosome|chrom|location|year)"
    r"|(.* )?(sd|se|sem|std|stdev|stderr|error|sigma|p ?value)"
)
# Titles that are seldom the measurement: conditions, counts, and other programs' predictions.
_SELDOM = _words(
    "p ?h|t|temp|temperature|conc|concentration|time|replicates?|rep|batch|plate|number|num",
    "reads?|counts?|barcodes?|depth|coverage|rsa|sasa|p ?lddt",
    "pred[a-z]*|alpha ?missense|am pathogenicity|cadd|revel|sift|poly ?phen2?|eve|esm.*|gemme",
)
# Exports of ClinVar and gnomAD are full of numbers that measure nothing.
_CATALOGUE = _words("variation ?id|allele ?id|gnom ?ad id|allele (count|number|frequency)")
_LOWER_IS_FITTER = _words(
    "pathogenic|pathogenicity|damage|damaging|deleterious|deleteriousness|disease|lof|loss|defect"
)
_EITHER_WAY = _words(
    "d?d ?g[a-z0-9]*|delta ?g|energy|kcal|kj|k ?[dim]|[ie]c ?50|label|class|target|rank|non|not",
    "fold ?x|rosetta|toxicity|aggregation|cost|penalty|risk|severity|impact|sensitivity",
    "instability|destabili[a-z]*|depletion",
)
_HARMFUL = (
    r"(likely[ _-])?(pathogenic|deleterious|damaging)|probably[ _]damaging|disease|l?p|lp/p|p/lp"
)
_HARMLESS = r"(likely[ _-])?(benign|neutral|tolerated)|polymorphism|l?b|lb/b|b/lb"
_CLASSES = {
    value: re.compile(rf"({words})(/({words}))?", re.IGNORECASE)
    for value, words in ((1.0, _HARMFUL), (0.0, _HARMLESS))
}
_TRUTH = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True, eq=False)
class Measurement:
    """The measured column of a mutant table. `title` is None if there is no such column.

    `fitness` has a value for each row, or NaN. It is negated if `lower_is_fitter`, so that higher
    is always fitter. `others` has the titles of all the columns that could serve, including this
    one.
    """

    title: str | None
    fitness: Floats
    lower_is_fitter: bool
    others: tuple[str, ...]


def read_measurement(
    table: Layout, delimiter: str, options: ReadOptions, name: str, notes: Notes
) -> Measurement:
    """The table's measurement, as `options` names it or as the columns' titles suggest.

    A column of labels such as pathogenic and benign also serves. `name` is the file's, for
    messages. Raises AmbiguityError if the column, or which way is fitter, is unclear.
    """
    sample = spread_sample(table.rows)
    columns = [at for at in range(len(table.header)) if at not in table.used]
    numeric = [at for at in columns if are_numbers(_as_digits([row[at] for row in sample]))]
    labelled = [at for at in columns if at not in numeric and _has_both_classes(table, at)]
    usable = {table.header[at]: at for at in sorted(numeric + labelled)}
    title = _choose(table, usable, labelled, options.measurement, name)
    if title is None:
        offered = [title for title, at in usable.items() if not _labels_rows(table, title, at)]
        unused = f" To use one of {examples(offered, 8)}, name it as --measurement."
        notes.add(
            f"{name} has no column of measurements."
            + unused * bool(offered and not options.measurement)
        )
        return Measurement(None, np.full(len(table.rows), np.nan), False, tuple(usable))
    cells = [row[usable[title]] for row in table.rows]
    if usable[title] in labelled:
        values, is_lower, way = _classes(cells), True, "pathogenic as 1 and benign as 0"
    else:
        values = parse_numbers(_as_digits(cells), delimiter, name)
        is_lower = _is_lower_fitter(table, title, values, options.lower_is_fitter, name)
        way = f"{'lower' if is_lower else 'higher'} taken as fitter"
    notes.add(f"The measurement is the column “{shortened(title)}” of {name}, with {way}.")
    if missing := [cells[row] or "empty" for row in np.flatnonzero(np.isnan(values))]:
        shown = examples(list(dict.fromkeys(missing)))
        notes.add(f"No measurement in {counted(len(missing), 'row')} ({shown}).")
    return Measurement(title, 0 - values if is_lower else values, is_lower, tuple(usable))


def _choose(
    table: Layout, usable: dict[str, int], labelled: list[int], asked: str | None, name: str
) -> str | None:
    if asked in usable:
        return asked
    if asked == NO_MEASUREMENT:
        return None
    if asked is not None:
        raise InputError(
            f"{name} has no column of numbers named “{shortened(asked)}”. Choose among: "
            f"{examples([*usable, NO_MEASUREMENT], 12)}."
        )
    titles = [title for title, at in usable.items() if not _labels_rows(table, title, at)]
    if usual := [title for title in titles if _USUAL.fullmatch(_spaced(title))]:
        titles = [title for title in titles if title in usual or _MEASURED.search(_spaced(title))]
    elif any(_CATALOGUE.search(_spaced(title)) for title in table.header):
        titles = [title for title in titles if usable[title] in labelled]
    if all(
        _SELDOM.search(_spaced(title)) and not _MEASURED.search(_spaced(title)) for title in titles
    ):
        return None
    if len(titles) == 1:
        return titles[0]
    answers = (
        *((title, title) for title in titles[:30]),
        (NO_MEASUREMENT, "only score the mutants"),
    )
    text = f"Several columns of {name} could be the measurement. Which is it?"
    raise AmbiguityError(Question(text, "measurement", answers, _preview(table, titles)))


def _labels_rows(table: Layout, title: str, column: int) -> bool:
    """Whether a column of numbers cannot be the measurement.

    Its title may rule it out, or it may count the rows or follow the residue numbers.
    """
    if _NEVER.fullmatch(_spaced(title)):
        return True
    cells = [row[column] for row in table.rows]
    if _USUAL.fullmatch(_spaced(title)) or len(cells) < 5:
        return False
    singles = [
        (cell, changes[0].number)
        for cell, changes in spread_sample(list(zip(cells, table.changes, strict=True)))
        if changes and len(changes) == 1
    ]
    offsets = {
        int(cell) - number if cell.isdecimal() and len(cell) < 13 else None
        for cell, number in singles
    }
    is_position = len(offsets) == 1 and None not in offsets and len(set(singles)) > 2
    return is_position or are_row_numbers(cells)


def _is_lower_fitter(
    table: Layout, title: str, values: Floats, asked: bool | None, name: str
) -> bool:
    if asked is not None:
        return asked
    # If the title is as vague as "value", the file's name and the text above the table are read.
    described = title
    if _UNTITLED.fullmatch(title):
        described = " ".join([name, *(cell for row in table.above for cell in row)])
    is_harm = bool(_LOWER_IS_FITTER.search(_spaced(described)))
    # Only a column's own title can show harm: pathogenic.csv may well hold activities.
    if not _EITHER_WAY.search(_spaced(described)) and (described == title or not is_harm):
        return is_harm
    known = values[np.isfinite(values)]
    text = (
        f"Which way round are the values of “{shortened(title)}” in {name}? Sources differ in the "
        f"sign that they give such values. These run from {min(known, default=0):.3g} to "
        f"{max(known, default=0):.3g}, and {(known > 0).sum():,} of {len(known):,} are positive."
    )
    answers = (
        (True, "low values are fitter, as for ΔΔG from FoldX or Rosetta"),
        (False, "high values are fitter"),
    )
    raise AmbiguityError(Question(text, "lower_is_fitter", answers, _preview(table, [title])))


def _spaced(title: str) -> str:
    """A title such as `GRCh38Location` or `aa_pos` as lower-case words, with Δ as d."""
    title = re.sub(r"(?<=[a-z0-9])(?=[A-Z][a-z]|ID)|\(s\)", " ", re.sub("[Δ∆δ]", "d", title))
    return " ".join(re.findall(r"[^\W_]+", title.lower()))


def _as_digits(cells: Sequence[str]) -> list[str]:
    return [_TRUTH.get(cell.lower(), cell) for cell in cells]


def _classes(cells: Sequence[str]) -> Floats:
    """1 for pathogenic, 0 for benign, and NaN for anything else, such as uncertain."""
    found = {
        cell: next((value for value, words in _CLASSES.items() if words.fullmatch(cell)), np.nan)
        for cell in set(cells)
    }
    return np.array([found[cell] for cell in cells])


def _has_both_classes(table: Layout, column: int) -> bool:
    cells = {row[column] for row in table.rows}
    # Among many other words, a P and a B are more likely letters of something else.
    is_few = len(cells) <= 20 and (len(cells) <= 6 or max(map(len, cells)) > 1)
    return is_few and {0.0, 1.0} <= set(_classes(list(cells)).tolist())


def _preview(table: Layout, titles: list[str]) -> tuple[tuple[str, ...], ...]:
    columns = [*table.used, *map(table.header.index, titles)]
    header, *rows = ([row[at] for at in columns] for row in (table.header, *table.rows[:10]))
    return preview(header, rows)
