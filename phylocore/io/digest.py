"""Telling whether a file has changed."""

import hashlib
from pathlib import Path


def file_digest(path: Path) -> str:
    """The SHA-256 of its content; empty if there is no such file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
