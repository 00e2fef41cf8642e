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

# These folders only present results, so an edit in them changes no key.
_PRESENTATION = {"_app", "cli", "figures", "ui"}


class Step[Result]:
    """The deferred call `function(*arguments, **options)`, which a `Runner` carries out.

    Any argument may be a step or a tuple of steps, and is replaced by the result. `function` must
    be defined at module level. If it has a parameter `work`, the runner supplies it.

    A step with a `title` is a stored step: it shows in progress reports, and its result is kept. A
    step without one is too quick to be worth either, and runs each time it is needed.
    """

    def __init__(self, function: Callable[..., Result], *arguments: Any, **options: Any) -> None:
        self.function, self.arguments, self.options = function, arguments, options
        self.title, self.cost = "", Cost()

    def stored(self, title: str, cost: Cost) -> Step[Result]:
        """Make this a stored step, with a title and an estimated cost, and return it."""
        self.title, self.cost = title, cost
        return self

    def part(self, attribute: str) -> Step[Any]:
        """A step that gives one attribute of this step's result."""
        return Step(getattr, self, attribute)

    @functools.cached_property
    def key(self) -> str:
        """The hexadecimal SHA-256 under which the result is stored."""
        name = f"{self.function.__module__}.{self.function.__qualname__}"
        content = (source_digest(), name, self.arguments, self.options)
        return hashlib.sha256(msgspec.msgpack.encode(content, enc_hook=_fingerprint)).hexdigest()

    @property
    def result_type(self) -> Any:
        """The function's return annotation, which the store needs to decode the result."""
        function = self.function
        return function if isinstance(function, type) else get_type_hints(function)["return"]

    def needs(self) -> Iterator[Step[Any]]:
        """The steps among this step's own arguments."""
        for argument in (*self.arguments, *self.options.values()):
            for item in argument if isinstance(argument, tuple) else (argument,):
                if isinstance(item, Step):
                    yield item

    def stored_needs(self) -> set[str]:
        """The keys of the stored steps that this one reads, directly or through unstored ones."""
        return set().union(
            *({need.key} if need.title else need.stored_needs() for need in self.needs())
        )


def given(value: Any) -> Step[Any]:
    """A step that returns `value`, so that a large input is hashed once however many use it."""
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
    """The SHA-256 of every file of the package on which a result can depend.

    It covers code and data such as weights, and leaves out the folders that only present results.
    """
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(package):
        skipped = {"__pycache__"} | (_PRESENTATION if Path(folder) == package else set())
        subfolders[:] = sorted(set(subfolders) - skipped)
        for path in (Path(folder, name) for name in sorted(names) if not name.startswith(".")):
            digest.update(f"{path.relative_to(package).as_posix()} {file_digest(path)}".encode())
    return digest.hexdigest()
