"""Writing files atomically, so that a reader finds each one either whole or absent."""

import contextlib
import os
import secrets
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

from phylocore.domain.errors import PhylocoreError

_PARTIAL = ".phylocore-partial-"
_ABANDONED_AFTER = 3600
_SECONDS_OF_PATIENCE = 3.0


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` only if the block succeeds."""
    partial = partial_path(path.parent)
    try:
        with partial.open("xb") as stream:
            yield stream
        patiently(partial.replace, path)
    finally:
        partial.unlink(missing_ok=True)


def patiently[Result](action: Callable[..., Result], *arguments: object) -> Result:
    """Call `action`, and try again for a few seconds if Windows denies access.

    Windows will not replace or delete a file that is open. Another worker, a virus scanner or a
    syncing program may have any of our files open for a moment.
    """
    deadline = time.monotonic() + _SECONDS_OF_PATIENCE
    while True:
        try:
            return action(*arguments)
        except PermissionError:
            if os.name != "nt" or time.monotonic() > deadline:
                raise
        time.sleep(0.02)


def partial_path(folder: Path) -> Path:
    """A new hidden name for a file that is still being written."""
    return folder / (_PARTIAL + secrets.token_hex(8))


def remove_abandoned(folder: Path) -> None:
    """Delete the partial files that killed writers left in the folder over an hour ago."""
    for partial in folder.glob(_PARTIAL + "*"):
        with contextlib.suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_AFTER:
                partial.unlink()


@contextlib.contextmanager
def explaining_failure(what: str, remedy: str) -> Iterator[None]:
    """Turn an `OSError`, such as a full disk, into a `PhylocoreError` for the user.

    The message is `what` failed, then the system's reason, then the `remedy`.
    """
    try:
        yield
    except OSError as error:
        raise PhylocoreError(f"{what}: {error.strerror or error}. {remedy}") from error
