"""What reading chose, dropped, renamed or clamped, in words for the user."""

from collections.abc import Sequence
from dataclasses import dataclass, field


@dataclass
class Notes:
    """`warnings` are those of the `lines` that deserve prominence."""

    lines: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def add(self, line: str, *, warn: bool = False) -> None:
        self.lines.append(line)
        if warn:
            self.warnings.append(line)


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 row`, `2,000 rows`."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str) -> str:
    """Text from a file, cut to fit on one line of a message."""
    shown = "".join(letter if letter.isprintable() else " " for letter in text[:70])
    return shown + "…" * (len(text) > 70)


def examples(items: Sequence[str], most: int = 3) -> str:
    """`a, b, c, …`"""
    return ", ".join([*map(shortened, items[:most]), *["…"] * (len(items) > most)])


def listed(items: Sequence[str]) -> str:
    """`a, b and c`"""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
