"""Keywords, as the API and the commands take them."""

from dataclasses import fields
from typing import Any

from phylocore.analysis.settings import Settings, check_choice
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source


def sort_choices(**choices: Any) -> tuple[Inputs, ReadOptions, Settings]:
    """Deal keywords out to the three records that hold them. None means the default."""
    names = [[field.name for field in fields(kind)] for kind in (Inputs, ReadOptions, Settings)]
    for name in choices:
        check_choice("option", name, tuple(known for group in names for known in group))
    paths, options, settings = (
        {name: choices[name] for name in group if choices.get(name) is not None} for group in names
    )
    sources = {name: Source.of(path) for name, path in paths.items()}
    return Inputs(**sources), ReadOptions(**options), Settings(**settings)
