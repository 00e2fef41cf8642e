"""PIR and GCG's MSF, which Biopython reads."""

import contextlib
import re
from collections.abc import Iterator
from io import StringIO

from phylocore.domain.errors import InputError
from phylocore.formats.alignments.records import Records
from phylocore.formats.notes import Notes, shortened

MSF_TITLE = re.compile(r"^.{0,300}\bMSF: *([0-9]+) +Type: *(\w)", re.MULTILINE)
_AFTER_NAME = re.compile(r"^([ \t]*\S+)(.*)", re.MULTILINE)


def parse_pir(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of a PIR file. Each header is the entry's name and its description."""
    from Bio import SeqIO

    with _reading("PIR", source_name):
        entries = list(SeqIO.parse(StringIO(text), "pir"))
    headers = [f"{entry.id} {entry.description}".strip() for entry in entries]
    return Records(headers, [str(entry.seq) for entry in entries])


def parse_msf(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of an MSF file, in upper case. The text must match `MSF_TITLE`.

    Aligners differ in how they write the title line and gaps, so both are rewritten in GCG's own
    style before Biopython reads them.
    """
    from Bio import Align

    title = MSF_TITLE.search(text)
    assert title
    names, rule, blocks = text[title.end() :].partition("\n")[2].partition("//")
    start = f"PileUp\nMSF: {title[1]} Type: {title[2].upper()} Check: 0 ..\n"
    blocks = _AFTER_NAME.sub(lambda found: found[1] + found[2].replace("-", "."), blocks)
    with _reading("MSF", source_name):
        alignment = Align.read(StringIO(f"{start}{names}{rule}\n\n{blocks.strip()}\n"), "msf")
    return Records([each.id for each in alignment.sequences], [row.upper() for row in alignment])


@contextlib.contextmanager
def _reading(kind: str, source_name: str) -> Iterator[None]:
    """Turn Biopython's parsing errors into an `InputError` that names the file."""
    try:
        yield
    except (ValueError, IndexError, AssertionError) as error:
        raise InputError(
            f"{source_name} starts like {kind} but cannot be read as that "
            f"({shortened(str(error))}). Save it again, or as FASTA."
        ) from error
