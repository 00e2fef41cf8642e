"""The identifiers of public databases.

Typed text must fit one of these patterns before it becomes part of a web address.
"""

import enum
import re
from dataclasses import dataclass

from phylocore.domain.errors import InputError
from phylocore.formats.notes import shortened


class Kind(enum.Enum):
    """The database that an accession belongs to."""

    UNIPROT = "UniProt"
    PFAM = "Pfam"
    RFAM = "Rfam"
    PDB = "PDB"


_VERSION = r"(?:\.[0-9]{1,3})?"
_PROTEIN = r"[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2}"
# Group 1 is the code. It may have a version, or stand in an AlphaFold DB name such as AF-P0A7Y4-F1.
_PATTERNS = {
    Kind.UNIPROT: rf"(?:AF-)?((?:{_PROTEIN})(?:-[0-9]{{1,3}})?)(?:-F1)?{_VERSION}",
    Kind.PFAM: rf"(PF[0-9]{{5}}){_VERSION}",
    Kind.RFAM: rf"(RF[0-9]{{5}}){_VERSION}",
    Kind.PDB: r"(?:PDB_0000)?([1-9][A-Z0-9]{3}|PDB_(?!0000)[0-9]{4}[A-Z0-9]{4})",
}
EXAMPLES = (
    "a UniProt accession (P0A7Y4), a Pfam or Rfam one (PF00042, RF00162), or a PDB code (2RN2)"
)


@dataclass(frozen=True)
class Accession:
    """An entry of a public database. `code` is in upper case, and has no version."""

    kind: Kind
    code: str


def as_accession(word: str) -> Accession | None:
    """The accession that a word spells, in either case, or None if it spells none."""
    for kind, pattern in _PATTERNS.items():
        if found := re.fullmatch(pattern, word, re.ASCII | re.IGNORECASE):
            return Accession(kind, found[1].upper())
    return None


def accession(word: str) -> Accession:
    """The accession that a word spells. Raises InputError if it spells none."""
    if not (found := as_accession(word)):
        raise InputError(
            f"“{shortened(word)}” is not an accession. Give {EXAMPLES}. For a gene or a "
            "protein's name, look up its accession at uniprot.org."
        )
    return found


def words_of(text: str) -> list[str]:
    """The words of a typed or pasted list, each once, in order."""
    return list(dict.fromkeys(re.findall(r"[^\s,;\"'\ufeff\u200b]+", text)))
