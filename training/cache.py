"""Keeping slow results, so that a run which was cut off can go on."""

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
    """The file that holds `make(*arguments)`, which is made if it is not there."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            pickle.dump(make(*arguments), file)
    return path


def recalled(path: Path) -> Any:
    return pickle.loads(path.read_bytes())
