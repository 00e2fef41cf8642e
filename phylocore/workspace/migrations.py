"""Bringing what an earlier release stored up to the present format.

To change a format, raise `FORMAT_VERSION` and add to both tables the function that turns a
document of the old version into one of the new.
"""

import contextlib
import hashlib
from collections.abc import Callable, Mapping
from typing import Any

import msgspec

from phylocore.domain.errors import InputError
from phylocore.version import VERSION

FORMAT_VERSION = 2
type Document = dict[str, Any]
type Migrations = Mapping[int, Callable[[Document], Document]]
# What decoding or migrating a damaged document can raise.
DAMAGE = (msgspec.MsgspecError, ValueError, KeyError, TypeError, AttributeError, RecursionError)


class NewerFormatError(InputError):
    """A file from a newer release. It is sound, so it must be neither repaired nor replaced."""


def upgraded(content: bytes, migrations: Migrations, file_name: str) -> Document:
    """The JSON document in `content`, brought up to the present format by `migrations`.

    Raises NewerFormatError, which names `file_name`, if the format is newer, and one of `DAMAGE` if
    the document is damaged.
    """
    document = msgspec.json.decode(content, type=Document)
    version = msgspec.convert(document["format_version"], int)
    if version > FORMAT_VERSION:
        raise NewerFormatError(
            f"{file_name} comes from a newer phylocore: it has format version {version}, and this "
            f"release ({VERSION}) reads versions up to {FORMAT_VERSION}. Upgrade to open it."
        )
    for old in range(version, FORMAT_VERSION):
        document = migrations[old](document)
    return document | {"format_version": FORMAT_VERSION}


def _workspace_1_to_2(document: Document) -> Document:
    """Version 1 had no ids, a separate list for Triage, and each digest beside its file's name."""

    def study(old: Any, kind: str) -> Any:
        with contextlib.suppress(*DAMAGE):  # One damaged entry must not cost the others.
            files = {role: file for role, file in old["request"]["inputs"].items() if file}
            names = {role: file["name"] for role, file in files.items()}
            digests = {role: file["path"] for role, file in files.items()}
            return {
                # Reading does not write, so every reading must give the same id.
                "id": hashlib.sha256(msgspec.json.encode([kind, old])).hexdigest()[:12],
                "title": old["title"],
                "request": {"request": old["request"] | {"files": names}, "digests": digests},
                "in_triage": kind == "triage",
                "is_listed": kind == "studies",
                "created": 0,
            }
        return None

    kinds = ("studies", "triage")
    return {"studies": [study(old, kind) for kind in kinds for old in document.get(kind, ())]}


# Each migration is keyed by the version that it upgrades. Version 2 of a saved analysis only added
# choices, and an older file gets their defaults.
SAVED_ANALYSIS: Migrations = {1: lambda document: document}
WORKSPACE: Migrations = {1: _workspace_1_to_2}
