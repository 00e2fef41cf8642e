"""Seconds for a default run with a long table of random multiple mutants, and without it."""

import tempfile
from pathlib import Path

import click
import numpy as np

import phylocore
from benchmarks.common import print_table, time_phylocore


def write_scan(path: Path, alignment: Path, count: int) -> None:
    """Write a CSV of `count` mutants, each with two to five changes and a random measurement."""
    names = phylocore.load(alignment).mutations("naive").groupby("column").mutant.agg(list).tolist()
    random, lines = np.random.default_rng(0), ["mutant,fitness"]
    for size in random.integers(2, 6, count):
        columns = np.sort(random.choice(len(names), size, replace=False))
        changes = (names[column][random.integers(len(names[column]))] for column in columns)
        lines.append(f"{':'.join(changes)},{random.normal():.4f}")
    path.write_text("\n".join(lines))


@click.command(help=__doc__)
@click.argument("alignment", type=click.Path(exists=True, path_type=Path))
@click.option("--mutants", default=500_000, show_default=True)
def main(alignment: Path, mutants: int) -> None:
    """Time a run without the table and one with it, after a first run that loads the kernels."""
    with tempfile.TemporaryDirectory() as scratch:
        write_scan(scan := Path(scratch, "scan.csv"), alignment, mutants)
        runs = {"loading the kernels": (), "no table": (), "the table": ("--mutants", scan)}
        seconds = {
            title: time_phylocore("run", alignment, "--out", Path(scratch, title), *more).seconds
            for title, more in runs.items()
        }
    print_table(["run", "seconds"], list(seconds.items())[1:])


if __name__ == "__main__":
    main()
