"""The speed of each main kernel on one core, compared with BLAS on the same core."""

import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import FOLDER, open_family, print_table
from phylocore.analysis.api import Analysis
from phylocore.compute.linalg import invert_in_place
from phylocore.compute.matches import RowMatcher
from phylocore.compute.onehot import LANES, OneHot, new_panel
from phylocore.compute.vectors import aligned_zeros, width_for
from phylocore.compute.work import SERIAL
from phylocore.phylo.pair_likelihood import PairLikelihood

# Additions and multiplications for each cell of an inner node's table, up and down the tree.
_PAIR_OPERATIONS = 32


def billions_a_second(amount: float, function: Callable[[], Any]) -> float:
    """The rate, in billions a second, of a `function` that handles `amount` bytes or operations.

    The fastest of seven calls counts.
    """
    return amount / min(timeit.repeat(function, number=1, repeat=7)) / 1e9


@click.command(help=__doc__)
@click.option("--data", type=FOLDER, required=True, help="One family's folder.")
@threadpool_limits.wrap(limits=1)
def main(data: Path) -> None:
    """Print each kernel's rate on one family, as a share of the rate that BLAS reaches."""
    analysis = Analysis(open_family(data))
    codes, size = analysis.family.alignment.codes, analysis.steps.size
    cached, square = (
        aligned_zeros((2, 50_000)),
        np.eye(size.length * size.letters, dtype=np.float32),
    )
    cache = billions_a_second(
        100 * cached.nbytes, lambda: [cached[0] @ cached[1] for _ in range(100)]
    )
    other = square.copy()
    arithmetic = billions_a_second(2 * len(square) ** 3, lambda: square @ other)

    design, matcher, rows = OneHot(codes, size.letters), RowMatcher(codes), slice(0, 1024)
    panel, out = new_panel(design.features), new_panel(size.depth)
    summed = sum(len(column) - np.bincount(column).max() for column in codes.T)
    pair = PairLikelihood(
        codes,
        analysis.get(analysis.steps.clock),
        (omega := analysis.get(analysis.steps.sites).omega),
    )
    pair.select(0, 1)

    def em_step() -> None:
        pair.log_likelihood(np.outer(omega[0], omega[1]))
        pair.expected_counts()

    cells = size.depth * size.letters * len(width_for(size.letters))
    compared = min(size.depth, rows.stop) ** 2 * size.length
    kernels = [
        (
            "plmDCA's row sums",
            2 * LANES * summed,
            lambda: design.times(panel, out, coarse=True),
            "GB/s",
            cache,
        ),
        ("sequence identities", compared, lambda: matcher.matches(rows, rows), "GB/s", cache),
        ("a pair's EM step", _PAIR_OPERATIONS * cells, em_step, "GFLOP/s", arithmetic),
        (
            "the Gaussian inverse",
            len(square) ** 3,
            lambda: invert_in_place(square, SERIAL),
            "GFLOP/s",
            arithmetic,
        ),
    ]
    measured = [
        (name, billions_a_second(amount, run), unit, limit)
        for name, amount, run, unit, limit in kernels
    ]
    print_table(
        ["kernel", "rate", "BLAS: L2 reads, or matrix products", "share"],
        (
            [name, f"{rate:.0f} {unit}", f"{limit:.0f} {unit}", f"{rate / limit:.0%}"]
            for name, rate, unit, limit in measured
        ),
    )


if __name__ == "__main__":
    main()
