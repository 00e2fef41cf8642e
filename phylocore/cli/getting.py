"""The commands that get a family's files: `fetch` and `align`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

from phylocore.cli import options
from phylocore.compute.work import Work, available_threads
from phylocore.domain.shell import command_line


@click.command()
@click.argument("accessions", metavar="ACCESSION...", nargs=-1, required=True)
@click.option(
    "--out", type=options.PATH, metavar="DIR", required=True, help="The folder for the files."
)
def fetch(accessions: tuple[str, ...], out: Path) -> None:
    """Download a family or a structure by its accession.

    An ACCESSION is from UniProt, Pfam or Rfam, or is a PDB code. Several may describe one family:
    PF00075 P0A7Y4 2RN2 gives Pfam's alignment, with that protein as the query, and that structure.
    Files that are there from an earlier fetch are kept.
    """
    from phylocore.sources import downloads
    from phylocore.sources.accessions import accession, words_of

    wanted = [accession(word) for word in words_of(" ".join(accessions)) or [""]]
    with _progress("Downloading", 1) as work:
        fetched = downloads.fetch(wanted, out, work)
    for source in fetched.sources.values():
        assert source.origin
        click.echo(
            f"{source.path} is from {source.origin.service}, {source.origin.date}.", err=True
        )
    paths = {role: _argument(source.path) for role, source in fetched.sources.items()}
    stem = fetched.title.replace(" ", "-")
    if fetched.why_no_alignment:
        paths["alignment"] = _argument(out / f"{stem}-homologues.a3m")
        search = ["phylocore", "align", paths["query_sequence"], "--out", paths["alignment"]]
        click.echo(
            f"{fetched.why_no_alignment} Find its homologues in a --database of your own, or send "
            f"its sequence to ColabFold's public server:\n{command_line([*search, '--colabfold'])}"
        )
    elif "alignment" not in paths:
        click.echo("A structure needs an alignment. Put your own in the place of ALIGNMENT.")
    elif len(paths) == 1:
        click.echo(
            "The query is the first row. For your own, add --query with its name or accession."
        )
    words = ["phylocore", "run", paths.pop("alignment", "ALIGNMENT")]
    for role, path in sorted(paths.items()):
        words += [f"--{role.replace('_', '-')}", path]
    click.echo(
        f"Analyse it with:\n{command_line([*words, '--out', _argument(out / f'{stem}-results')])}"
    )


@click.command()
@click.argument("sequences", type=options.PATH)
@click.option(
    "--out",
    type=options.PATH,
    metavar="FILE",
    required=True,
    help="The alignment to write: A3M if its name ends in .a3m, and otherwise FASTA.",
)
@click.option(
    "--database",
    type=options.PATH,
    metavar="FASTA",
    help="Search these proteins with jackhmmer. The file may be gzipped, and larger than memory.",
)
@click.option(
    "--colabfold",
    is_flag=True,
    help="Send the sequence to ColabFold's public server, which others run, and search there.",
)
@options.threads
def align(
    sequences: Path, out: Path, database: Path | None, colabfold: bool, threads: int | None
) -> None:
    """Align sequences, or find and align the homologues of one.

    SEQUENCES is a file of unaligned sequences, which FAMSA aligns. The first becomes the query. To
    find one protein's homologues instead, give --database or --colabfold.
    """
    from phylocore.formats.source import Source
    from phylocore.workflows.aligning import write_alignment

    if colabfold and not database:
        from phylocore.sources.colabfold import destination

        click.echo(destination(), err=True)
    with _progress("Searching" if database or colabfold else "Aligning", threads) as work:
        _, rows = write_alignment(
            Source.of(sequences),
            out,
            work,
            database=Source.of(database) if database else None,
            colabfold=colabfold,
        )
    words = ["phylocore", "run", _argument(out), "--out", "results"]
    click.echo(f"{out} has {rows:,} sequences. Analyse it with:\n{command_line(words)}")


@contextlib.contextmanager
def _progress(title: str, threads: int | None) -> Iterator[Work]:
    from tqdm import tqdm

    layout = "{percentage:3.0f}%|{bar:24}| {desc}, {elapsed}"
    # `disable=None` shows the bar on a terminal only.
    with tqdm(desc=title, total=1, bar_format=layout, leave=False, disable=None, miniters=0) as bar:
        yield Work(threads or available_threads(), lambda done: _move(bar, done))


def _move(bar: Any, done: float) -> None:
    bar.update(min(done, 1) - bar.n)


def _argument(path: Path) -> str:
    """A path as a command's argument, with ./ before a leading dash so that it is no option."""
    return f"./{path}" if str(path).startswith("-") else str(path)
