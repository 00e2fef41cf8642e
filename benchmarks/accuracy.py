"""Contact precision and mutant correlation on real families, beside `reweighted`.

Every correction gets the same method and score. The prediction is listed apart, by its name.
"""

import csv
from collections import defaultdict
from pathlib import Path
from typing import Any

import click
import pandas

from benchmarks.common import (
    data_option,
    family_folders,
    open_family,
    paired,
    print_table,
    write_figures,
)
from phylocore.analysis.api import Analysis
from phylocore.analysis.settings import Settings
from phylocore.cli.options import options_of
from phylocore.evaluate.correlation import spearman
from phylocore.figures.contacts import ppv_figure

BASELINE = "reweighted"


def chosen_folders(data: Path, kind: str | None, groups: str | None) -> list[Path]:
    """Where `data` has an index.csv of family, kind and homology group, a part of it."""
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


def measure(analysis: Analysis, name: str, of_mutants: bool) -> dict[str, float]:
    if of_mutants:
        return {
            "Spearman": spearman(-analysis.table_energies(name), analysis.family.mutants.fitness)
        }
    length = analysis.steps.size.length
    counts = {"L/2": length // 2, "L": length, "2L": 2 * length}
    shares = {title: analysis.precision(name, count) for title, count in counts.items()}
    return shares | {"skipped at L": analysis.check(name).skipped}


@click.command(help=__doc__)
@data_option
@click.option(
    "--names",
    default="naive,tree,prediction",
    show_default=True,
    help="Corrections, and the prediction.",
)
@click.option("--mutants", "of_mutants", is_flag=True, help="Measure mutants in place of contacts.")
@click.option("--kind", help="Only this kind of the folder's index.csv.")
@click.option(
    "--groups", type=click.Choice(["tuning", "held-out"]), help="Only these groups of the index."
)
@click.option("--rows", type=int, help="Keep only this many sequences of each family.")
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
