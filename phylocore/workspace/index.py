"""Reading and writing `workspace.json`, the list of a workspace's contents."""

import contextlib
import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import msgspec

from phylocore.analysis.request import Request
from phylocore.domain.errors import PhylocoreError
from phylocore.formats.source import Source
from phylocore.workspace.migrations import DAMAGE, FORMAT_VERSION, WORKSPACE, upgraded
from phylocore.workspace.stored import StoredRequest
from phylocore.workspace.studies import Contents, Study

FILE_NAME = "workspace.json"


@dataclass(frozen=True)
class _Entry:
    """A request as the list holds it. `digests` gives the stored name of each file, by role."""

    request: StoredRequest
    digests: dict[str, Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]]


def encode(contents: Contents) -> bytes:
    """The bytes of `workspace.json` for these contents, in the present format."""

    def entry(request: Request | None) -> _Entry | None:
        if not request:
            return None
        digests = {role: source.path.name for role, source in request.sources.items()}
        return _Entry(StoredRequest.of(request), digests)

    studies = [
        vars(study) | {"request": entry(study.request), "opening": entry(study.opening)}
        for study in contents.studies
    ]
    document = {"format_version": FORMAT_VERSION} | vars(contents) | {"studies": studies}
    # JSON has no infinity, which a simulation's branches may be, so that is stored as a word.
    worded = json.loads(json.dumps(msgspec.to_builtins(document)), parse_constant=str)
    return msgspec.json.encode(worded)


def decode(content: bytes, files: Path) -> tuple[Contents, bool]:
    """The contents that can be read from `workspace.json`, and whether nothing was damaged.

    `files` is the folder of uploads. Raises NewerFormatError for a newer release's file.
    """
    try:
        document = upgraded(content, WORKSPACE, FILE_NAME)
        studies = [_unless_damaged(_study, entry, files) for entry in document["studies"]]
    except DAMAGE:
        return Contents(), False
    rest = _unless_damaged(_all_but_studies, document)
    contents = replace(rest or Contents(), studies=tuple(filter(None, studies)))
    return contents, all([rest, *studies])


def _all_but_studies(document: Any) -> Contents:
    return msgspec.convert(document | {"studies": ()}, Contents, strict=False)


def _study(stored: Any, files: Path) -> Study:
    def request(document: Any) -> Request:
        entry = msgspec.convert(document, _Entry)
        return entry.request.request(lambda role, name: Source(name, files / entry.digests[role]))

    requests = {name: request(stored[name]) for name in ("request", "opening") if stored.get(name)}
    return msgspec.convert(stored | requests, Study)


def _unless_damaged[Value](read: Callable[..., Value], *arguments: Any) -> Value | None:
    with contextlib.suppress(*DAMAGE, PhylocoreError):
        return read(*arguments)
    return None
