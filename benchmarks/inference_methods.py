"""Each inference method on real families: its contacts, and how like the data its samples are."""

import time
from pathlib import Path

import click
import numpy as np

from benchmarks.common import data_option, open_family, print_table
from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.dca.counts import count_frequencies
from phylocore.dca.methods import METHODS
from phylocore.evaluate.correlation import pearson

SAMPLES = 500


@click.command(help=__doc__)
@click.argument("families", nargs=-1, required=True)
@data_option
@click.option("--methods", default=",".join(name for name in METHODS if name != "profile"))
@click.option("--correction", default="reweighted", show_default=True)
@click.option("--threads", type=int)
def main(
    families: tuple[str, ...], data: Path, methods: str, correction: str, threads: int | None
) -> None:
    """Print a row for each method, over the `families` that are named as folders of `data`."""
    analyses = [
        Analysis(open_family(data / name), runner=Runner(threads=threads)) for name in families
    ]

    def row(method: str) -> list[object]:
        each = np.array([measure(a.with_settings(inference=method), correction) for a in analyses])
        return [method, *each[:, 0], *each.mean(axis=0)]

    header = ["top-L precision", *families, "mean", "r(f_i)", "r(c_ij)", "CPU seconds"]
    print_table(header, map(row, methods.split(",")))


def measure(analysis: Analysis, correction: str) -> list[float]:
    """The top-L precision, the samples' correlations with f_i and c_ij, and the CPU seconds."""
    data, started = analysis.frequencies(correction), time.process_time()
    precision = analysis.precision(correction)
    seconds = time.process_time() - started
    drawn = count_frequencies(analysis.get(analysis.recipe(correction).samples(SAMPLES)))
    fit = pearson(data.sites, drawn.sites), pearson(data.connected(), drawn.connected())
    return [precision, *fit, seconds]


if __name__ == "__main__":
    main()
