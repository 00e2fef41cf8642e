"""Notes that tell the user what reading chose, dropped or changed, and helpers to word them."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Notes:
    """The notes gathered while reading. `warnings` repeats the `lines` that deserve prominence."""

    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, line: str, *, warn: bool = False) -> None:
        """Add a note, and list it among the warnings too if `warn` is true."""
        self.lines.append(line)
        if warn:
            self.warnings.append(line)


def counted(count: int, noun: str, plural: str = "") -> str:
    """A count with its noun, as in `1 row` or `2,000 rows`. Give `plural` if it is irregular."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str) -> str:
    """Text from a file, cut to fit on one line of a message."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:70])
    return shown + "…" * (len(text) > 70)


def examples(items: Sequence[str], most: int = 3) -> str:
    """Up to `most` of the items for a message, as in `a, b, c, …`."""
    return ", ".join([*map(shortened, items[:most]), *["…"] * (len(items) > most)])


def listed(items: Sequence[str]) -> str:
    """One or more items as a phrase, as in `a, b and c`."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
