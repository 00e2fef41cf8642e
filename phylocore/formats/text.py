"""Decoding files as text."""

from charset_normalizer import from_bytes

from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.archives import Marks, read_bytes
from phylocore.formats.source import Source

LINE_ENDS = {b"\n": limits.LINES, b"\r": limits.LINES}
_ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


def decode(content: bytes, source_name: str) -> str:
    """The bytes as text, with every line end as a line feed.

    ASCII, UTF-8, UTF-16 and Windows-1252 are accepted. Raises `InputError` for other content, and
    for a blank file.
    """
    # The library ranks encodings by how much the text looks like prose, which sequences and numbers
    # do not. So any encoding that is valid will do, and the strictest of them is taken.
    valid = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    found = min(valid, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    text = "" if found is None else str(found)
    if found is None or text.count("\0", 0, 1000) > 3:
        raise InputError(
            f"{source_name} is not text in UTF-8, UTF-16 or Windows' Western encoding. Save it as "
            "plain text in UTF-8."
        )
    if not text or text.isspace():
        raise InputError(f"{source_name} is empty. Check that it was saved or copied in full.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(source: Source, marks: Marks = LINE_ENDS) -> str:
    """A file's decompressed and decoded text. `marks` limits how often some bytes occur."""
    return decode(read_bytes(source, marks), source.name).rstrip("\0")
