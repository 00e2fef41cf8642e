"""Seconds for each feature from nothing stored: as a whole command, and through the API in a
process that is already running, as a notebook or one of the app's workers is."""

import shlex
import tempfile
import time
from pathlib import Path

import click

from benchmarks.common import print_table, time_phylocore
from phylocore.analysis.keywords import sort_choices
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import DEFAULT_CORRECTIONS
from phylocore.report.repeat import shell_command

FEATURES = {
    "reweighted": {"corrections": ("reweighted",)},
    "the default run": {"corrections": DEFAULT_CORRECTIONS},
    "site": {"corrections": ("site",)},
    "pair": {"corrections": ("pair",)},
    "pair, preview": {"corrections": ("pair",), "pair_steps": 1},
    "the default run, with evidence": {"corrections": DEFAULT_CORRECTIONS, "evidence": True},
    **{
        method: {"corrections": ("reweighted",), "inference": method}
        for method in ("gaussian", "meanfield", "boltzmann", "message-passing", "cluster-expansion")
    },
}


def both_ways(
    alignment: Path, corrections: tuple[str, ...], evidence: bool = False, **choices: object
) -> str:
    request = Request(*sort_choices(alignment=alignment, **choices), corrections, evidence)
    with tempfile.TemporaryDirectory() as out:
        command = time_phylocore(
            "run", alignment, "--out", out, *shlex.split(shell_command(request))[5:]
        )
    started = time.perf_counter()
    analysis = request.open(Runner())
    analysis.runner.run(request.steps(analysis))
    return f"{command.seconds:.1f} / {time.perf_counter() - started:.1f}"


@click.command(help=__doc__)
@click.argument("alignments", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(alignments: tuple[Path, ...]) -> None:
    both_ways(alignments[0], ("pair", "tree"))  # loads the kernels
    rows = [
        [name, *(both_ways(path, **feature) for path in alignments)]
        for name, feature in FEATURES.items()
    ]
    print_table(["command / API", *(path.parent.name for path in alignments)], rows)


if __name__ == "__main__":
    main()
