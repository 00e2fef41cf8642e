"""Contact precision and mutant correlation on real families, beside reweighted plmDCA."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import click
import numpy as np

from benchmarks.common import (
    data_option,
    family_folders,
    paired,
    print_table,
    read_contacts,
    read_family,
    write_figures,
)
from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import OnTree, Reweighted
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.settings import Settings
from phylocore.evaluate.contacts import precision
from phylocore.evaluate.correlation import spearman
from phylocore.figures.contacts import ppv_figure

BASELINE = "reweighted"


class ReweightedConsensus(Reweighted):
    """Everything in `tree`'s ranking that needs no tree."""

    consensus = True


class PlainTree(OnTree):
    """plmDCA on the tree, and nothing else."""

    consensus = False


def recipes(analysis: Analysis, names: list[str], ablation: bool) -> dict[str, Recipe]:
    """A name is a correction, or a correction and a method as in `pair/gaussian`."""
    found = {}
    for name in dict.fromkeys([BASELINE, *names]):
        correction, _, method = name.partition("/")
        found[name] = analysis.with_settings(inference=method or "plm").recipe(correction)
    if ablation:
        alone = FamilySteps(analysis.family, replace(analysis.settings, neighbours=False))
        found |= {
            "reweighted + consensus": ReweightedConsensus(alone),
            "reweighted + consensus + neighbours": ReweightedConsensus(analysis.steps),
            "tree, plmDCA only": PlainTree(alone),
            "tree, no neighbours": OnTree(alone),
        }
    return found


@click.command(help=__doc__)
@data_option
@click.option(
    "--corrections", default="naive,tree", show_default=True, help="Such as pair or pair/gaussian."
)
@click.option(
    "--ablation", is_flag=True, help="Add tree without its parts, and its parts without a tree."
)
@click.option("--rows", type=int, help="Keep only this many sequences of each family.")
@click.option("--max-columns", type=int, help="Skip longer families.")
@click.option("--cutoff", default=8.0, show_default=True, help="The distance of a contact, in Å.")
@click.option("--tree-program", default="auto", show_default=True)
@click.option("--each", is_flag=True, help="Print every family's result too.")
@click.option(
    "--figures", type=click.Path(path_type=Path), help="Write the PPV curves to this HTML file."
)
def main(
    data: Path,
    corrections: str,
    ablation: bool,
    rows: int | None,
    max_columns: int | None,
    cutoff: float,
    tree_program: str,
    each: bool,
    figures: Path | None,
) -> None:
    results, seconds, curves = defaultdict(dict), defaultdict(list), {}
    for folder in family_folders(data):
        family = read_family(folder, rows)
        if max_columns and family.input_length > max_columns:
            continue
        analysis = Analysis(family, Settings(tree_program=tree_program))
        chosen = recipes(analysis, corrections.split(","), ablation)
        reference = (
            None if family.mutants else read_contacts(folder, family.numbering.column, cutoff)
        )
        for name, recipe in chosen.items():
            before = sum(analysis.runner.seconds.values())
            prediction = analysis.get(recipe.prediction)
            seconds[name].append(sum(analysis.runner.seconds.values()) - before)
            assert np.isfinite(prediction.scores).all()
            if family.mutants:
                energies = prediction.mutant_energies(
                    family.mutants.mutants, analysis.get(recipe.model)
                )
                results[name][folder.name] = [spearman(-energies, family.mutants.fitness)]
            else:
                counts = (int(share * family.input_length) for share in (0.5, 1, 2))
                results[name][folder.name] = [
                    precision(prediction.scores, reference, count) for count in counts
                ]
        if figures and reference:
            scores = {
                recipe.name: analysis.get(recipe.scores) for recipe in list(chosen.values())[::-1]
            }
            curves[folder.name] = ppv_figure(scores, reference)

    tables = {name: np.array(list(found.values())) for name, found in results.items()}
    titles = ["Spearman"] if tables[BASELINE].shape[1] == 1 else ["L/2", "L", "2L"]
    click.echo(
        f"{len(tables[BASELINE])} families. Gains are mean ± s.e. (wins:losses) over {BASELINE}.\n"
    )
    print_table(
        ["", *titles, *(f"gain at {title}" for title in titles), "seconds"],
        (
            [
                name,
                *table.mean(axis=0),
                *map(paired, table.T, tables[BASELINE].T),
                f"{np.mean(seconds[name]):.1f}",
            ]
            for name, table in tables.items()
        ),
    )
    if ablation and len(titles) > 1:  # the parts concern contacts, not mutants
        own, rival = tables["tree"].T, tables["reweighted + consensus + neighbours"].T
        print_table(["", *titles], [["what the tree itself adds", *map(paired, own, rival)]])
    if each:
        middle = len(titles) // 2
        print_table(
            [titles[middle], *results],
            (
                [folder, *(found[folder][middle] for found in results.values())]
                for folder in results[BASELINE]
            ),
        )
    if figures:
        write_figures(figures, curves)


if __name__ == "__main__":
    main()
