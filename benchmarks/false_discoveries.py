"""How often the noise floor and the other tests of evidence report what is not there.

They are tried on simulated families with known links, on families with none, and on real ones.
"""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.common import FOLDER, chosen_folders, open_family, part_options, print_table
from benchmarks.null_families import NULL_FAMILIES
from phylocore.analysis.api import Analysis
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate

DESIGNS = {
    "the paper's toy, μLΔt = 3": Simulation(),
    "the same, μLΔt = 5": Simulation(mutations_per_branch=5.0),
    "a coalescent tree": Simulation(
        tree_shape="coalescent", leaves=1024, mutations_per_branch=10.0
    ),
    "20 letters, 40 columns": Simulation(40, 20, 2.0, 2.0, leaves=1024, mutations_per_branch=8.0),
}


def above_floor(analysis: Analysis, name: str) -> tuple[int, int, int]:
    """How many pairs are above the noise floor, how many of those are judged, and how many hit."""
    floor, reference = analysis.get(analysis.recipe(name).noise_floor), analysis.reference
    judged = np.triu(reference.judged & (analysis.scores(name) > floor.level))
    return floor.above, int(judged.sum()), int(reference.contact[judged].sum())


def with_links(title: str, names: list[str], families: int) -> list[Any]:
    """A table row for one of the `DESIGNS`: each correction's false pairs above the floor."""
    designs = (replace(DESIGNS[title], model_seed=seed, seed=seed) for seed in range(families))
    analyses = (Analysis(simulate(design).as_family()) for design in designs)
    totals = np.sum([[above_floor(each, name) for name in names] for each in analyses], axis=0)
    return [title, *(f"{n - hits} of {n} ({1 - hits / max(n, 1):.2f})" for _, n, hits in totals)]


def without_links(title: str, names: list[str], seeds: range) -> list[Any]:
    """A table row for one of the `NULL_FAMILIES`: how often each test raises a false alarm.

    Every pair above the floor is false here, so the stated rate allows such pairs in one family in
    ten.
    """
    totals, verdicts = np.zeros(len(names) + 3), []
    for seed in seeds:
        analysis = Analysis(NULL_FAMILIES[title](seed))
        verdicts.append(analysis.verdict(names))
        recipe = analysis.recipe(verdicts[-1].trusted)
        flags = analysis.contact_table(verdicts[-1].trusted, evidence=True)["one_clade"]
        totals += [
            *(analysis.get(analysis.recipe(name).noise_floor).above > 0 for name in names),
            analysis.family.numbering.is_complex and analysis.get(recipe.interaction).is_clear,
            analysis.tree_was_replaced(),
            np.mean([flag for flag in flags if flag is not None]),
        ]
    draws, bias = np.mean([(verdict.draws, verdict.bias) for verdict in verdicts], axis=0)
    counts = [*totals[:-1].astype(int), f"{totals[-1] / len(seeds):.1%}"]
    return [title, *counts, f"{draws:.0f} of {verdicts[0].sequences}", f"{bias:.2f}"]


def on_real_families(folders: list[Path], names: list[str], rows: int | None) -> None:
    """Print how many pairs each correction puts above the floor, and the share that touch."""
    analyses = (Analysis(open_family(folder, rows)) for folder in folders)
    found = np.array([[above_floor(each, name) for name in names] for each in analyses])
    print_table(
        [f"{len(folders)} families", "median above the floor", "families with none", "contacts"],
        (
            [
                name,
                f"{np.median(above):.0f}",
                (above == 0).sum(),
                f"{hits.sum() / judged.sum():.0%}",
            ]
            for name, (above, judged, hits) in zip(names, found.transpose(1, 2, 0), strict=True)
        ),
    )


@click.command(help=__doc__)
@click.option("--corrections", default="reweighted,tree", show_default=True)
@click.option("--families", default=10, show_default=True, help="For each kind of simulation.")
@click.option("--data", type=FOLDER, help="Measure these real families instead.")
@part_options
def main(
    corrections: str,
    families: int,
    data: Path | None,
    kind: str | None,
    groups: str | None,
    rows: int | None,
) -> None:
    """Print the tables for simulated families or, with --data, for real ones."""
    names = corrections.split(",")
    if data:
        on_real_families(chosen_folders(data, kind, groups), names, rows)
        return
    print_table(
        ["false among the pairs above the floor", *names],
        (with_links(title, names, families) for title in DESIGNS),
    )
    seeds = range(100, 100 + families)  # The thresholds were chosen on lower seeds.
    calls = (f"any pair called, {name}" for name in names)
    print_table(
        [
            f"of {families} families with no couplings",
            *calls,
            "chains coevolve",
            "tree replaced",
            "top pairs on one clade",
            "draws",
            "bias",
        ],
        (without_links(title, names, seeds) for title in NULL_FAMILIES),
    )


if __name__ == "__main__":
    main()
