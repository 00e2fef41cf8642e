"""Files that are either whole or absent."""

import contextlib
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from phylocore.domain.errors import PhylocoreError

_PARTIAL = ".phylocore-partial-"
_ABANDONED_AFTER = 3600


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block succeeds."""
    partial = partial_path(path.parent)
    try:
        with partial.open("xb") as stream:
            yield stream
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def partial_path(folder: Path) -> Path:
    """A new hidden name for a file that is still being written."""
    return folder / (_PARTIAL + secrets.token_hex(8))


def remove_abandoned(folder: Path) -> None:
    """Delete what killed writers left an hour or more ago."""
    for partial in folder.glob(_PARTIAL + "*"):
        with contextlib.suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER:
                partial.unlink()


@contextlib.contextmanager
def explaining_failure(what: str, remedy: str) -> Iterator[None]:
    """Turn a full disk or a missing permission into a message."""
    try:
        yield
    except OSError as error:
        raise PhylocoreError(f"{what}: {error.strerror or error}. {remedy}") from error
