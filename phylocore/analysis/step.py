"""A computation that has not run yet, and the key of its result.

The key is a SHA-256 of the function, of all its arguments and of the package's source. So no
setting can be forgotten in a key, and a setting changes only the steps that receive it.
"""

import functools
import hashlib
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np

from phylocore.compute.cost import Cost
from phylocore.formats.source import file_digest
from phylocore.locations import PACKAGE

_PRESENTATION = {"_app", "cli", "figures", "ui"}


class Step[Result]:
    """`function(*arguments, **options)`, where any argument may be a step or a tuple of steps.

    `function` is defined at module level, and gets a `work` too if it has that parameter.
    A step with a `title` shows in progress reports and has its result stored, by the
    function's return annotation. One without is glue, too quick to be worth either.
    """

    def __init__(self, function: Callable[..., Result], *arguments: Any, **options: Any) -> None:
        self.function, self.arguments, self.options = function, arguments, options
        self.title, self.cost = "", Cost()

    def stored(self, title: str, cost: Cost) -> Step[Result]:
        self.title, self.cost = title, cost
        return self

    def part(self, attribute: str) -> Step[Any]:
        return Step(getattr, self, attribute)

    @functools.cached_property
    def key(self) -> str:
        name = f"{self.function.__module__}.{self.function.__qualname__}"
        content = (source_digest(), name, self.arguments, self.options)
        return hashlib.sha256(msgspec.msgpack.encode(content, enc_hook=_fingerprint)).hexdigest()

    @property
    def result_type(self) -> Any:
        function = self.function
        return function if isinstance(function, type) else get_type_hints(function)["return"]

    def needs(self) -> Iterator[Step[Any]]:
        for argument in (*self.arguments, *self.options.values()):
            for item in argument if isinstance(argument, tuple) else (argument,):
                if isinstance(item, Step):
                    yield item

    def stored_needs(self) -> set[str]:
        """The keys of the stored results that it reads, itself or through glue."""
        return set().union(
            *({need.key} if need.title else need.stored_needs() for need in self.needs())
        )


def given(value: Any) -> Step[Any]:
    """A large input as a step, so that it is hashed once however many steps use it."""
    return Step(_itself, value)


def _itself(value: Any) -> Any:
    return value


def _fingerprint(value: Any) -> Any:
    if isinstance(value, Step):
        return value.key
    if isinstance(value, np.ndarray | np.generic):
        return (
            value.dtype.str,
            value.shape,
            hashlib.sha256(np.ascontiguousarray(value).data).digest(),
        )
    if isinstance(value, Path):
        return file_digest(value)
    raise NotImplementedError(f"A step cannot take a {type(value).__name__}.")


@functools.cache
def source_digest(package: Path = PACKAGE) -> str:
    """Of every file that a result can depend on, at any depth: code, and data such as weights."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(package):
        skipped = {"__pycache__"} | (_PRESENTATION if Path(folder) == package else set())
        subfolders[:] = sorted(set(subfolders) - skipped)
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            digest.update(f"{path.relative_to(package).as_posix()} {file_digest(path)}".encode())
    return digest.hexdigest()
