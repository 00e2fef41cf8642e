"""One visitor's families and uploads, kept on disk so that they outlast the server."""

import hashlib
import os
import re
import secrets
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import msgspec

from phylocore.analysis.request import Request
from phylocore.analysis.store import Store
from phylocore.formats.atomic import explaining_failure, replacing
from phylocore.formats.source import Source
from phylocore.locations import data_folder

_TOKEN = re.compile(r"[0-9a-f]{48}")


@dataclass(frozen=True)
class Study:
    """A family as a visitor has set it up."""

    title: str
    request: Request


@dataclass(frozen=True)
class Contents:
    """The first of `studies` is the one on screen."""

    format_version: int = 1
    studies: tuple[Study, ...] = ()
    triage: tuple[Study, ...] = ()


def new_token() -> str:
    return secrets.token_hex(24)


def is_token(text: Any) -> bool:
    return isinstance(text, str) and bool(_TOKEN.fullmatch(text))


class Workspace:
    """Files are stored under the digest of their content, so a name never becomes a path.
    They are kept apart from the stored results, and only their owner removes them."""

    def __init__(self, token: str) -> None:
        # A folder listing must not give away the token that opens it.
        self.owner = hashlib.sha256(token.encode()).hexdigest()[:32]
        self.folder = data_folder().absolute() / "workspaces" / self.owner
        self.store = Store(owner=self.owner)
        self._index, self._files = self.folder / "workspace.json", self.folder / "files"

    def read(self) -> Contents:
        if not self._index.exists():
            return Contents()
        return msgspec.json.decode(
            self._index.read_bytes(), type=Contents, dec_hook=lambda _, name: self._files / name
        )

    @property
    def current(self) -> Study | None:
        return next(iter(self.read().studies), None)

    def keep(self, name: str, stream: IO[bytes]) -> Source:
        content = stream.read()
        path = self._files / hashlib.sha256(content).hexdigest()
        self._save(path, content)
        return Source(name, path)

    def adopt(self, request: Request) -> Request:
        """The same request, on copies of its files."""
        copies = {}
        for role, source in request.sources.items():
            with source.path.open("rb") as stream:
                copies[role] = self.keep(source.name, stream)
        return replace(request, inputs=replace(request.inputs, **copies))

    def show(self, study: Study) -> None:
        """Put a study on screen, in place of any with the same title and alignment."""
        others = [other for other in self.read().studies if _identity(other) != _identity(study)]
        self.write(studies=(study, *others))

    def write(self, **changes: Any) -> None:
        contents = replace(self.read(), **changes)
        self._save(self._index, msgspec.json.encode(contents, enc_hook=lambda path: path.name))

    def upload_size(self) -> int:
        return sum(path.stat().st_size for path in self._files.glob("*"))

    def delete(self) -> None:
        """The families and their files."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _save(self, path: Path, content: bytes) -> None:
        remedy = "What was loaded is unchanged. Free some space, or clear the stored results."
        with explaining_failure("The server could not save this", remedy):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._files.mkdir(exist_ok=True)
            with replacing(path) as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())  # unlike a result, this cannot be made again


def _identity(study: Study) -> tuple[str, Source]:
    return study.title, study.request.inputs.alignment
