"""Whether the sequences are related at all, and whether a given tree shows how.

A tree inferred from an alignment always seems to fit it. So one is inferred from three columns
in four, and judged, like the given tree, by how well it predicts the fourth.
"""

from dataclasses import dataclass, replace

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes
from phylocore.domain.tree import Tree
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.joining import distinct_rows, neighbour_joining_tree
from phylocore.phylo.rate import fit_rate
from phylocore.phylo.site_likelihood import SiteLikelihood, column_groups
from phylocore.phylo.sites import frequencies_from, gaps_unknown, letter_counts

_MOST_ROWS = 2000
_FEWEST_COLUMNS = 8
_RATES = (0.3, 1.0, 3.0)
# A tree that explains less than this share of the letters' entropy shows no relatedness.
_UNRELATED = 0.02
# A given tree fits far worse if it explains under this part of what the inferred one does.
_FAR_WORSE = 0.5


@dataclass(frozen=True)
class Kinship:
    """The share of the held-out columns' entropy that each tree explains, from 0 to 1.

    `given` is None if no tree was given, or if there were too few columns to test one.
    """

    inferred: float
    given: float | None = None

    @property
    def is_related(self) -> bool:
        """Whether either tree explains enough for the sequences to count as related."""
        return max(self.inferred, self.given or 0) >= _UNRELATED

    @property
    def rejects_given(self) -> bool:
        """Whether the inferred tree clearly fits, and the given one explains under half as much."""
        is_clear = self.inferred >= 2 * _UNRELATED
        return self.given is not None and is_clear and self.given < _FAR_WORSE * self.inferred


def measure_kinship(
    codes: Codes, alphabet: Alphabet, given: Tree | None, work: Work = SERIAL
) -> Kinship:
    """How well an inferred tree, and the `given` one if any, predict every fourth column.

    At most 2,000 rows are used. With fewer than 8 columns the rows are taken to be related.
    """
    if codes.shape[1] < _FEWEST_COLUMNS:
        return Kinship(1.0)  # Too few to test on, so the tree is taken on trust.
    # Rows are drawn from their sorted order, so that the order of the file changes nothing.
    order = np.argsort(distinct_rows(codes)[1], kind="stable")
    rows = order[np.random.default_rng(0).permutation(len(codes))[:_MOST_ROWS]]
    sample, is_unseen = codes[rows], np.arange(codes.shape[1]) % 4 == 3

    def explained(tree: Tree) -> float:
        clock = clock_tree(tree, fit_rate(sample, tree, has_gap=alphabet.has_gap).mu)
        return _explained(sample[:, is_unseen], alphabet, clock, work.silent())

    seen = np.ascontiguousarray(sample[:, ~is_unseen])
    joined = neighbour_joining_tree(seen, alphabet, work=work)
    # Rows that are the same in these columns may still differ in the others.
    inferred = explained(
        replace(joined, length=joined.length + 0.5 / seen.shape[1] * (joined.row >= 0))
    )
    if given is None:
        return Kinship(inferred)
    new_row = np.full(len(codes), -1)
    new_row[rows] = np.arange(len(rows))
    return Kinship(inferred, explained(given.keep_rows(new_row)))


def _explained(codes: Codes, alphabet: Alphabet, clock: Tree, work: Work) -> float:
    """The share of the columns' entropy that the tree explains, each at the best of `_RATES`."""

    def gain_and_entropy(columns: slice) -> tuple[float, float]:
        group = gaps_unknown(codes[:, columns], alphabet.has_gap)
        counts = letter_counts(group, alphabet.size)
        omega, sites = frequencies_from(counts), SiteLikelihood(group, alphabet.size, clock)
        unrelated = (counts * np.log(omega)).sum(axis=1)
        # One nat is subtracted because each column may choose its best rate.
        best = np.max([sites.log_likelihoods(omega, rate) for rate in _RATES], axis=0) - 1
        return np.maximum(best - unrelated, 0).sum(), -float(unrelated.sum())

    gain, entropy = np.sum(work.map(gain_and_entropy, column_groups(codes.shape[1])), axis=0)
    return float(gain / max(entropy, 1e-9))


def kinship_cost(size: Size) -> Cost:
    """The estimated cost of `measure_kinship`."""
    rows = min(size.depth, _MOST_ROWS)
    return Cost(3e-8 * rows**2 + 3e-7 * rows * size.length, 4 * rows**2 + 3 * size.cells)


def rejection(kinship: Kinship) -> str:
    """The warning for a given tree that was replaced."""
    return (
        "The given tree does not fit this alignment, and an inferred tree is used in its place. "
        f"The given tree explains {kinship.given:.0%} of the variation in the letters, where one "
        f"inferred from other columns explains {kinship.inferred:.0%}. Check that you gave this "
        "family's tree, and that its leaves have the right names."
    )
