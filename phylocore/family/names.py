"""Unique names for rows, and finding rows by the names that other programs give them."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Ints
from phylocore.formats.alignments.records import first_word
from phylocore.formats.notes import Notes, counted, examples

_PUNCTUATION = re.compile(r"[^A-Za-z0-9]")


def unique_names(headers: list[str], codes: Codes, notes: Notes) -> tuple[str, ...]:
    """The first word of each header, with `_copyN` added to repeats.

    A repeated name stays with its first row only if it always names the same sequence.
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
    """Each row's unique name, whole header and letters."""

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
        for texts, spell in self._spellings():
            if not free_labels or not free_rows:
                break
            rows_by_key = _grouped(texts, free_rows, spell)
            for key, group in _grouped(labels, free_labels, spell).items():
                rows = rows_by_key.get(key, [])
                if len(group) <= len(rows) and _identical(self.codes, rows):
                    for label, row in zip(group, rows, strict=False):
                        row_of_label[label] = row
                elif rows:
                    contested.update(group)
            taken = set(row_of_label)
            free_labels = [label for label in free_labels if row_of_label[label] < 0]
            free_rows = [row for row in free_rows if row not in taken]
        return np.array(row_of_label, int), [labels[at] for at in free_labels if at in contested]

    def _spellings(self) -> list[tuple[Sequence[str], Callable[[str], str]]]:
        return [
            (self.names, str),
            (self.headers, str),
            (self.headers, _plain),
            (self.names, _plain),
            (self.headers, first_word),
            (self.headers, lambda text: _plain(first_word(text))),
        ]


def _plain(text: str) -> str:
    return _PUNCTUATION.sub("_", text)


def _identical(codes: Codes, rows: list[int]) -> bool:
    return len(rows) == 1 or bool((codes[rows] == codes[rows[0]]).all())


def _grouped(
    texts: Sequence[str], members: Iterable[int], spell: Callable[[str], str] = str
) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for member in members:
        groups[spell(texts[member])].append(member)
    return groups
