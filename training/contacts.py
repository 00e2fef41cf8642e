"""Train the contact network's weights. The same data and seed give the same weights."""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple
from functools import partial
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks.common import data_option
from phylocore.compute.work import available_threads
from phylocore.domain.arrays import Floats
from phylocore.predict.contact_network import CONTACT_WEIGHTS
from training.cache import kept, recalled, scratch_option
from training.examples import VARIANTS, Example, make_example
from training.fit import Recipe, fit_network
from training.probe import save_ensemble, write_contact_probe
from training.split import Entry, read_index

Job = tuple[Entry, str]


def prepare(job: Job, folder: Path, seed: int) -> Path:
    """The path of the cached example for one family and variant, which is made if need be.

    The file holds None if the family gives no example of that variant.
    """
    entry, variant = job
    path = folder / f"{entry.folder.name}.{variant}.{seed}.pickle"
    return kept(path, make_example, entry.folder, variant, seed)


def chances_of(examples: dict[Job, Example]) -> Floats:
    """The probability of drawing each example in a training step, in the order of `examples`.

    A long chain has more to teach, so it is drawn more often. A family's variants and relatives
    teach much the same, so having many of them adds only a little to its total.
    """
    totals: Counter[Entry] = Counter()
    for entry, variant in examples:
        totals[entry] += VARIANTS[variant].weight
    chances = np.array(
        [
            VARIANTS[variant].weight
            * len(example.distances) ** 0.8
            / totals[entry] ** 0.7
            / entry.relatives**0.5
            for (entry, variant), example in examples.items()
        ]
    )
    return chances / chances.sum()


def train(seed: int, paths: dict[Job, Path], recipe: Recipe, folder: Path) -> dict[str, Floats]:
    """One network's weights by name, from the cache in `folder` or else trained on `paths`."""
    name = "-".join(map(str, (seed, *astuple(recipe))))
    return recalled(kept(folder / f"network-{name}.pickle", _fitted, seed, paths, recipe))


def _fitted(seed: int, paths: dict[Job, Path], recipe: Recipe) -> dict[str, Floats]:
    loaded = ((job, recalled(path)) for job, path in paths.items())
    examples = {job: example for job, example in loaded if example}
    losses: list[float] = []

    def report(step: int, loss: float) -> None:
        losses.append(loss)
        if step % 500 == 0:
            click.echo(f"network {seed}, step {step}: loss {np.mean(losses[-500:]):.3f}", err=True)

    return fit_network(list(examples.values()), chances_of(examples), recipe, seed, report)


@click.command(help=__doc__)
@data_option
@scratch_option
@click.option(
    "--out",
    type=Path,
    default=CONTACT_WEIGHTS,
    help="The file to write. By default, the package's own weights.",
)
@click.option("--networks", default=2, show_default=True)
@click.option("--steps", default=Recipe.steps, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--tree/--no-tree",
    default=True,
    help="--no-tree hides every input from the tree, to measure what the tree adds.",
)
def main(
    data: Path, scratch: Path, out: Path, networks: int, steps: int, seed: int, tree: bool
) -> None:
    """Make the examples, train the networks and save them, with a probe if they are to ship."""
    if not tree and out == CONTACT_WEIGHTS:
        raise click.UsageError("--no-tree needs --out, or it would replace the package's weights.")
    jobs = list(product([entry for entry in read_index(data) if not entry.is_held_out], VARIANTS))
    with ProcessPoolExecutor(available_threads()) as pool:
        paths = dict(
            zip(jobs, pool.map(partial(prepare, folder=scratch, seed=seed), jobs), strict=True)
        )
        one = partial(train, paths=paths, recipe=Recipe(steps, uses_tree=tree), folder=scratch)
        members = list(pool.map(one, range(networks * seed, networks * (seed + 1))))
    save_ensemble(out, members, np.float16)
    if out == CONTACT_WEIGHTS:
        write_contact_probe(out)


if __name__ == "__main__":
    main()
