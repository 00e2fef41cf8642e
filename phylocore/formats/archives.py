"""Reading a file's bytes, through any compression or zip archive.

Content is streamed once to check the limits before any is kept. A small file that expands past a
limit is therefore refused early, and takes almost no memory.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from io import BufferedReader, FileIO
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import ZipFile

from xopen import xopen

from phylocore.domain.errors import InputError, LimitError
from phylocore.formats import limits
from phylocore.formats.limits import Limit
from phylocore.formats.notes import examples
from phylocore.formats.source import Source

# Limits on how often certain bytes may occur, such as the line end or the > that starts a sequence.
type Marks = Mapping[bytes, Limit]
ZIP_START = b"PK\x03\x04"
# Workbooks and numpy's npz are zip files too, but are read whole by their own libraries.
_DOCUMENT_PARTS = {"[Content_Types].xml", "mimetype", "fields.npy"}
# Content of up to this many bytes is accepted however well it was compressed.
_ANY_EXPANSION = 50_000_000


def read_bytes(source: Source, marks: Marks) -> bytes:
    """The decompressed content of a file, or of the only file in a zip archive.

    Raises `InputError` if an archive holds several files. `marks` is as for `read_members`.
    """
    members = read_members(source, marks)
    if len(members) > 1:
        raise InputError(
            f"{source.name} holds several files: {examples(list(members), 8)}. Unpack it, and give "
            "the one that is meant."
        )
    return next(iter(members.values()), b"")


def read_members(source: Source, marks: Marks) -> dict[str, bytes]:
    """The decompressed content of each file in a zip archive, by name.

    Any other file, and a workbook or an npz model, gives one entry under its own name. Raises
    `LimitError` if the content is too large, or holds a byte more often than `marks` allows.
    """
    with _readable(source):
        limits.BYTES.check(source.path.stat().st_size, source.name)
        return _unpacked(source, marks)


@contextmanager
def _readable(source: Source) -> Iterator[None]:
    if not source.path.is_file():
        raise InputError(f"{source.name} was not found, or is not a file. Check its path.")
    try:
        yield
    except LimitError, MemoryError:
        raise
    except Exception as error:  # Each decompressor has error types of its own.
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{source.name} cannot be read ({cause}). Copy or download it again."
        ) from error


def _unpacked(source: Source, marks: Marks) -> dict[str, bytes]:
    with _nameless(source.path) as file:
        if file.read(len(ZIP_START)) != ZIP_START:
            return _expanded({source.name: partial(_nameless, source.path)}, source, marks)
        archive = ZipFile(file)
        check_size(sum(each.file_size for each in archive.infolist()), source)
        if _DOCUMENT_PARTS.intersection(archive.namelist()):
            return {source.name: source.path.read_bytes()}
        return _expanded(
            {name: partial(archive.open, name) for name in own_files(archive)}, source, marks
        )


def _expanded(
    openers: Mapping[str, Callable[[], IO[bytes]]], source: Source, marks: Marks
) -> dict[str, bytes]:
    size, counts = 0, Counter[bytes]()
    for opener in openers.values():
        with opener() as stored, xopen(stored, "rb", threads=0) as stream:
            is_fasta, in_row = stream.read(1) == b">", 0
            while chunk := stream.read(1 << 20):
                # One endless FASTA sequence could stay within every limit in `marks`.
                in_row = 0 if b">" in chunk else in_row + len(chunk)
                limits.ROW_BYTES.check(in_row * is_fasta, source.name)
                check_size(size := size + len(chunk), source)
                for mark, limit in marks.items():
                    counts[mark] += chunk.count(mark)
                    limit.check(counts[mark], source.name)
    members = {}
    for name, opener in openers.items():
        with opener() as stored, xopen(stored, "rb", threads=0) as stream:
            members[name] = stream.read()
    return members


def streamed_text(source: Source, size: int) -> Iterator[tuple[str, float]]:
    """Yield a file's text in pieces of `size` characters, each with the share read so far.

    No limit applies, because this is for sequence databases that may be larger than memory.
    """
    with _readable(source), _nameless(source.path) as stored:
        total = max(source.path.stat().st_size, 1)
        with xopen(stored, "rt", threads=0, encoding="utf-8-sig", errors="replace") as stream:
            while text := stream.read(size):
                yield text, stored.tell() / total


def first_bytes(path: Path) -> bytes:
    """The start of a file's decompressed content, or nothing if that cannot be read."""
    with suppress(Exception), _nameless(path) as stored, xopen(stored, "rb", threads=0) as stream:
        return stream.read(4096)
    return b""


def _nameless(path: Path) -> IO[bytes]:
    """The file opened with its name hidden, so that xopen goes by content and not by extension."""
    file = FileIO(path)
    file.name = ""
    return BufferedReader(file)


def own_files(archive: ZipFile) -> list[str]:
    """The names of an archive's files, without folders or hidden files such as those macOS adds."""
    names = (each.filename for each in archive.infolist() if not each.is_dir())
    return [name for name in names if not PurePosixPath(name).name.startswith(".")]


def check_size(size: int, source: Source) -> None:
    """Raise `LimitError` if `size` decompressed bytes is over the size or expansion limit."""
    limits.BYTES.check(size, source.name)
    if size > _ANY_EXPANSION:
        limits.EXPANSION.check(size // source.path.stat().st_size, source.name)
