"""Contact precision from phylocore's own alignments, compared with that from curated ones.

Each curated family loses its gaps and is aligned again by FAMSA. Its first row is also searched for
with jackhmmer, among the sequences of all the families.
"""

import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.common import data_option, family_folders, paired, print_table
from phylocore.analysis.api import Analysis
from phylocore.analysis.reading import read_family
from phylocore.analysis.settings import Settings
from phylocore.compute.work import Work, available_threads
from phylocore.evaluate.probabilities import CASP_ATOMS, CASP_CUTOFF, LONG_RANGE
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.alignments.read import read_records
from phylocore.formats.notes import Notes
from phylocore.formats.source import Source
from phylocore.sources.sequences import bare_residues, format_rows
from phylocore.workflows.aligning import write_alignment

_SETTINGS = Settings(contact_atoms=CASP_ATOMS, contact_cutoff=CASP_CUTOFF, separation=LONG_RANGE)
_WAYS = ("curated", "FAMSA", "jackhmmer")


def sequences_of(folder: Path) -> list[tuple[str, str]]:
    """A family's sequences without gaps, each with a name that includes the folder's."""
    rows = read_records(Source.of(folder / "alignment.fasta"), Notes()).rows
    return [(f"{folder.name}.{at}", bare_residues(row)) for at, row in enumerate(rows)]


def written(path: Path, rows: list[tuple[str, str]]) -> Source:
    """Write the named sequences to `path`, and return the file as a source."""
    path.write_text(format_rows(rows))
    return Source.of(path)


def measure(folder: Path, database: Source, scratch: Path) -> list[float]:
    """One family's six precisions, and then the seconds that FAMSA and jackhmmer took.

    The precisions are plmDCA's and the prediction's, for each of the `_WAYS` to align in turn.
    """
    rows, work, seconds = sequences_of(folder), Work(available_threads()), []
    files = [Source.of(folder / "alignment.fasta")]
    for name, own, searched in (("famsa", rows, None), ("search", rows[:1], database)):
        given, started = written(scratch / "given", own), time.perf_counter()
        files.append(write_alignment(given, scratch / name, work, database=searched)[0])
        seconds.append(time.perf_counter() - started)
    found = []
    for file in files:
        first = read_records(file, Notes()).headers[0].split()[0]
        inputs = Inputs(file, structure=Source.of(folder / "structure.pdb"))
        analysis = Analysis(read_family(inputs, ReadOptions(query=first)), _SETTINGS)
        # Every alignment is judged on the same number of pairs, though their columns may differ.
        found += [
            analysis.precision(name, len(rows[0][1])) for name in ("reweighted", "prediction")
        ]
    return [*found, *seconds]


@click.command(help=__doc__)
@data_option
def main(data: Path) -> None:
    """Print the precisions and times over the families that have a structure."""
    folders = [folder for folder in family_folders(data) if (folder / "structure.pdb").exists()]
    with tempfile.TemporaryDirectory() as name:
        everything = [row for folder in folders for row in sequences_of(folder)]
        database = written(Path(name, "database"), everything)
        found = np.array([measure(folder, database, Path(name)) for folder in folders])
    precision = found[:, :6].reshape(-1, 3, 2)
    print_table(
        [f"{len(folders)} families", "plmDCA", "against curated", "prediction", "against curated"],
        (
            [way]
            + [
                cell
                for own, curated in zip(precision[:, at].T, precision[:, 0].T, strict=True)
                for cell in (own.mean(), paired(own, curated) if at else "")
            ]
            for at, way in enumerate(_WAYS)
        ),
    )
    print_table(
        ["seconds", "median", "most"],
        (
            [way, np.median(own), own.max()]
            for way, own in zip(_WAYS[1:], found[:, 6:].T, strict=True)
        ),
    )


if __name__ == "__main__":
    main()
