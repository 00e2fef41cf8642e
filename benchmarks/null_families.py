"""Protein families with no couplings, of kinds that tend to fool a test of significance."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from benchmarks.common import star_tree
from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Codes
from phylocore.domain.family import Family
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate

LEAVES, LENGTH = 1024, 60


def evolved(
    seed: int,
    *,
    length: int = LENGTH,
    mutations: float = 8.0,
    shape: str = "coalescent",
    leaves: int = LEAVES,
) -> Family:
    """A family of independent columns of 20 letters, with its true tree.

    The tree's shape does not depend on `length`. `mutations` is per branch and per `LENGTH`
    columns.
    """
    design = Simulation(
        length,
        20,
        coupling=0.0,
        tree_shape=shape,
        leaves=leaves,
        model_seed=seed + length,
        seed=seed,
        mutations_per_branch=mutations * length / LENGTH,
    )
    made = simulate(design)
    return Family.of(
        Alignment(made.alignment.names, made.alignment.codes + 1, PROTEIN), tree=made.tree
    )


def with_codes(family: Family, codes: Codes) -> Family:
    """A family with the same names and tree, but with these letters in any number of columns."""
    return Family.of(replace(family.alignment, codes=np.ascontiguousarray(codes)), tree=family.tree)


def one_history(seed: int, **design: Any) -> Family:
    """An `evolved` family without its tree, so that the analysis has to infer one."""
    return replace(evolved(seed, **design), tree=None)


def histories(seed: int, lengths: Sequence[int] = (30, 30), **design: Any) -> Family:
    """A family whose parts each evolved on a tree of their own, as after domain shuffling."""
    random = np.random.default_rng(seed)
    parts = [evolved(seed + 1000 * k, length=length, **design) for k, length in enumerate(lengths)]
    codes = np.hstack([random.permutation(part.alignment.codes) for part in parts])
    return replace(with_codes(parts[0], codes), tree=None)


def recombinants(seed: int, share: float = 0.1, **design: Any) -> Family:
    """A family in which a `share` of the rows have swapped their second halves."""
    family, random = one_history(seed, **design), np.random.default_rng(seed)
    codes, rows = family.alignment.codes.copy(), random.permutation(LEAVES)[: int(share * LEAVES)]
    codes[rows, LENGTH // 2 :] = codes[np.roll(rows, 1), LENGTH // 2 :]
    return with_codes(family, codes)


def shuffled_tree(seed: int) -> Family:
    """A family whose tree has the true shape, but the rows shuffled among its leaves."""
    family = evolved(seed)
    return replace(
        family, tree=family.tree.keep_rows(np.random.default_rng(seed).permutation(LEAVES))
    )


def with_star_tree(seed: int) -> Family:
    """A family of related rows, given a star tree that hides how they are related."""
    return replace(evolved(seed), tree=star_tree(LEAVES))


def unrelated_tree(seed: int) -> Family:
    """A family that is given the shuffled tree of another family."""
    return replace(shuffled_tree(seed + 1000), alignment=evolved(seed).alignment)


def unrelated_rows(seed: int) -> Family:
    """A family of independent rows, with no tree."""
    return one_history(seed, mutations=math.inf)


def runs_of_gaps(seed: int) -> Family:
    """A family in which half of the rows have a run of gaps, up to a third of their length.

    It covers runs of X too, since X is read as a gap.
    """
    family, random = evolved(seed), np.random.default_rng(seed)
    codes = family.alignment.codes.copy()
    for row in random.permutation(np.arange(1, LEAVES))[: LEAVES // 2]:
        start = random.choice([0, 15, 40])
        codes[row, start : start + random.integers(5, 21)] = 0
    return replace(with_codes(family, codes), tree=None)


def two_sequences(seed: int) -> Family:
    """A family of only two rows, with no tree."""
    return one_history(seed, leaves=2)


def two_chains(seed: int, make: Callable[..., Family] = one_history, **design: Any) -> Family:
    """The family that `make` gives, with its two halves numbered as separate chains."""
    family = make(seed, **design)
    return replace(
        family, numbering=replace(family.numbering, chain=np.repeat([0, 1], LENGTH // 2))
    )


NULL_FAMILIES: dict[str, Callable[[int], Family]] = {
    "the true tree": evolved,
    "an inferred tree": one_history,
    "an inferred tree, balanced": partial(one_history, shape="balanced", mutations=4.0),
    "two halves with different histories": histories,
    "the same, balanced": partial(histories, shape="balanced", mutations=4.0),
    "three unequal parts": partial(histories, lengths=(35, 15, 10)),
    "a tenth of the rows recombinant": recombinants,
    "a shuffled tree": shuffled_tree,
    "a star tree": with_star_tree,
    "an unrelated tree": unrelated_tree,
    "two chains that share only a tree": two_chains,
    "the same two chains, balanced": partial(two_chains, shape="balanced", mutations=4.0),
    "two chains, wrongly paired": partial(two_chains, make=histories),
    "unrelated rows": unrelated_rows,
    "runs of gaps or X": runs_of_gaps,
    "two sequences": two_sequences,
}
