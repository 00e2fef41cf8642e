"""Results on disk, one file for each key. They hold no pickles."""

import contextlib
import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import msgspec
import numpy as np
from filelock import FileLock

from phylocore.domain.errors import InputError
from phylocore.formats.atomic import explaining_failure, patiently, remove_abandoned, replacing
from phylocore.locations import cache_folder

_SIZE = re.compile(r"([0-9]*\.?[0-9]+(?:e-?[0-9]+)?) *(?:([KMGT])i?B?)?", re.IGNORECASE)
DEFAULT_LIMIT_GB = 10.0
# Others write to the store too, so each writer measures it after adding this share of the limit.
_UNCHECKED_SHARE = 0.01
_OWN_FILE = re.compile(r"[0-9a-f]{64}\.result")


class Store:
    """A folder of results that many processes and people may share.

    Each `owner`, whose name must be usable as a folder's, leaves a claim on the results it uses. It
    can then clear its own without deleting anyone else's. Beyond the size limit, which
    PHYLOCORE_CACHE_GB sets, the results used longest ago are deleted.
    """

    def __init__(self, folder: Path | None = None, *, owner: str = "local") -> None:
        self.folder = (folder or cache_folder()).absolute()
        self.limit = _limit_in_bytes()
        self._claims = self.folder / "claims" / owner
        # Listing a large store takes longer than most steps, so this many bytes may be written
        # before it is listed again.
        self._unchecked_room = 0.0

    def path(self, key: str) -> Path:
        """The file for the result with this key, whether or not it exists."""
        return self.folder / f"{key}.result"

    def __contains__(self, key: str) -> bool:
        return self.path(key).is_file()

    def load(self, key: str, result_type: Any) -> Any:
        """The result with this key, decoded as `result_type`.

        Raises KeyError if it is missing, or damaged; a damaged file is also deleted.
        """
        try:
            with patiently(lambda: self.path(key).open("rb")) as file, np.load(file) as arrays:
                layout = arrays["layout"].tobytes()
                result = msgspec.msgpack.decode(
                    layout, type=result_type, dec_hook=lambda _, name: arrays[name]
                )
        except FileNotFoundError:
            raise KeyError(key) from None
        except MemoryError:
            raise
        except Exception:  # zipfile, numpy and msgspec each fail in many ways on changed bytes
            with contextlib.suppress(OSError):
                self.path(key).unlink()
            raise KeyError(key) from None
        with contextlib.suppress(OSError):  # a full disk must not stop results being read
            os.utime(self.path(key))
            self._claim(key)
        return result

    def save(self, key: str, result: Any) -> None:
        """Write a result atomically, as a zip of its arrays and a msgpack record of the rest."""
        arrays: dict[str, Any] = {}

        def set_aside(value: np.ndarray | np.generic) -> Any:
            if isinstance(value, np.generic):
                return value.item()
            arrays[name := str(len(arrays))] = value
            return name

        layout = np.frombuffer(msgspec.msgpack.encode(result, enc_hook=set_aside), np.uint8)
        with self._writing(key) as file:
            np.savez(file, layout=layout, **arrays)

    def adopt(self, file_name: str, content: bytes) -> None:
        """Add a result file from another store. A name that is not a result's is ignored."""
        if _OWN_FILE.fullmatch(file_name):
            with self._writing(Path(file_name).stem) as file:
                file.write(content)

    @contextlib.contextmanager
    def computing(self, key: str) -> Iterator[None]:
        """Hold the lock on a key, waiting for any other holder, so that it is computed once."""
        with self._explaining_failure():
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = FileLock(self.path(key).with_suffix(".lock")).acquire()
        with lock:
            yield

    def size(self, *, everyones: bool = False) -> int:
        """The bytes of the results that this owner has used, or with `everyones` of all."""
        files = self._results()
        return sum(
            size for _, size, path in files if everyones or (self._claims / path.stem).exists()
        )

    def clear(self, *, everyones: bool = False) -> None:
        """Delete the results that only this owner has used, or with `everyones` all results."""
        owners = self._owners() if everyones else [self._claims]
        keys = {claim.name for owner in owners for claim in owner.glob("*")}
        for owner in owners:
            shutil.rmtree(owner, ignore_errors=True)
        still_claimed = {claim.name for owner in self._owners() for claim in owner.glob("*")}
        for _, _, path in self._results():
            if (everyones or path.stem in keys) and path.stem not in still_claimed:
                self._delete(path)

    @contextlib.contextmanager
    def _writing(self, key: str) -> Iterator[BinaryIO]:
        with self._explaining_failure():
            self._claim(key)
            with replacing(self.path(key)) as file:
                yield file
                self._unchecked_room -= file.tell()
        if self._unchecked_room < 0:
            remove_abandoned(self.folder)
            self._evict(keep=self.path(key))

    def _claim(self, key: str) -> None:
        self._claims.mkdir(parents=True, exist_ok=True)
        (self._claims / key).touch()

    def _owners(self) -> list[Path]:
        return list(self._claims.parent.glob("*"))

    def _results(self) -> list[tuple[float, int, Path]]:
        """When each result was last used, its size and its path."""
        found = []
        for path in self.folder.glob("*.result"):
            with contextlib.suppress(FileNotFoundError):
                if _OWN_FILE.fullmatch(path.name):
                    status = path.stat()
                    found.append((status.st_mtime, status.st_size, path))
        return found

    def _evict(self, keep: Path) -> None:
        results = self._results()
        excess = sum(size for _, size, _ in results) - self.limit
        # A full store is cut a little further, or it would be listed again for every result.
        spare = _UNCHECKED_SHARE * self.limit
        for _, size, path in sorted(results) if excess > 0 else ():
            if excess > -spare and path != keep:
                self._delete(path)
                excess -= size
        self._unchecked_room = min(-excess, spare)

    def _delete(self, path: Path) -> None:
        claims = (owner / path.stem for owner in self._owners())
        for file in (path, path.with_suffix(".lock"), *claims):
            with contextlib.suppress(OSError):  # gone already, or open on Windows
                file.unlink()

    def _explaining_failure(self) -> contextlib.AbstractContextManager[None]:
        return explaining_failure(
            f"Results cannot be stored in {self.folder}",
            "Free some space, or name another folder in PHYLOCORE_CACHE, and try again.",
        )


def _limit_in_bytes() -> float:
    text = os.environ.get("PHYLOCORE_CACHE_GB", "").strip() or str(DEFAULT_LIMIT_GB)
    if not (found := _SIZE.fullmatch(text)):
        raise InputError(f"PHYLOCORE_CACHE_GB is {text!r}. Give a number of gigabytes, such as 10.")
    return float(found[1]) * 1000 ** "BKMGT".index((found[2] or "G").upper())
