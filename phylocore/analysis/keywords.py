"""Choices as plain keywords, which is how the API and the commands receive them."""

import inspect
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, cast

from phylocore.analysis.settings import Settings
from phylocore.domain.choices import About, Choice, check_choice, declared
from phylocore.domain.errors import InputError
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source

THREADS = About(
    "Threads", "How many threads to compute on.", (1, 4096), automatic="one for each core"
)


def sort_choices(**choices: Any) -> tuple[Inputs, ReadOptions, Settings]:
    """Sort keywords into the input files, the reading options and the settings.

    None stands for the default. Raises InputError for an unknown keyword or a bad value.
    """
    for name in choices:
        check_choice("option", name, declared(Inputs, ReadOptions, Settings))
    paths, options, settings = (
        {name: choices[name] for name in declared(record) if choices.get(name) is not None}
        for record in (Inputs, ReadOptions, Settings)
    )
    sources: dict[str, Any] = {}
    for name, given in paths.items():
        is_one = isinstance(given, str | os.PathLike)
        if not (is_one or declared(Inputs)[name].about.many):
            raise InputError(f"{name} takes the path of one file.")
        sources[name] = Source.of(given) if is_one else tuple(map(Source.of, given))
    return Inputs(**sources), ReadOptions(**options), Settings(**settings)


def takes_fields_of[**Arguments, Result](
    record: Callable[Arguments, Any],
) -> Callable[[Callable[..., Result]], Callable[Arguments, Result]]:
    """A decorator that presents a dataclass's fields as a function's parameters.

    Type checkers and `help` then see them in the signature, and each field's help is appended to
    the docstring. The function's behaviour does not change.
    """

    def decorate(function: Any) -> Any:
        choices, signature = declared(cast(Any, record)), inspect.signature(record)
        parameters = [
            parameter.replace(annotation=_annotation(choices[name]))
            for name, parameter in signature.parameters.items()
        ]
        function.__signature__ = inspect.signature(function).replace(parameters=parameters)
        lines = (f"    {name}: {choice.about.help}" for name, choice in choices.items())
        function.__doc__ = "\n".join([f"{function.__doc__}\n", *lines])
        return function

    return decorate


def _annotation(choice: Choice) -> Any:
    kind: Any = str | Path if choice.kind is Path else choice.kind
    kind = kind | Sequence[str | Path] if choice.about.many else kind
    return kind | None if choice.default is None else kind
