"""Training examples for the contact network: real families at several depths, and altered ones.

The altered families have no couplings, or a disordered stretch, and teach the network when to
predict no contacts.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.common import open_family
from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.family import Family
from phylocore.phylo.sites import SiteFit
from phylocore.predict.contact_features import ContactFeatures
from phylocore.simulate.null import evolve_independent_columns

# How often each amino acid occurs in disordered stretches, in code order without the gap.
_DISORDERED = np.array([8, 1, 6, 9, 2, 8, 2, 2, 7, 5, 2, 4, 10, 6, 5, 12, 6, 4, 0.5, 1.5]) / 101
# The distance in Å that labels a pair as not touching.
_FAR = 99.0
Random = np.random.Generator


@dataclass(frozen=True, eq=False)
class Example:
    """The network's inputs for one family, and the distances that it should predict.

    `distances` is (L, L, 2): between Cβ atoms and between the closest heavy atoms, in Å. It is NaN
    for a pair that the loss should ignore.
    """

    features: ContactFeatures
    distances: Floats


@dataclass(frozen=True, eq=False)
class Labelled:
    """A family with its `distances`, as in `Example`, before its features are computed."""

    family: Family
    distances: Floats

    def with_codes(self, codes: Codes) -> Labelled:
        """A copy whose alignment has these letters, in the same rows and columns."""
        alignment = replace(self.family.alignment, codes=np.ascontiguousarray(codes))
        return replace(self, family=replace(self.family, alignment=alignment))


def some_rows(source: Labelled, random: Random, least: int, most: int) -> Labelled:
    """The first row and a random sample of the others.

    The total is drawn between `least` and `most`, uniformly on a log scale.
    """
    alignment = source.family.alignment
    count = round(np.exp(random.uniform(np.log(least), np.log(most))))
    rows = np.append(0, 1 + random.permutation(alignment.depth - 1)[: count - 1])
    return replace(source, family=replace(source.family, alignment=alignment.take_rows(rows)))


def one_clade(source: Labelled, random: Random) -> Labelled:
    """The rows most like a random row, which becomes the query.

    This gives a family with many rows but little information.
    """
    alignment = source.family.alignment
    centre = alignment.codes[random.integers(alignment.depth)]
    nearest = np.argsort((alignment.codes != centre).sum(axis=1), kind="stable")
    count = int(np.clip(alignment.depth * random.uniform(0.1, 0.5), 10, 600))
    family = replace(source.family, alignment=alignment.take_rows(nearest[:count]), query=centre)
    return replace(source, family=family)


def shuffled(source: Labelled, random: Random) -> Labelled:
    """A sample of rows with each column shuffled, which keeps its letters but no couplings."""
    source = some_rows(source, random, 100, 1500)
    return _unfolded(source.with_codes(random.permuted(source.family.alignment.codes, axis=0)))


def uncoupled(source: Labelled, random: Random) -> Labelled:
    """A null family whose columns evolve independently along the tree of a sample of rows."""
    source = some_rows(source, random, 300, 1500)
    analysis = _analysis(source.family)
    return _unfolded(source.with_codes(analysis.get(analysis.steps.uncoupled_twin(0).codes)))


def _unfolded(source: Labelled) -> Labelled:
    """A copy in which every pair is far apart, except those within a turn or two of a helix."""
    apart = source.family.numbering.separation()[..., None]
    return replace(source, distances=np.where(apart < 9, source.distances, _FAR))


def with_disorder(source: Labelled, random: Random) -> Labelled:
    """A sample of rows with a simulated disordered stretch, at an end or inside.

    The stretch is labelled as touching nothing.
    """
    source = some_rows(source, random, 100, 1500)
    family, added = source.family, int(random.integers(15, 90))
    length = family.alignment.length
    at = random.choice([0, length, random.integers(length)], p=[0.4, 0.4, 0.2])
    stretch = _disordered_codes(_analysis(family), added, random)
    codes = np.insert(family.alignment.codes, [at] * added, stretch, axis=1)
    longer = Family.of(replace(family.alignment, codes=np.ascontiguousarray(codes)))
    old = np.delete(np.arange(length + added), np.arange(at, at + added))
    distances = np.where(longer.numbering.separation() < 6, np.nan, _FAR)[..., None].repeat(2, -1)
    distances[np.ix_(old, old)] = source.distances
    return Labelled(longer, distances)


def _disordered_codes(analysis: Analysis, length: int, random: Random) -> Codes:
    """Columns that evolve fast, in segments that whole clades have lost or misaligned."""
    tree = analysis.get(analysis.steps.clock)

    def evolve(omega: Floats, rates: Floats) -> Codes:
        seed = (int(random.integers(2**32)),)
        return evolve_independent_columns(tree, SiteFit(omega, rates, rates), seed)

    omega = random.dirichlet(_DISORDERED * random.uniform(3, 20), length)
    codes = 1 + evolve(omega, random.uniform(1.5, 6) * random.lognormal(0, 0.4, length))
    rows, lost = np.arange(len(codes))[:, None], random.uniform(0.05, 0.45)
    cuts = np.cumsum(random.integers(4, 25, length))
    for segment in np.split(np.arange(length), cuts[cuts < length]):
        fates = np.append(lost, (1 - lost) * random.dirichlet([4, 1, 1, 1]))
        fate = evolve(fates[None], random.uniform(0.3, 2, 1))
        codes[:, segment] = codes[rows, (segment + fate) % length] * (fate > 0)
    return codes


def _analysis(family: Family) -> Analysis:
    return Analysis(family, runner=Runner(threads=1))


@dataclass(frozen=True)
class Variant:
    """One way to `make` an example from a family.

    It is applied to a random `share` of the families that have at least `rows` rows. Training draws
    its examples in proportion to `weight`.
    """

    make: Callable[[Labelled, Random], Labelled]
    rows: int = 0
    share: float = 1.0
    weight: float = 1.0


VARIANTS = {
    "deep": Variant(partial(some_rows, least=1800, most=3000), weight=1.5),
    "shallow": Variant(partial(some_rows, least=80, most=220), rows=250),
    "middle": Variant(partial(some_rows, least=400, most=1200), rows=1300, weight=1.5),
    "clade": Variant(one_clade, rows=500),
    "few": Variant(partial(some_rows, least=15, most=80), rows=100, share=0.6, weight=0.6),
    "handful": Variant(partial(some_rows, least=2, most=15), share=0.25, weight=0.5),
    "shuffled": Variant(shuffled, rows=200, share=0.15, weight=0.6),
    "uncoupled": Variant(uncoupled, rows=290, share=0.2, weight=0.6),
    "disorder": Variant(with_disorder, rows=200, share=0.25),
}


def make_example(folder: Path, variant: str, seed: int) -> Example | None:
    """The example of one of the `VARIANTS` for the family in `folder`.

    It is None if the family has too few rows, or is not in the variant's random share.
    """
    random = np.random.default_rng([seed, zlib.crc32(f"{folder.name} {variant}".encode())])
    recipe = VARIANTS[variant]
    if random.random() > recipe.share:
        return None
    # A predicted structure's low-confidence ends are kept. They touch little, which is what the
    # network should learn about such ends.
    family = open_family(folder, plddt=False)
    if family.alignment.depth < recipe.rows:
        return None
    distances = np.stack([family.structure.beta.within, family.structure.heavy.within], axis=-1)
    made = recipe.make(Labelled(replace(family, mutants=None), distances), random)
    analysis = _analysis(made.family)
    return Example(analysis.get(analysis.prediction.contact_features), made.distances.astype("f2"))
