"""From a file of sequences to an alignment file whose first row is the query."""

from pathlib import Path

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import InputError
from phylocore.formats.alignments.read import only_text
from phylocore.formats.atomic import explaining_failure, replacing
from phylocore.formats.source import Origin, Source, record_origin
from phylocore.sources.colabfold import search_server
from phylocore.sources.downloads import Fetched
from phylocore.sources.famsa import align_sequences
from phylocore.sources.sequences import (
    as_a3m,
    format_rows,
    parse_sequences,
    protein_query,
    without_inserts,
)


def write_alignment(
    sequences: Source,
    out: Path,
    work: Work = SERIAL,
    *,
    database: Source | None = None,
    colabfold: bool = False,
) -> tuple[Source, int]:
    """Write an alignment to `out`, and return that file and its number of rows.

    With `database` or `colabfold`, the one protein in `sequences` is the query of a search for
    homologues. Otherwise the sequences are aligned with FAMSA.

    A name that ends in .a3m gets A3M. Any other gets FASTA with rows of one length, which after a
    search leaves out the homologues' insertions between the query's residues.
    """
    if database and colabfold:
        raise InputError("Give only one of --database and --colabfold.")
    if out.is_dir() or any(
        each and out.resolve() == each.path.resolve() for each in (sequences, database)
    ):
        raise InputError(f"{out} is a folder or an input. Give --out the name of a new file.")
    records = parse_sequences(only_text(sequences), sequences.name)
    if len(records.rows) == 1 and not (database or colabfold):
        raise InputError(
            f"{sequences.name} holds one sequence. To find its homologues, add --database with a "
            "FASTA file of proteins, or --colabfold to send it to ColabFold's public server."
        )
    is_a3m, origin = out.suffix.lower() == ".a3m", None
    # The file is opened first, so that an unwritable folder is found before a long search.
    with explaining_failure(f"{out} cannot be written", "Choose another place with --out."):
        out.parent.mkdir(parents=True, exist_ok=True)
        with replacing(out) as file:
            if database:
                # HMMER is slow to import, and only this search needs it.
                from phylocore.sources.jackhmmer import search_database

                rows = search_database(*protein_query(records, sequences.name), database, work)
                origin = Origin.today("a jackhmmer search", database.name)
            elif colabfold:
                rows, origin = search_server(*protein_query(records, sequences.name), work)
            else:
                aligned = align_sequences(records, sequences.name, work).rows
                rows = list(
                    zip(records.headers, as_a3m(aligned) if is_a3m else aligned, strict=True)
                )
            if not is_a3m:
                rows = [(header, without_inserts(row)) for header, row in rows]
            file.write(format_rows(rows).encode())
        return (record_origin(out, origin) if origin else Source(out.name, out)), len(rows)


def with_homologues(
    protein: Fetched, database: Source | None, folder: Path, work: Work = SERIAL
) -> Fetched:
    """A downloaded protein's files, with an alignment of its homologues added.

    The search runs on `database`, or on ColabFold's server if that is None. The alignment is
    written to `folder`.
    """
    alignment, _ = write_alignment(
        protein.sources["query_sequence"],
        folder / "homologues.a3m",
        work,
        database=database,
        colabfold=not database,
    )
    return Fetched(protein.title, protein.sources | {"alignment": alignment})
