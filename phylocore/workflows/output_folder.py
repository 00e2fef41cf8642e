"""A folder that holds the files of exactly one run, beside whatever else the user keeps there."""

import contextlib
import io
import itertools
import json
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
from filelock import FileLock

from phylocore.domain.errors import InputError
from phylocore.formats.atomic import (
    explaining_failure,
    partial_path,
    patiently,
    remove_abandoned,
    replacing,
)
from phylocore.formats.source import file_digest

type Writer = Callable[[BinaryIO], Any]
# Windows' error number for a file that another program has open.
_SHARING_VIOLATION = 32


def text(make: Callable[[], str]) -> Writer:
    """A writer that calls `make` only when the file is written, and writes its text as UTF-8."""
    return lambda stream: stream.write(make().encode())


def content(write: Writer) -> bytes:
    """The bytes that a writer writes."""
    write(stream := io.BytesIO())
    return stream.getvalue()


class OutputFolder:
    """A folder in which each run's files replace those of the run before.

    A hidden ledger, named after `ledger`, lists the files that phylocore wrote and their digests.
    No other file is ever deleted. Nor are the run's own `inputs`, whoever wrote them.
    """

    def __init__(self, path: Path, *, inputs: Iterable[Path] = (), ledger: str = "run") -> None:
        self.path, self._ledger_path = path, path / f".phylocore-{ledger}.json"
        self._inputs = {file.name for file in inputs if file.resolve().parent == path.resolve()}

    def check_free(self, names: Iterable[str]) -> None:
        """Create the folder, and check that files of these names can be written in it.

        Raises `InputError` if a name belongs to an input or to a file that phylocore did not write,
        or if Windows has an earlier result open. Call this before doing the work.
        """
        with self._explaining_failure():
            self.path.mkdir(parents=True, exist_ok=True)
        ours = self._ledger(names := list(names))
        for name in names:
            if name in self._inputs or (name not in ours and (self.path / name).exists()):
                cause = (
                    "is an input"
                    if name in self._inputs
                    else "exists, and phylocore did not write it"
                )
                raise InputError(
                    f"{self.path / name} {cause}. Move it, or choose another folder with --out."
                )

        for name in ours.keys() - self._inputs:
            _check_closed(self.path / name)

    def is_intact(self) -> bool:
        """Whether a run wrote files here, and all of them are present and unchanged."""
        ours = self._ledger()
        return bool(ours) and all(file_digest(self.path / name) == ours[name] for name in ours)

    def publish(self, files: Mapping[str, Writer]) -> list[str]:
        """Replace the earlier run's files, once all the new ones have been written in full.

        Earlier files that the user may have edited are renamed, and their new names are returned.
        """
        self.check_free(files)
        staged = {name: partial_path(self.path) for name in files}
        try:
            with self._explaining_failure():
                for name, write in files.items():
                    with staged[name].open("xb") as stream:
                        write(stream)
                with FileLock(self.path / ".phylocore.lock"):
                    self.check_free(files)  # A file may have been opened in the meantime.
                    return self._swap_in(staged)
        finally:
            for partial in staged.values():
                partial.unlink(missing_ok=True)

    def _swap_in(self, staged: dict[str, Path]) -> list[str]:
        new = {name: file_digest(partial) for name, partial in staged.items()}
        edited = []
        # Old files are removed in reverse order, so that a folder that has a run's last file
        # always has all the others.
        for name, digest in reversed(self._ledger(staged).items()):
            path = self.path / name
            if name in self._inputs:
                new[name] = digest
            elif path.is_file() and file_digest(path) in (digest, new.get(name)):
                patiently(path.unlink)
            elif path.exists():
                free = (f"{name}.edited-{number}" for number in itertools.count(1))
                edited.append(next(other for other in free if not (self.path / other).exists()))
                patiently(path.rename, self.path / edited[-1])
        with replacing(self._ledger_path) as stream:
            stream.write(json.dumps(new, indent=1).encode())
        for name, partial in staged.items():
            patiently(partial.replace, self.path / name)
        remove_abandoned(self.path)
        return edited

    def _ledger(self, about_to_write: Iterable[str] = ()) -> dict[str, str]:
        """The digest of each file that the earlier run wrote, by name.

        A damaged ledger shows that a run wrote here, but not what. The files `about_to_write` then
        count as written by phylocore and since edited, so the run goes on and none of them is lost.
        """
        try:
            entries = msgspec.json.decode(self._ledger_path.read_bytes(), type=dict[str, str])
        except FileNotFoundError:
            return {}
        except OSError, ValueError, msgspec.MsgspecError:
            return dict.fromkeys(about_to_write, "unknown")
        return {name: digest for name, digest in entries.items() if _is_file_name(name)}

    def _explaining_failure(self) -> contextlib.AbstractContextManager[None]:
        return explaining_failure(
            f"Files cannot be written in {self.path}",
            "Free some space, or choose another folder with --out.",
        )


def _check_closed(path: Path) -> None:
    """Raise `InputError` if another program has the file open, which only Windows reveals.

    Windows refuses to rename an open file, even to its own name.
    """
    try:
        patiently(path.replace, path)
    except OSError as error:
        if getattr(error, "winerror", None) == _SHARING_VIOLATION:
            raise InputError(
                f"{path} is open in another program. Close it, and run the command again."
            ) from error


def _is_file_name(name: str) -> bool:
    return Path(name).name == name and name not in ("", "..")
