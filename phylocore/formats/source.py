"""An input file, and telling whether it has changed."""

import contextlib
import hashlib
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Source:
    """A file, and the name that messages give it (uploads are stored under other names)."""

    name: str
    path: Path

    @classmethod
    def of(cls, path: str | Path) -> Source:
        return cls(Path(path).name, Path(path))


def file_digest(path: Path) -> str:
    """The SHA-256 of its content; empty if there is no such file, or it cannot be read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
