"""Make the contact network's weights. The same data and seed give the same weights."""

import pickle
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
from phylocore.formats.atomic import replacing
from phylocore.predict.contact_network import CONTACT_WEIGHTS
from training.examples import VARIANTS, Example, make_example
from training.fit import Recipe, fit_network
from training.probe import write_probe
from training.split import Entry, read_index

Job = tuple[Entry, str]


def prepare(job: Job, folder: Path, seed: int) -> Path:
    """The file with this family's example of this variant, which may be None."""
    entry, variant = job
    path = folder / f"{entry.folder.name}.{variant}.{seed}.pickle"
    if not path.exists():
        with replacing(path) as file:
            pickle.dump(make_example(entry.folder, variant, seed), file)
    return path


def chances_of(examples: dict[Job, Example]) -> Floats:
    """A long chain has more to teach. A family with many variants, or with relatives, has little
    more than one without."""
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
    """The result is kept in `folder`, so that a run which was cut off can go on."""
    name = "-".join(map(str, (seed, *astuple(recipe))))
    if not (path := folder / f"network-{name}.npz").exists():
        weights = _fitted(seed, paths, recipe)
        with replacing(path) as file:
            np.savez(file, **weights)
    with np.load(path) as kept:
        return dict(kept)


def _fitted(seed: int, paths: dict[Job, Path], recipe: Recipe) -> dict[str, Floats]:
    loaded = ((job, pickle.loads(path.read_bytes())) for job, path in paths.items())
    examples = {job: example for job, example in loaded if example}
    losses: list[float] = []

    def report(step: int, loss: float) -> None:
        losses.append(loss)
        if step % 500 == 0:
            click.echo(f"network {seed}, step {step}: loss {np.mean(losses[-500:]):.3f}", err=True)

    return fit_network(list(examples.values()), chances_of(examples), recipe, seed, report)


@click.command(help=__doc__)
@data_option
@click.option(
    "--examples",
    type=Path,
    required=True,
    help="A folder for 5 GB of work in progress. Empty it after changing any code.",
)
@click.option("--out", type=Path, default=CONTACT_WEIGHTS, help="By default, the package's own.")
@click.option("--networks", default=2, show_default=True)
@click.option("--steps", default=Recipe.steps, show_default=True)
@click.option("--seed", default=0, show_default=True)
@click.option("--tree/--no-tree", default=True, help="Without it, train the ablation.")
def main(
    data: Path, examples: Path, out: Path, networks: int, steps: int, seed: int, tree: bool
) -> None:
    jobs = list(product([entry for entry in read_index(data) if not entry.is_held_out], VARIANTS))
    examples.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(available_threads()) as pool:
        paths = dict(
            zip(jobs, pool.map(partial(prepare, folder=examples, seed=seed), jobs), strict=True)
        )
        one = partial(train, paths=paths, recipe=Recipe(steps, uses_tree=tree), folder=examples)
        members = list(pool.map(one, range(networks * seed, networks * (seed + 1))))
    stacks = {
        name: np.stack([member[name] for member in members], dtype=np.float16)
        for name in members[0]
    }
    np.savez_compressed(out, **stacks)
    if out == CONTACT_WEIGHTS:
        write_probe(out)


if __name__ == "__main__":
    main()
