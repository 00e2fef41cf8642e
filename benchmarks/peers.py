"""Whole-process time and precision beside CCMpred and plmc, on the same threads.

The peers get matching regularisation: λ_J = 0.2(L − 1) and λ_h = 0.01, which are CCMpred's
defaults. phylocore runs with no filter, so that all fit the same columns.
"""

import csv
import statistics
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import click
import numpy as np

from benchmarks.common import (
    FOLDER,
    Timing,
    open_family,
    print_table,
    time_command,
    time_phylocore,
)
from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import recommended
from phylocore.dca.methods.plm import default_penalty, fit_regressions
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats, square, upper
from phylocore.evaluate.contacts import precision
from phylocore.report.findings import hits_phrase

PROGRAM = click.Path(exists=True, dir_okay=False, path_type=Path, resolve_path=True)
UNFILTERED = ("--no-drop-query-gaps", "--min-row-coverage", 0, "--max-column-gaps", 1)


class Race:
    """Runs of each program on one family, with the same number of threads.

    Each run returns its timing and its (L, L) scores, and writes its files in `scratch`.
    """

    def __init__(self, folder: Path, scratch: Path, threads: int) -> None:
        self.fasta, self.scratch, self.threads = folder / "alignment.fasta", scratch, threads
        self.family = open_family(
            folder, drop_query_gaps=False, min_row_coverage=0, max_column_gaps=1
        )
        self.length = self.family.alignment.length

    def ccmpred(self, program: Path) -> tuple[Timing, Floats]:
        """Run the CCMpred executable at `program`, with its defaults."""
        alignment, rows, matrix = (
            self.family.alignment,
            self.scratch / "rows.aln",
            self.scratch / "scores.mat",
        )
        rows.write_text("".join(alignment.alphabet.decode(row) + "\n" for row in alignment.codes))
        return time_command(program, "-t", self.threads, rows, matrix), np.loadtxt(matrix)

    def plmc(self, program: Path) -> tuple[Timing, Floats]:
        """Run the plmc executable at `program`, for at most 100 iterations."""
        pairs, penalties = self.scratch / "pairs.txt", ("-le", 0.2 * (self.length - 1), "-lh", 0.01)
        timing = time_command(
            program, "-c", pairs, *penalties, "-m", 100, "-n", self.threads, self.fasta
        )
        return timing, square(np.loadtxt(pairs, usecols=5), self.length)

    def phylocore(self, corrections: str) -> tuple[Timing, Floats]:
        """Run the comma-separated `corrections`, and return the recommended one's scores."""
        out, scores = self.scratch / "out", np.zeros((self.length,) * 2)
        timing = time_phylocore(
            "run",
            self.fasta,
            "--out",
            out,
            "--corrections",
            corrections,
            "--threads",
            self.threads,
            *UNFILTERED,
        )
        with (out / f"contacts_{recommended(corrections.split(','))}.csv").open() as file:
            for row in csv.DictReader(file):
                scores[int(row["column_i"]) - 1, int(row["column_j"]) - 1] = float(row["score"])
        return timing, scores + scores.T

    def convergence(self) -> float:
        """The correlation of the reweighted scores with those of a fully converged fit."""
        analysis = Analysis(self.family)
        data = analysis.get(analysis.recipe("reweighted").sequences)
        model = fit_regressions(data, default_penalty(self.length), tolerance=1e-3)
        full = average_product_corrected(frobenius_norms(model))
        return float(np.corrcoef(upper(full), upper(analysis.scores("reweighted")))[0, 1])


@click.command(help=__doc__)
@click.option(
    "--data",
    type=FOLDER,
    required=True,
    help="One family's folder, with alignment.fasta and distances.npy.",
)
@click.option("--ccmpred", type=PROGRAM, required=True)
@click.option("--plmc", type=PROGRAM)
@click.option(
    "--corrections",
    multiple=True,
    default=("reweighted", "reweighted,tree", "pair"),
    show_default=True,
    help="The comma-separated corrections for one run. Repeat the option for more runs.",
)
@click.option("--threads", default=2, show_default=True)
@click.option(
    "--repeats",
    default=3,
    show_default=True,
    help="How often to time each run, except plmc's. The median is reported.",
)
def main(
    data: Path,
    ccmpred: Path,
    plmc: Path | None,
    corrections: tuple[str, ...],
    threads: int,
    repeats: int,
) -> None:
    """Print each program's time, memory and precision, and check that our fit has converged."""
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(data, Path(scratch), threads)
        race.phylocore(",".join(corrections))  # compiles the kernels
        runners: dict[str, Callable[[], tuple[Timing, Floats]]] = {
            "CCMpred": partial(race.ccmpred, ccmpred)
        }
        runners |= {"plmc": partial(race.plmc, plmc)} if plmc else {}
        runners |= {name: partial(race.phylocore, name) for name in corrections}
        reference, rows = Analysis(race.family).reference, []
        for name, run in runners.items():
            timings, scores = zip(
                *(run() for _ in range(1 if name == "plmc" else repeats)), strict=True
            )
            seconds = statistics.median(timing.seconds for timing in timings)
            rows.append(
                [
                    name,
                    seconds,
                    timings[0].gigabytes,
                    hits_phrase(precision(scores[0], reference, race.length)),
                ]
            )
        click.echo(f"{race.family.alignment.depth:,} × {race.length}, {threads} threads\n")
        print_table(
            ["", "seconds", "GB", "top-L precision", "CCMpred's time over this"],
            ([*row, f"{rows[0][1] / row[1]:.1f}×"] for row in rows),
        )
        click.echo(
            "Correlation of the reweighted scores with a fully converged fit: "
            f"{race.convergence():.5f}"
        )


if __name__ == "__main__":
    main()
