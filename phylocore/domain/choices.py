"""How a choice that users can make is declared. Imports nothing heavy.

A choice is a field of a dataclass, annotated with an `About`. The command line, the app's
controls, the keywords of `load` and the command that repeats a run are all made from that.
"""

import functools
import math
import numbers
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin, get_type_hints

from phylocore.domain.errors import InputError


@dataclass(frozen=True)
class About:
    """What users are told of a choice, and which values it takes.

    `titles` gives the allowed words, each with its name on screen. `table` takes their place
    where they are the keys of a table that is slow to import, and whose entries have a `title`
    and a `summary`. `automatic` says what None means. An `expert` choice appears under the
    app's Expert settings. A file may be given `many` times.
    """

    label: str
    help: str
    limits: tuple[float, float] = (-math.inf, math.inf)
    step: float = 1
    titles: Mapping[str, str] | None = field(default=None, hash=False)
    table: Callable[[], Mapping[str, Any]] | None = None
    automatic: str = ""
    expert: bool = False
    many: bool = False


@dataclass(frozen=True)
class Choice:
    """One declared field. `kind` is bool, int, float, str, tuple (of words) or Path."""

    name: str
    kind: type
    default: Any
    about: About

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def options(self) -> Mapping[str, str]:
        """The allowed words with their titles; empty if any value will do."""
        if self.about.table:
            return {name: entry.title for name, entry in self.about.table().items()}
        return self.about.titles or {}

    def checked(self, value: Any) -> Any:
        """The value in its declared type, so that 2 and 2.0 name the same stored result."""
        if value is self.default or self.kind is Path:
            return value
        if self.kind is tuple:
            return self._checked_words(value)
        if self.kind is str:
            return self._checked_word(value)
        if self.kind is bool:
            if value not in (True, False):
                raise InputError(f"{self.name} is {value!r}. Choose from True and False.")
            return bool(value)
        return self._checked_number(value)

    def words(self, value: Any) -> list[str]:
        """What sets this value on the command line."""
        if self.kind is bool:
            return [self.flag if value else f"--no-{self.flag[2:]}"]
        return [self.flag, ",".join(value) if self.kind is tuple else str(value)]

    def _checked_word(self, value: Any) -> str:
        if not isinstance(value, str):
            raise InputError(f"{self.name} is {value!r}. Give it as text.")
        if value != self.default and (options := self.options()):
            check_choice(self.about.label.lower(), value, options)
        return value

    def _checked_words(self, values: Sequence[str]) -> tuple[str, ...]:
        noun, options = self.name.removesuffix("s"), self.options()
        if not values:
            raise InputError(f"No {noun} is named. Choose from {', '.join(options)}.")
        for value in values:
            check_choice(noun, value, options)
        return tuple(dict.fromkeys(values))

    def _checked_number(self, value: Any) -> float:
        lowest, highest = self.about.limits
        if not isinstance(value, numbers.Real) or (self.kind is int and value % 1 != 0):
            number = "a whole number" if self.kind is int else "a number"
            raise InputError(f"{self.name} is {value!r}. Give {number}.")
        if not lowest <= float(value) <= highest:
            raise InputError(f"{self.name} is {value}. Choose from {lowest:g} to {highest:g}.")
        return self.kind(value)


@functools.cache
def declared(*records: type) -> dict[str, Choice]:
    """The choices among the fields of these dataclasses, by name and in order."""
    choices = {}
    for record in records:
        hints = get_type_hints(record, include_extras=True)
        for entry in fields(record):
            if get_origin(hints[entry.name]) is Annotated:
                hint, about = get_args(hints[entry.name])
                choices[entry.name] = Choice(entry.name, _kind(hint), entry.default, about)
    return choices


def check_fields(record: Any) -> None:
    """For a frozen dataclass's `__post_init__`: refuse bad values, and settle their types."""
    kind: Any = type(record)
    for name, choice in declared(kind).items():
        object.__setattr__(record, name, choice.checked(getattr(record, name)))


def check_choice(kind: str, value: str, choices: Iterable[str]) -> None:
    if value not in choices:
        raise InputError(f"There is no {kind} {value!r}. Choose from {', '.join(choices)}.")


def _kind(hint: Any) -> type:
    if get_origin(hint) is tuple:
        return tuple
    kind = next(iter(get_args(hint)), hint)  # the X of `X | None`
    return Path if isinstance(kind, TypeVar) else kind
