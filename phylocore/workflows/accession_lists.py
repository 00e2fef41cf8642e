"""Reading lists of accessions and downloading their families, for `batch` and for Triage."""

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
    """The distinct accessions in a table's column of accessions, or in a plain list.

    The result is empty for a manifest, which has a column named alignment, and for a list with no
    title in which fewer than half of the words are accessions.
    """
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
    """Each accession once, in its usual spelling. Raises `LimitError` if there are too many.

    A word that is not an accession is kept, so that it can be reported as a failure.
    """
    codes = list(
        dict.fromkeys((found.code if (found := as_accession(word)) else word) for word in words)
    )
    limits.ACCESSIONS.check(len(codes), "The list")
    return codes


def fetch_family(word: str, folder: Path, work: Work = SERIAL) -> Fetched:
    """Download the files of one accession into `folder`.

    Raises `InputError` if the accession has no ready alignment, because a list offers no chance to
    ask the user about a search for homologues.
    """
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
    """Yield each accession's files, or the problem that stopped their download.

    Downloads run one at a time, as the public services ask. An `UnreachableError` ends the whole
    list, because every later entry would wait for the same service in vain.
    """
    for word in words:
        try:
            yield Found(word, fetch_family(word, folder).sources)
        except UnreachableError:
            raise
        except PhylocoreError as error:
            yield Found(word, problem=str(error))
