"""Contact precision or mutant correlation on real families, compared with `reweighted`.

Every correction gets the same method and score. The prediction can be named too, though it is not a
correction.
"""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np
import pandas

from benchmarks.common import (
    chosen_folders,
    data_option,
    open_family,
    paired,
    part_options,
    print_table,
    star_tree,
    write_figures,
)
from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.corrections.on_tree import OnTree
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.settings import Settings
from phylocore.analysis.step import Step
from phylocore.cli.options import options_of
from phylocore.domain.training import History
from phylocore.figures.contacts import ppv_figure

BASELINE = "reweighted"


def _without_prior(history: History) -> History:
    return replace(history, prior=np.ones_like(history.prior))


def _without_drift(history: History) -> History:
    """The history with every column's haste at 0, which turns off the drift that scales with it."""
    return replace(history, haste=np.zeros_like(history.haste))


class DriftAlone(OnTree):
    """A control: `tree` with its drift along the tree, but without its prior for each pair."""

    title = "drift-alone"

    @property
    def history(self) -> Step[History]:
        """The family's history, with a prior of 1 for every pair."""
        return Step(_without_prior, self.steps.history)


class PriorAlone(OnTree):
    """A control: `tree` with its prior for each pair, but without its drift along the tree."""

    title = "prior-alone"

    @property
    def history(self) -> Step[History]:
        """The family's history, with the drift turned off."""
        return Step(_without_drift, self.steps.history)


class OnStar(OnTree):
    """A control: `tree` on a star tree, which says nothing of who is related to whom."""

    title = "star-tree"

    def __init__(self, steps: FamilySteps) -> None:
        family = replace(steps.family, tree=star_tree(steps.size.depth))
        super().__init__(FamilySteps(family, replace(steps.settings, check_tree=False)))


def measure(analysis: Analysis, name: str, of_mutants: bool) -> dict[str, float]:
    """One family's row of results for `name`: ρ for its mutants, or else its precisions."""
    if of_mutants:
        fitness = analysis.family.mutants.fitness
        return {"Spearman": analysis.scored_table.agreement(name, fitness).rho}
    length = analysis.steps.size.length
    counts = {"100": 100, "L/2": length // 2, "L": length, "2L": 2 * length}
    shares = {title: analysis.precision(name, count) for title, count in counts.items()}
    return shares | {"skipped at L": analysis.check(name).skipped}


@click.command(help=__doc__)
@data_option
@click.option(
    "--names",
    default="naive,tree",
    show_default=True,
    help="Corrections, the prediction, or a control for tree: drift-alone, prior-alone, star-tree.",
)
@click.option("--mutants", "of_mutants", is_flag=True, help="Measure mutants in place of contacts.")
@part_options
@click.option("--each", is_flag=True, help="Print every family's result too.")
@click.option(
    "--figures", type=click.Path(path_type=Path), help="Write the PPV curves to this HTML file."
)
@options_of(Settings)
def main(
    data: Path,
    names: str,
    of_mutants: bool,
    kind: str | None,
    groups: str | None,
    rows: int | None,
    each: bool,
    figures: Path | None,
    **settings: Any,
) -> None:
    """Print the mean results over the chosen families, and each name's gain over the baseline."""
    CORRECTIONS.update({each.title: each for each in (DriftAlone, PriorAlone, OnStar)})
    results, curves = defaultdict(dict), {}
    for folder in chosen_folders(data, kind, groups):
        analysis = Analysis(open_family(folder, rows), Settings(**settings))
        for name in dict.fromkeys([BASELINE, *names.split(",")]):
            results[name][folder.name] = measure(analysis, name, of_mutants)
        if figures:
            scores = {name: analysis.scores(name) for name in results}
            curves[folder.name] = ppv_figure(scores, analysis.reference)

    tables = {name: pandas.DataFrame(found).T for name, found in results.items()}
    baseline, main_measure = tables[BASELINE], "Spearman" if of_mutants else "L"
    click.echo(f"{len(baseline)} families. Gains are mean ± s.e. (wins:losses) over {BASELINE}.\n")
    print_table(
        ["", *baseline, f"gain in {main_measure}", "worst"],
        (
            [
                name,
                *table.mean(),
                paired(table[main_measure], baseline[main_measure]),
                (table - baseline)[main_measure].min(),
            ]
            for name, table in tables.items()
        ),
    )
    if each:
        print_table(
            [main_measure, *tables],
            (
                [folder, *(table[main_measure][folder] for table in tables.values())]
                for folder in baseline.index
            ),
        )
    if figures:
        write_figures(figures, curves)


if __name__ == "__main__":
    main()
