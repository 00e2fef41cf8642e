"""Time and peak memory of whole runs as families grow, on simulated proteins.

Each size is ROWSxCOLUMNS. The families are independent columns on a coalescent tree, with
mutations enough to leave them about as diverse as a Pfam family.
"""

import json
import shlex
import tempfile
from pathlib import Path

import click
import numpy as np

from benchmarks.common import print_table, time_phylocore
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.tree import Tree
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.phylo.sites import SiteFit
from phylocore.simulate.null import evolve_independent_columns
from phylocore.simulate.trees import draw_tree

_MEAN_BRANCH = 0.1


def write_family(path: Path, depth: int, length: int) -> None:
    """Write a FASTA file of `depth` simulated proteins with `length` independent columns."""
    random, shape = np.random.default_rng(0), draw_tree("coalescent", depth, 0)
    tree = Tree(shape.parent, random.exponential(_MEAN_BRANCH, shape.size), shape.row)
    omega = np.pad(random.dirichlet(np.full(20, 0.3), length), ((0, 0), (1, 0)))
    sites = SiteFit(omega, random.gamma(2, 0.5, length), np.zeros(length))
    path.write_text(format_numbered_fasta(evolve_independent_columns(tree, sites, (0,)), PROTEIN))


@click.command(help=__doc__)
@click.argument("sizes", nargs=-1, required=True)
@click.option(
    "--options",
    default="--corrections reweighted,tree",
    show_default=True,
    help="Options to pass to `phylocore run`.",
)
@click.option("--threads", default=2, show_default=True)
def main(sizes: tuple[str, ...], options: str, threads: int) -> None:
    """Print the time, memory and slowest steps of a whole run at each size."""
    rows = []
    for size in ("50x12", *sizes):  # the first compiles the kernels
        with tempfile.TemporaryDirectory() as folder:
            write_family(fasta := Path(folder, "family.fasta"), *map(int, size.split("x")))
            timing = time_phylocore(
                "run", fasta, "--out", folder, "--threads", threads, *shlex.split(options)
            )
            steps = json.loads(Path(folder, "summary.json").read_bytes())["seconds"]
        slow = ", ".join(
            f"{title} {seconds:.1f}"
            for title, seconds in steps.items()
            if seconds > 0.01 * timing.seconds
        )
        rows.append([size, f"{timing.seconds:.1f}", f"{timing.gigabytes:.2f}", slow])
    print_table(["size", "seconds", "GB", "main steps, in seconds"], rows[1:])


if __name__ == "__main__":
    main()
