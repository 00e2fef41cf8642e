"""Declaring the settings and options that users can choose. This module imports nothing heavy.

A choice is a field of a dataclass, annotated with an `About`. The command line, the app's controls,
the keywords of `load` and the command that repeats a run are all made from those annotations.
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
    """What users are told about a choice, and which values it takes.

    `limits` are a number's inclusive bounds, and `step` is the increment of its control in the app.
    `titles` maps the allowed words to their names on screen. Give `table` instead if the words are
    the keys of a table that is slow to import: it returns that table, whose entries have a `title`
    and a `summary`. `automatic` says what None means. An `expert` choice appears under the app's
    Expert settings. `many` allows a file option to be given several times.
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
        """The command-line option, such as `--max-column-gaps`."""
        return "--" + self.name.replace("_", "-")

    def options(self) -> Mapping[str, str]:
        """The allowed words with their titles; empty if any value will do."""
        if self.about.table:
            return {name: entry.title for name, entry in self.about.table().items()}
        return self.about.titles or {}

    def checked(self, value: Any) -> Any:
        """The value in its declared type. Raises `InputError` if the value is not allowed.

        Converting the type lets 2 and 2.0 name the same stored result.
        """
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
        """The command-line arguments that set this choice to `value`."""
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
    """Check each choice of a frozen dataclass, and convert it in place to its declared type.

    Call this from `__post_init__`. Raises `InputError` for a value that is not allowed.
    """
    kind: Any = type(record)
    for name, choice in declared(kind).items():
        object.__setattr__(record, name, choice.checked(getattr(record, name)))


def check_choice(kind: str, value: str, choices: Iterable[str]) -> None:
    """Raise `InputError` unless `value` is among the `choices`. `kind` is the message's noun."""
    if value not in choices:
        raise InputError(f"There is no {kind} {value!r}. Choose from {', '.join(choices)}.")


def _kind(hint: Any) -> type:
    if get_origin(hint) is tuple:
        return tuple
    kind = next(iter(get_args(hint)), hint)  # the X of `X | None`
    return Path if isinstance(kind, TypeVar) else kind
