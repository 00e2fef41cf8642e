"""What the benchmarks share: a folder of families, tables, and timing whole commands."""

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

from phylocore.domain.arrays import Floats
from phylocore.domain.family import Family
from phylocore.evaluate.contacts import Reference
from phylocore.family.inputs import Inputs
from phylocore.family.load import load_family
from phylocore.formats.source import Source

FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
data_option = click.option(
    "--data",
    type=FOLDER,
    required=True,
    help="A folder for each family, with alignment.fasta and distances.npy or mutants.csv.",
)


def family_folders(data: Path) -> list[Path]:
    return sorted(path.parent for path in data.glob("**/alignment.fasta"))


def read_family(folder: Path, rows: int | None = None) -> Family:
    """With default filters and, if `rows` is given, the first row and a random few others."""
    mutants = folder / "mutants.csv"
    family = load_family(
        Inputs(
            Source.of(folder / "alignment.fasta"),
            mutants=Source.of(mutants) if mutants.exists() else None,
        )
    )
    if rows:
        others = 1 + np.random.default_rng(0).permutation(family.alignment.depth - 1)
        family = replace(
            family, alignment=family.alignment.take_rows(np.append(0, others[: rows - 1]))
        )
    return family


def read_contacts(folder: Path, columns: Any, cutoff: float = 8.0) -> Reference:
    """For these match columns (from 1): heavy atoms within `cutoff` Å, 6 or more columns apart."""
    distances = np.load(folder / "distances.npy")[np.ix_(columns - 1, columns - 1)]
    judged = (np.abs(columns[:, None] - columns) >= 6) & ~np.isnan(distances)
    return Reference("contacts", distances < cutoff, judged, np.zeros_like(judged), distances)


def paired(values: Floats, baseline: Floats) -> str:
    """The mean difference, its standard error, and wins to losses."""
    gaps = values - baseline
    error = gaps.std(ddof=1) / len(gaps) ** 0.5 if len(gaps) > 1 else float("nan")
    return f"{gaps.mean():+.3f} ± {error:.3f} ({(gaps > 0).sum()}:{(gaps < 0).sum()})"


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in row)
        click.echo(f"| {' | '.join(cells)} |")
    click.echo()


def write_figures(path: Path, figures: dict[str, Any]) -> None:
    """One offline page."""
    plots = (
        f'<div style="width:32rem;display:inline-block"><h3>{title}</h3>'
        f"{figure.to_html(full_html=False, include_plotlyjs=number == 0)}</div>"
        for number, (title, figure) in enumerate(figures.items())
    )
    path.write_text(f'<!doctype html><meta charset="utf-8">{"".join(plots)}', encoding="utf-8")


@dataclass(frozen=True)
class Timing:
    seconds: float
    gigabytes: float


def time_command(*words: Any) -> Timing:
    """A whole process, with no stored result to reuse."""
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
    return time_command(sys.executable, "-m", "phylocore", *words)
