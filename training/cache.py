"""A cache of slow results on disk, so that an interrupted training run can resume."""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from phylocore.formats.atomic import replacing

scratch_option = click.option(
    "--examples",
    "scratch",
    type=Path,
    required=True,
    help="A folder for work in progress, up to 5 GB. Empty it after changing any code.",
)


def kept(path: Path, make: Callable[..., Any], *arguments: Any) -> Path:
    """Pickle `make(*arguments)` to `path` unless the file exists, and return the path.

    Only the path identifies a result, so a change of code or arguments goes unnoticed.
    """
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            pickle.dump(make(*arguments), file)
    return path


def recalled(path: Path) -> Any:
    """The result that `kept` stored at `path`."""
    return pickle.loads(path.read_bytes())
