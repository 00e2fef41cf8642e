"""Whether the noise floor keeps its false-discovery rate of 0.1, on families with known links."""

from dataclasses import replace

import click
import numpy as np

from benchmarks.common import print_table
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
    "no couplings": Simulation(coupling=0.0),
}


@click.command(help=__doc__)
@click.option("--corrections", default="reweighted,pair,tree", show_default=True)
@click.option("--families", default=10, show_default=True, help="For each design.")
def main(corrections: str, families: int) -> None:
    names, rows = corrections.split(","), []
    for title, design in DESIGNS.items():
        counts = np.zeros((len(names), 2), int)
        for seed in range(families):
            analysis = Analysis(simulate(replace(design, model_seed=seed, seed=seed)).as_family())
            for row, name in enumerate(names):
                table = analysis.contact_table(name, evidence=True)
                linked = table["contact"][table["above_floor"]].astype(bool)
                counts[row] += (~linked).sum(), len(linked)
        rows.append(
            [
                title,
                *(f"{false} of {found} ({false / max(found, 1):.2f})" for false, found in counts),
            ]
        )
    print_table(["false among the pairs above the floor", *names], rows)


if __name__ == "__main__":
    main()
