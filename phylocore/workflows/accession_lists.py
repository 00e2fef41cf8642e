"""Many families by their accessions, for `batch` and for Triage."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import InputError, PhylocoreError
from phylocore.formats import limits
from phylocore.sources.accessions import Kind, accession, as_accession, words_of
from phylocore.sources.downloads import Fetched, fetch
from phylocore.sources.web import UnreachableError
from phylocore.workflows.discovery import Found

# A column of accessions has one of these titles. UniProt's own tables call it Entry.
_TITLES = ("accession", "accessions", "entry", "uniprot", "pfam", "rfam")


def accessions_in(rows: Sequence[Sequence[str]]) -> list[str]:
    """The words of a table's column of accessions, or of a plain list. Empty if neither."""
    rows = [row for row in rows if any(row) and not row[0].lstrip().startswith("#")]
    titles = [cell.strip().lower() for cell in rows[0]] if rows else []
    if "alignment" in titles:
        return []
    if title := next((title for title in _TITLES if title in titles), None):
        rows = [row[titles.index(title) :][:1] for row in rows[1:]]
    words = words_of(" ".join(cell for row in rows for cell in row))
    return (
        distinct(words)
        if title or 2 * sum(map(bool, map(as_accession, words))) >= len(words)
        else []
    )


def distinct(words: Iterable[str]) -> list[str]:
    """Each accession once, in its usual spelling. A word that is none stays, to be reported."""
    codes = list(
        dict.fromkeys((found.code if (found := as_accession(word)) else word) for word in words)
    )
    limits.ACCESSIONS.check(len(codes), "The list")
    return codes


def fetch_family(word: str, folder: Path, work: Work = SERIAL) -> Fetched:
    """One entry of a list, which must give an alignment with no further question."""
    if (wanted := accession(word)).kind is Kind.PDB:
        raise InputError(
            f"{word} is a PDB code, which has no alignment. Give its UniProt accession."
        )
    if "alignment" not in (fetched := fetch([wanted], folder, work)).sources:
        raise InputError(
            f"{fetched.why_no_alignment} To search for its homologues, enter it on the app's Data "
            "page, or give it to phylocore fetch."
        )
    return fetched


def fetch_families(words: Iterable[str], folder: Path) -> Iterator[Found]:
    """One at a time, as shared services ask. If a service is out of reach, none would be spared
    the wait for it, so that stops them all."""
    for word in words:
        try:
            yield Found(word, fetch_family(word, folder).sources)
        except UnreachableError:
            raise
        except PhylocoreError as error:
            yield Found(word, problem=str(error))
