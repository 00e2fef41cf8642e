"""Unique names for rows, and finding rows by the names that other programs give them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from phylocore.domain.arrays import Codes, Ints
from phylocore.formats.alignments.records import first_word
from phylocore.formats.notes import Notes, counted, examples

type Spell = Callable[[str], str]
_PUNCTUATION = re.compile(r"[^A-Za-z0-9]")
_RANGE = re.compile(r"/[0-9]+-[0-9]+$")
_SPELLED_RANGE = re.compile(r"[/_][0-9]+[-_][0-9]+$")
# MAFFT's guide tree has each row's number before its name.
_MAFFT_NUMBER = re.compile(r"^[0-9]+_")
_MOST_WORDS = 10
# PHYLIP, ClustalW, PAML and PhyML cut names at these widths. At any other, a name that is the start
# of another, as seq1 is of seq10, is more likely another sequence's.
_CUT_WIDTHS = (10, 20, 30, 50, 100)


def unique_names(headers: list[str], codes: Codes, notes: Notes) -> tuple[str, ...]:
    """A unique name for each row: the first word of its header, with `_copyN` added to repeats.

    The first of the rows that share a name keeps it only if they all have the same sequence.
    """
    names = [first_word(header) or "unnamed" for header in headers]
    counts = Counter(names)
    repeats = _grouped(names, (row for row, name in enumerate(names) if counts[name] > 1))
    for name, rows in repeats.items():
        for copy, row in list(enumerate(rows, 1))[_identical(codes, rows) :]:
            names[row] = f"{name}_copy{copy}"
            while names[row] in counts:
                names[row] += "_"
    if repeats:
        notes.add(
            f"Renamed the copies of {counted(len(repeats), 'repeated name')} by adding _copy and "
            f"a number: {examples(list(repeats))}."
        )
    return tuple(names)


@dataclass(frozen=True, eq=False)
class RowNames:
    """An alignment's rows, for looking up by name.

    Each row has its unique name and its whole header. The (M, L) `codes` show whether rows that fit
    the same label are identical, in which case any of them will do.
    """

    names: Sequence[str]
    headers: Sequence[str]
    codes: Codes

    def match(self, labels: Sequence[str]) -> tuple[Ints, list[str]]:
        """The row of each label (−1 for none), and the labels that fit in several ways.

        Spellings are tried from the strictest to the loosest, each on what is still unmatched.
        """
        row_of_label = [-1] * len(labels)
        free_labels, free_rows = list(range(len(labels))), list(range(len(self.names)))
        contested: set[int] = set()
        for texts, spell_row, spell_label in self._spellings(labels):
            rows_by_key = _grouped(texts, free_rows, spell_row)
            for key, group in _grouped(labels, free_labels, spell_label).items():
                rows = rows_by_key.get(key, [])
                if len(group) <= len(rows) and _identical(self.codes, rows):
                    for label, row in zip(group, rows, strict=False):
                        row_of_label[label] = row
                elif rows:
                    contested.update(group)
            taken = set(row_of_label)
            free_labels = [label for label in free_labels if row_of_label[label] < 0]
            free_rows = [row for row in free_rows if row not in taken]
            if not free_labels or not free_rows:
                break
        return np.array(row_of_label, int), [labels[at] for at in free_labels if at in contested]

    def _spellings(self, labels: Sequence[str]) -> Iterator[tuple[Sequence[str], Spell, Spell]]:
        """The ways to compare rows with labels, strictest first.

        Each is the rows' texts, a function that makes a key of a row's text, and a function that
        makes a key of a label.
        """
        yield self.names, str, str
        yield self.headers, str, str
        yield self.headers, _plain, _plain
        yield self.names, _plain, _plain
        yield self.headers, first_word, first_word
        yield (
            self.headers,
            lambda text: _bare(first_word(text)),
            lambda text: _bare(first_word(text)),
        )
        is_numbered = all(map(_MAFFT_NUMBER.match, labels))

        def label(text: str) -> str:
            return _bare(_MAFFT_NUMBER.sub("", text) if is_numbered else text)

        yield self.headers, _bare, label
        # Where first words repeat, IQ-TREE adds further words until the names differ.
        for count in range(1, _MOST_WORDS):
            yield self.headers, partial(_first_words, count=count), label
        # Jalview adds a range. It comes off one side only, since two ranges are two domains.
        yield self.headers, lambda text: _bare(_RANGE.sub("", first_word(text))), label
        yield (
            self.headers,
            partial(_first_words, count=1),
            lambda text: label(_SPELLED_RANGE.sub("", text)),
        )
        if width := _cut_width([*map(label, labels)]) or _cut_width(self.names):
            yield (
                self.headers,
                lambda text: _bare(text[:width]),
                lambda text: _bare(label(text)[:width]),
            )


def _plain(text: str) -> str:
    return _PUNCTUATION.sub("_", text)


def _bare(text: str) -> str:
    """The text with underscores for punctuation, none at its ends, and no leading _R_.

    MAFFT puts _R_ before the names of the rows that it has reverse-complemented.
    """
    return _plain(text).removeprefix("_R_").strip("_")


def _first_words(text: str, count: int) -> str:
    return _bare(" ".join(text.split()[:count]))


def _cut_width(names: Sequence[str]) -> int:
    """The width at which these names seem to have been cut, as strict PHYLIP does; else 0."""
    width = max(map(len, names), default=0)
    return width if width in _CUT_WIDTHS else 0


def _identical(codes: Codes, rows: list[int]) -> bool:
    return len(rows) == 1 or bool((codes[rows] == codes[rows[0]]).all())


def _grouped(
    texts: Sequence[str], members: Iterable[int], spell: Spell = str
) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for member in members:
        groups[spell(texts[member])].append(member)
    return groups
