"""One visitor's families and uploads, kept on disk so that they outlast the server."""

import contextlib
import functools
import hashlib
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from typing import IO, Any

from filelock import FileLock

from phylocore.analysis.store import Store
from phylocore.formats.atomic import explaining_failure, patiently, replacing
from phylocore.formats.source import Source, file_digest
from phylocore.locations import data_folder
from phylocore.workspace import index
from phylocore.workspace.studies import Contents

_TOKEN = re.compile(r"[0-9a-f]{48}")
# The token of whoever runs the app for themselves. No visitor's token can equal it.
PERSONAL = "personal"


def new_token() -> str:
    """A new random secret, which opens one visitor's workspace."""
    return secrets.token_hex(24)


def is_token(text: Any) -> bool:
    """Whether `text` has the form of a visitor's token."""
    return isinstance(text, str) and bool(_TOKEN.fullmatch(text))


class Workspace:
    """The folder of one visitor's studies and uploads, which is found by their secret token.

    Uploads are stored under the digest of their content, so a file's name never becomes a path.
    They are kept apart from the stored results, and only their owner removes them.
    """

    def __init__(self, token: str) -> None:
        # A folder listing must not give away the token that opens it.
        self.owner = hashlib.sha256(token.encode()).hexdigest()[:32]
        self.folder = data_folder().absolute() / "workspaces" / self.owner
        self.store = Store(owner=self.owner)
        self.incoming = self.folder / "incoming"  # Downloads wait here until a study takes them.
        self._index, self._files = self.folder / index.FILE_NAME, self.folder / "files"

    def read(self) -> Contents:
        """The workspace's contents as they are on disk.

        A damaged list is copied aside and replaced by what can still be read of it, with a `notice`
        for the visitor.
        """
        if not self._index.exists():
            return Contents()
        with explaining_failure(f"{self._index.name} cannot be read", "Check its permissions."):
            content = patiently(self._index.read_bytes)
        contents, is_whole = index.decode(content, self._files)
        if is_whole:
            return contents
        aside = f"workspace.damaged-{hashlib.sha256(content).hexdigest()[:8]}.json"
        self._save(self.folder / aside, content)
        notice = (
            f"Your list of families was damaged, and has been set aside as {aside}. No uploaded "
            "file or result was deleted. Load again any family that is missing."
        )
        self._save(self._index, index.encode(contents := replace(contents, notice=notice)))
        return contents

    def change(self, edit: Callable[[Contents], Contents]) -> Contents:
        """Apply `edit` to the latest contents, save them, and return them.

        This holds a lock, so it undoes nothing done in another tab. The files of a study that the
        edit removes are deleted, unless another study has them too.
        """
        with self._locked():
            before = self.read()
            after = edit(before)
            self._save(self._index, index.encode(after))
            removed = before.without(*(study.id for study in after.studies))
            for path in _files_of(removed) - _files_of(after):
                _remove(path)
        return after

    def keep(self, name: str, stream: IO[bytes]) -> Source:
        """Store an upload under its digest, and return it as a source called `name`.

        `stream` must be seekable: it is read twice from its start, and never held whole.
        """
        stream.seek(0)
        digest = hashlib.sha256()
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
        stream.seek(0)
        path = self._files / digest.hexdigest()
        if file_digest(path) != path.name:  # A job may be reading the copy that is there.
            self._save(path, stream)
        return Source(name, path)

    def discard(self, sources: Iterable[Source]) -> None:
        """Delete these uploads, except any that a study uses."""
        with self._locked():
            for path in {source.path for source in sources} - _files_of(self.read()):
                if path.parent == self._files:
                    _remove(path)

    def adopt(self, sources: Mapping[str, Source]) -> dict[str, Source]:
        """Copy files into the workspace, and return the copies under the same roles."""
        copies = {}
        for role, source in sources.items():
            with source.path.open("rb") as stream:
                copies[role] = replace(self.keep(source.name, stream), origin=source.origin)
        return copies

    def absorb(self, other: Workspace) -> None:
        """Move another workspace's studies and files here, and only then delete that workspace."""
        if not other._index.exists():
            return
        theirs = other.read()
        for path in [*other._files.glob("*"), *other.folder.glob("workspace.damaged-*")]:
            self._save(self.folder / path.relative_to(other.folder), path.read_bytes())
        studies = index.decode(index.encode(theirs), self._files)[0].studies
        self.change(
            lambda ours: functools.reduce(
                Contents.added, studies, replace(ours, notice=theirs.notice or ours.notice)
            )
        )
        other.delete()

    def upload_size(self) -> int:
        """The total size of the uploads, in bytes."""
        return sum(path.stat().st_size for path in self._files.glob("*"))

    def delete(self) -> None:
        """Delete the workspace's studies and uploads. Its results stay in the store."""
        shutil.rmtree(self.folder, ignore_errors=True)

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        with self.saving(), FileLock(self.folder / "workspace.lock"):
            yield

    def _save(self, path: Path, content: bytes | IO[bytes]) -> None:
        with self.saving(), replacing(path) as file:
            shutil.copyfileobj(BytesIO(content) if isinstance(content, bytes) else content, file)
            file.flush()
            os.fsync(file.fileno())  # Unlike a result, a user's file cannot be made again.

    @contextlib.contextmanager
    def saving(self) -> Iterator[None]:
        """A context for anything that writes in the workspace's folder.

        It makes the folder, closed to other users, and turns a failed write into a plain message.
        """
        remedy = "What was loaded is unchanged. Free some space, or clear the stored results."
        with explaining_failure("The server could not save this", remedy):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._files.mkdir(exist_ok=True)
            yield


def _remove(upload: Path) -> None:
    patiently(lambda: upload.unlink(missing_ok=True))


def _files_of(contents: Contents) -> set[Path]:
    requests = (each for study in contents.studies for each in (study.request, study.opening))
    return {source.path for each in filter(None, requests) for source in each.sources.values()}
