"""The paper's toy study: the content of its Figures 3 to 7 and S1 to S3."""

import re
from pathlib import Path

import click

from benchmarks.common import print_table, write_figures
from phylocore.analysis.runner import Runner
from phylocore.compute.work import Work, available_threads
from phylocore.evaluate.repetition import MEASURES, Repetition, values_of
from phylocore.figures import toy_study
from phylocore.figures.rate import rate_figure
from phylocore.simulate.design import Simulation
from phylocore.workflows.toy_study import repetition_steps


@click.command(help=__doc__)
@click.option(
    "--repetitions",
    default=30,
    show_default=True,
    help="Repetitions at each branch length. Every three share one model.",
)
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--figures", type=click.Path(path_type=Path), default="toy_study.html", show_default=True
)
def main(repetitions: int, seed: int, figures: Path) -> None:
    """Run the study at three branch lengths, print its measures and write its figures."""
    plots = {}
    for mutations in (3.0, 5.0, float("inf")):
        design = Simulation(mutations_per_branch=mutations, model_seed=seed, seed=seed)
        runs = Work(available_threads()).map(
            Runner(threads=1).get, repetition_steps(design, repetitions)
        )
        mu = sum(run.rate.mu for run in runs) / len(runs)
        label = f"μLΔt = {mutations:g}"
        click.echo(f"{label}: mean ± s.d. of {repetitions} repetitions; mean fitted μ {mu:.2f}\n")
        print_table(
            ["", *runs[0].outcomes],
            (
                [
                    re.sub("</?sub>", "", title),
                    *(
                        f"{values.mean():.2f} ± {values.std():.2f}"
                        for values in values_of(runs, measure).values()
                    ),
                ]
                for measure, title in MEASURES.items()
            ),
        )
        if mutations == 3:
            print_table(["claim", "measured", "target", "met"], targets(runs))
        plots |= {
            f"{label}: {title}": toy_study.distribution_figure(runs, measure)
            for measure, title in MEASURES.items()
        }
        plots[f"{label}: PPV"] = toy_study.mean_ppv_figure(runs)
        plots[f"{label}: the fit of μ"] = rate_figure(runs[0].rate)
        plots |= {
            f"{label}: {kind} mutants by distance": toy_study.distance_figure(runs, kind)
            for kind in ("profile", "dca")
        }
    write_figures(figures, plots)


def targets(runs: list[Repetition]) -> list[list[object]]:
    """Table rows that compare the study's results with targets: claim, measured, target, met."""

    def gain(measure: str) -> float:
        values = values_of(runs, measure)
        return float(values["pair"].mean() - values["naive"].mean())

    divergence, high = values_of(runs, "kl"), int((values_of(runs, "sites_r")["site"] > 0.75).sum())
    ratio, of_tree = (
        float(divergence[name].mean() / divergence["naive"].mean()) for name in ("pair", "tree")
    )
    return [
        ["gain in r(f_i)", gain("sites_r"), "≥ 0.12", gain("sites_r") >= 0.12],
        ["runs with r(f_i) > 0.75", f"{high} of {len(runs)}", "the paper: 27 of 30", ""],
        ["KL, pair over naive", ratio, "≤ 0.45", ratio <= 0.45],
        ["KL, tree over naive", of_tree, "≤ 0.47", of_tree <= 0.47],
        ["gain in PPV", gain("ppv"), "> 0", gain("ppv") > 0],
        ["gain in mutant r", gain("dca_fair"), "> 0", gain("dca_fair") > 0],
    ]


if __name__ == "__main__":
    main()
