"""The identifiers of public databases. Only text that fits one of these reaches an address."""

import enum
import re
from dataclasses import dataclass

from phylocore.domain.errors import InputError
from phylocore.formats.notes import shortened


class Kind(enum.Enum):
    UNIPROT = "UniProt"
    PFAM = "Pfam"
    RFAM = "Rfam"
    PDB = "PDB"


_VERSION = r"(?:\.[0-9]{1,3})?"
_PROTEIN = r"[OPQ][0-9][A-Z0-9]{3}[0-9]|[A-NR-Z][0-9](?:[A-Z][A-Z0-9]{2}[0-9]){1,2}"
# The group is the code. Around it may stand a version, or AlphaFold DB's own wrapping.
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
    """`code` is in upper case, and has no version."""

    kind: Kind
    code: str


def as_accession(word: str) -> Accession | None:
    for kind, pattern in _PATTERNS.items():
        if found := re.fullmatch(pattern, word, re.ASCII | re.IGNORECASE):
            return Accession(kind, found[1].upper())
    return None


def accession(word: str) -> Accession:
    if not (found := as_accession(word)):
        raise InputError(
            f"“{shortened(word)}” is not an accession. Give {EXAMPLES}. For a gene or a "
            "protein's name, look up its accession at uniprot.org."
        )
    return found


def words_of(text: str) -> list[str]:
    """Of a list as people type or paste one, each word once."""
    return list(dict.fromkeys(re.findall(r"[^\s,;\"'\ufeff\u200b]+", text)))
