"""One visitor's families and uploads, kept on disk so that they outlast the server."""

import contextlib
import hashlib
import os
import re
import secrets
import shutil
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Annotated, Any

import msgspec

from phylocore.analysis.request import Request
from phylocore.analysis.store import Store
from phylocore.domain.errors import InputError
from phylocore.formats.atomic import explaining_failure, replacing
from phylocore.formats.source import Source
from phylocore.locations import data_folder
from phylocore.workspace.migrations import DAMAGE, FORMAT_VERSION, WORKSPACE, upgraded
from phylocore.workspace.stored import StoredRequest

_TOKEN = re.compile(r"[0-9a-f]{48}")


@dataclass(frozen=True)
class Study:
    """A family as a visitor has set it up."""

    title: str
    request: Request


@dataclass(frozen=True)
class Contents:
    """The first of `studies` is the one on screen, and `opening` takes its place once its files
    are read. `notice` is something that the visitor has yet to be told."""

    studies: tuple[Study, ...] = ()
    triage: tuple[Study, ...] = ()
    opening: tuple[Study, ...] = ()
    notice: str = ""


@dataclass(frozen=True)
class _StoredStudy:
    """`digests` name the stored files, by their role."""

    title: str
    request: StoredRequest
    digests: dict[str, Annotated[str, msgspec.Meta(pattern="^[0-9a-f]{64}$")]]


_LISTS = ("studies", "triage", "opening")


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
        """A damaged list is set aside, and whatever can still be read of it is kept."""
        if not self._index.exists():
            return Contents()
        with explaining_failure(f"{self._index.name} cannot be read", "Check its permissions."):
            content = self._index.read_bytes()
        contents, is_whole = self._decoded(content)
        if is_whole:
            return contents
        aside = f"workspace.damaged-{hashlib.sha256(content).hexdigest()[:8]}.json"
        self._save(self.folder / aside, content)
        notice = (
            f"Your list of families was damaged, and has been set aside as {aside}. No uploaded "
            "file or result was deleted. Load again any family that is missing."
        )
        self._write(contents := replace(contents, notice=notice))
        return contents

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
        return request.revised(**copies)

    def show(self, study: Study) -> None:
        """Put a study on screen, in place of any with the same title and alignment."""
        others = [other for other in self.read().studies if _identity(other) != _identity(study)]
        self.write(studies=(study, *others), opening=())

    def write(self, **changes: Any) -> None:
        self._write(replace(self.read(), **changes))

    def upload_size(self) -> int:
        return sum(path.stat().st_size for path in self._files.glob("*"))

    def delete(self) -> None:
        """The families and their files."""
        shutil.rmtree(self.folder, ignore_errors=True)

    def _decoded(self, content: bytes) -> tuple[Contents, bool]:
        """The entries that can be read, and whether that is all of them."""
        try:
            document = upgraded(content, WORKSPACE, self._index.name)
            lists = {name: list(map(self._study, document.get(name, ()))) for name in _LISTS}
        except DAMAGE:
            return Contents(), False
        kept: dict[str, Any] = {name: tuple(filter(None, found)) for name, found in lists.items()}
        contents = Contents(**kept, notice=str(document.get("notice", "")))
        return contents, all(map(all, lists.values()))

    def _study(self, entry: Any) -> Study | None:
        with contextlib.suppress(*DAMAGE, InputError):
            stored = msgspec.convert(entry, _StoredStudy)
            paths = {role: self._files / digest for role, digest in stored.digests.items()}
            request = stored.request.request(lambda role, name: Source(name, paths[role]))
            return Study(stored.title, request)
        return None

    def _write(self, contents: Contents) -> None:
        def stored(study: Study) -> _StoredStudy:
            digests = {role: source.path.name for role, source in study.request.sources.items()}
            return _StoredStudy(study.title, StoredRequest.of(study.request), digests)

        lists = {name: list(map(stored, getattr(contents, name))) for name in _LISTS}
        document = {"format_version": FORMAT_VERSION, **lists, "notice": contents.notice}
        self._save(self._index, msgspec.json.encode(document))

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
