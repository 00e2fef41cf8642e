"""What the benchmarks share: a folder of families, tables, and timing whole commands."""

import compileall
import csv
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from phylocore.analysis.reading import read_family
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.family import Family
from phylocore.domain.structure import Distances, Structure
from phylocore.domain.tree import Tree
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source
from phylocore.locations import PACKAGE

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
data_option = click.option(
    "--data",
    type=FOLDER,
    required=True,
    help="A folder for each family, with alignment.fasta and any of structure.pdb, distances.npy "
    "and mutants.csv. Each may be gzipped.",
)


def family_folders(data: Path) -> list[Path]:
    """Every folder under `data` that holds an alignment, in sorted order."""
    return sorted(path.parent for path in data.glob("**/alignment.fasta*"))


def chosen_folders(data: Path, kind: str | None, groups: str | None) -> list[Path]:
    """The folders of the families of one `kind` and one side of the split, or all if both are None.

    Choosing needs an index.csv of family, kind and homology group. `groups` is "tuning" or
    "held-out". Held out are the odd groups, and any group with a family under `check/`.
    """
    if not (kind or groups):
        return family_folders(data)
    with (data / "index.csv").open(encoding="utf-8") as file:
        index = list(csv.DictReader(file))
    reserved = {row["group"] for row in index if row["family"].startswith("check/")}

    def side(group: str) -> str:
        return "held-out" if int(group) % 2 or group in reserved else "tuning"

    return [
        data / row["family"]
        for row in index
        if kind in (None, row["kind"]) and groups in (None, side(row["group"]))
        if (data / row["family"]).is_dir()
    ]


def part_options(command: Any) -> Any:
    """Add --kind and --groups, which choose families, and --rows, which cuts each one down."""
    groups = click.Choice(["tuning", "held-out"])
    for option in (
        click.option("--rows", type=int, help="Keep only this many sequences of each family."),
        click.option("--groups", type=groups, help="Only these homology groups of the index."),
        click.option("--kind", help="Only this kind of the folder's index.csv."),
    ):
        command = option(command)
    return command


def open_family(folder: Path, rows: int | None = None, **options: Any) -> Family:
    """The family in `folder`, with any structure and mutants, read under these `ReadOptions`.

    If `rows` is given, that many are kept: the first, and a random sample of the others.
    """

    def found(pattern: str) -> Source | None:
        return next(map(Source.of, folder.glob(pattern)), None)

    distances = found("distances.npy")
    structure = None if distances else found("structure.pdb*")
    inputs = Inputs(found("alignment.fasta*"), structure=structure, mutants=found("mutants.csv"))
    family = read_family(inputs, ReadOptions(**options))
    if distances:
        family = replace(
            family, structures=(_as_structure(distances.path, family.numbering.column),)
        )
    if rows:
        others = 1 + np.random.default_rng(0).permutation(family.alignment.depth - 1)
        family = replace(
            family, alignment=family.alignment.take_rows(np.append(0, others[: rows - 1]))
        )
    return family


def _as_structure(path: Path, columns: Ints) -> Structure:
    """A structure made from a stored table of heavy-atom distances, cut to the kept `columns`.

    The package's own definition of a contact then applies to it. `columns` count from 1.
    """
    heavy = np.load(path)[np.ix_(columns - 1, columns - 1)]
    unknown = np.full(heavy.shape, np.nan)
    labels = tuple(map(str, columns))
    return Structure(
        ("A",) * len(labels),
        labels,
        unknown[:, :3],
        heavy=Distances(heavy, unknown),
        beta=Distances(unknown, unknown),
        identity=1.0,
    )


def star_tree(leaves: int) -> Tree:
    """A tree in which every row hangs from the root, so that all are equally related."""
    parent = np.append(-1, np.zeros(leaves, int))
    return Tree.from_parents(parent, np.ones(leaves + 1), np.arange(-1, leaves))


def paired(values: Floats, baseline: Floats) -> str:
    """The mean gain over `baseline` and its standard error, as "+0.010 ± 0.002 (wins:losses)"."""
    gaps = values - baseline
    error = f" ± {gaps.std(ddof=1) / len(gaps) ** 0.5:.3f}" if len(gaps) > 1 else ""
    return f"{gaps.mean():+.3f}{error} ({(gaps > 0).sum()}:{(gaps < 0).sum()})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, a row at a time, with floats to three decimals."""
    for row in itertools.chain([header, ["---"] * len(header)], rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        click.echo(f"| {' | '.join(cells)} |")
    click.echo()


def write_figures(path: Path, figures: dict[str, Any]) -> None:
    """Write Plotly figures, by title, to one HTML page that works offline."""
    plots = (
        f'<div style="width:32rem;display:inline-block"><h3>{title}</h3>'
        f"{figure.to_html(full_html=False, include_plotlyjs=number == 0)}</div>"
        for number, (title, figure) in enumerate(figures.items())
    )
    path.write_text(f'<!doctype html><meta charset="utf-8">{"".join(plots)}', encoding="utf-8")


@dataclass(frozen=True)
class Timing:
    """A process's wall-clock time and peak resident memory."""

    seconds: float
    gigabytes: float


def time_command(*words: Any) -> Timing:
    """Run a command and time it, with an empty cache so that no stored result is reused.

    A command that fails raises `ClickException` with the end of its output.
    """
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryFile("w+") as log:
        started = time.perf_counter()
        environment = os.environ | {"PHYLOCORE_CACHE": cache}
        process = subprocess.Popen(list(map(str, words)), env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            log.seek(0)
            raise click.ClickException(f"{words} failed:\n{log.read()[-2000:]}")
    return Timing(seconds, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6))


def time_phylocore(*words: Any) -> Timing:
    """Time the `phylocore` command with these arguments, as `time_command` does."""
    compileall.compile_dir(PACKAGE, quiet=1)  # An installed package has its bytecode ready.
    return time_command(sys.executable, "-m", "phylocore", *words)
