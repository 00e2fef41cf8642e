"""Seconds for each feature from nothing stored: as a whole command, and through the API in a
process that is already running, as a notebook or one of the app's workers is.

Each alignment needs a structure.pdb beside it.
"""

import shlex
import tempfile
import time
from pathlib import Path

import click

from benchmarks.common import print_table, time_phylocore
from phylocore.analysis.keywords import sort_choices
from phylocore.analysis.reading import read_family
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import DEFAULT_CORRECTIONS
from phylocore.report.repeat import shell_command

# Stands for the file of this name beside each alignment.
STRUCTURE = "structure.pdb"
FEATURES = {
    "reweighted": {"corrections": ("reweighted",)},
    "the default run": {"corrections": DEFAULT_CORRECTIONS},
    "the default run, with a structure": {
        "corrections": DEFAULT_CORRECTIONS,
        "structure": STRUCTURE,
    },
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
    """Seconds for one analysis, as "command / API"."""
    if "structure" in choices:
        choices["structure"] = alignment.with_name(STRUCTURE)
    request = Request(*sort_choices(alignment=alignment, **choices), corrections, evidence)
    with tempfile.TemporaryDirectory() as out:
        command = time_phylocore(
            "run", alignment, "--out", out, *shlex.split(shell_command(request))[5:]
        )
    started = time.perf_counter()
    analysis = request.open(Runner())
    analysis.runner.run(request.steps(analysis))
    return f"{command.seconds:.1f} / {time.perf_counter() - started:.1f}"


def reading(alignment: Path) -> str:
    """Seconds to read an alignment and its structure and do nothing else, as "command / API"."""
    structure = alignment.with_name(STRUCTURE)
    command = time_phylocore("inspect", alignment, "--structure", structure)
    started = time.perf_counter()
    read_family(*sort_choices(alignment=alignment, structure=structure)[:2])
    return f"{command.seconds:.1f} / {time.perf_counter() - started:.1f}"


@click.command(help=__doc__)
@click.argument("alignments", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
def main(alignments: tuple[Path, ...]) -> None:
    """Print a row for each feature and a column for each alignment."""
    both_ways(alignments[0], ("pair", "tree"), structure=STRUCTURE)  # This loads the kernels.
    rows = [["reading the files", *map(reading, alignments)]] + [
        [name, *(both_ways(path, **feature) for path in alignments)]
        for name, feature in FEATURES.items()
    ]
    print_table(["command / API", *(path.parent.name for path in alignments)], rows)


if __name__ == "__main__":
    main()
