"""From a file to its bytes or its text."""

from io import BytesIO, TextIOWrapper

from xopen import xopen

from phylocore.domain.errors import InputError, LimitError
from phylocore.formats import limits
from phylocore.formats.source import Source


def read_bytes(source: Source) -> bytes:
    """The file's content, decompressed."""
    if not source.path.is_file():
        raise InputError(f"{source.name} was not found, or is not a file. Check its path.")
    limits.BYTES.check(source.path.stat().st_size, source.name)
    try:
        # Given no file name, xopen goes by content and cannot be misled by an extension.
        stored = source.path.read_bytes()
        # Measuring first means that a file which expands without end takes no memory.
        with xopen(BytesIO(stored), "rb", threads=0) as stream:
            size = 0
            while chunk := stream.read(1 << 20):
                limits.BYTES.check(size := size + len(chunk), source.name)
        with xopen(BytesIO(stored), "rb", threads=0) as stream:
            return stream.read()
    except (LimitError, MemoryError):
        raise
    except Exception as error:  # Each decompressor has error types of its own.
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"{source.name} cannot be read ({cause}). Copy or download it again."
        ) from error


def decode(content: bytes, source_name: str) -> str:
    """Text with plain line ends, and without the NULs that end MMseqs2's alignments."""
    text = TextIOWrapper(BytesIO(content), encoding="utf-8-sig", errors="replace").read()
    if text.count("\0", 0, 1000) > 3:
        raise InputError(
            f"{source_name} is not UTF-8 text: it may be UTF-16, a workbook or an archive. "
            "Save it as plain text or CSV in UTF-8."
        )
    limits.LINES.check(text.count("\n"), source_name)
    text = text.replace("\0", "")
    if not text or text.isspace():
        raise InputError(f"{source_name} is empty. Check that it was saved or copied in full.")
    return text


def read_text(source: Source) -> str:
    return decode(read_bytes(source), source.name)
