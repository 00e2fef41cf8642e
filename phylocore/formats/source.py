"""Input files, with their origins and digests."""

import contextlib
import datetime
import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from phylocore.formats.atomic import replacing

# A download's origin is kept beside it, in a file whose name has this added.
ORIGIN_ENDING = ".source.json"


@dataclass(frozen=True)
class Origin:
    """The service or search that a file came from, its address or database, and the ISO date."""

    service: str
    address: str
    date: str

    @classmethod
    def today(cls, service: str, address: str) -> Origin:
        """An origin with today's local date."""
        return cls(service, address, datetime.date.today().isoformat())


@dataclass(frozen=True)
class _Receipt:
    """The content of an origin file: the origin, and the digest of the file that it describes."""

    origin: Origin
    sha256: str


@dataclass(frozen=True)
class Source:
    """An input file, and the name that messages give it.

    Uploads are stored under other names, so `name` need not be that of `path`. `origin` is set for
    the result of a download or a search.
    """

    name: str
    path: Path
    origin: Origin | None = None

    @classmethod
    def of(cls, path: str | Path) -> Source:
        """The source at a path, with its recorded origin unless the file has since been edited."""
        path, origin = Path(path), None
        with contextlib.suppress(OSError, ValueError, msgspec.MsgspecError):
            receipt = msgspec.json.decode(_receipt_path(path).read_bytes(), type=_Receipt)
            origin = receipt.origin if receipt.sha256 == file_digest(path) else None
        return cls(path.name, path, origin)


def record_origin(path: Path, origin: Origin) -> Source:
    """Write down where a file came from, for `Source.of` to find."""
    with replacing(_receipt_path(path)) as file:
        file.write(msgspec.json.format(msgspec.json.encode(_Receipt(origin, file_digest(path)))))
    return Source(path.name, path, origin)


def _receipt_path(path: Path) -> Path:
    return path.with_name(path.name + ORIGIN_ENDING)


def file_digest(path: Path) -> str:
    """The hex SHA-256 of a file's content, or an empty string if the file cannot be read."""
    with contextlib.suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""
