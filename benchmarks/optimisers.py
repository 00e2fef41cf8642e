"""The speed and fit of EM and of the paper's stochastic search, on pairs of real columns."""

import time
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.common import data_option, family_folders, open_family, print_table
from phylocore.analysis.api import Analysis
from phylocore.analysis.pair_evidence import pair_correction
from phylocore.phylo.pair_likelihood import PairLikelihood
from phylocore.phylo.pairs import fit_pairs
from phylocore.phylo.search import search_pairs
from phylocore.phylo.sites import fit_sites

COLUMNS = 4


def compare(folder: Path) -> list[object]:
    """One family's table row: each solver's time for a pair, and EM's lead in the objective.

    The pairs are those among `COLUMNS` evenly spaced columns.
    """
    analysis = Analysis(open_family(folder))
    recipe, tree, size = (
        pair_correction(analysis, "pair-paper"),
        analysis.get(analysis.steps.clock),
        analysis.steps.size,
    )
    codes = analysis.family.alignment.take_columns(
        np.linspace(2, size.length - 3, COLUMNS).astype(int)
    ).codes
    sites, prior = fit_sites(codes, size.letters, tree), recipe.pseudocount
    solvers = [
        lambda: fit_pairs(codes, tree, sites, pseudocount=prior, steps=recipe.em_steps),
        lambda: search_pairs(codes, tree, sites, pseudocount=prior, seed=0),
    ]
    solvers[0]()  # loads the kernels
    likelihood, seconds, objectives = PairLikelihood(codes, tree, sites.omega), [], []
    for solve in solvers:
        started = time.perf_counter()
        tables = solve().omega
        seconds.append((time.perf_counter() - started) / len(tables))
        for table, i, j in zip(tables, *np.triu_indices(COLUMNS, 1), strict=True):
            likelihood.select(i, j)
            objectives.append(
                likelihood.log_likelihood(table)
                + prior * sites.omega[i] @ np.log(table) @ sites.omega[j]
            )
    lead = np.subtract(*np.reshape(objectives, (2, -1)))
    return [
        folder.name,
        f"{1000 * seconds[0]:.1f}",
        f"{1000 * seconds[1]:.0f}",
        f"{seconds[1] / seconds[0]:.0f}×",
        lead.mean(),
        lead.min(),
    ]


@click.command(help=__doc__)
@data_option
@click.option("--families", default=3, show_default=True)
def main(data: Path, families: int) -> None:
    """Print the comparison for the first few families in `data`, on one thread."""
    header = [
        "family",
        "EM, ms a pair",
        "search, ms a pair",
        "ratio",
        "EM's mean lead in log-likelihood",
        "least lead",
    ]
    with threadpool_limits(1):
        print_table(header, map(compare, family_folders(data)[:families]))


if __name__ == "__main__":
    main()
