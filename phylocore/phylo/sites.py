"""Each column evolving on its own (Eq. 7, 8): its likelihood, and ω by EM.

One pass down the tree after the pruning pass gives the probability that each branch drew a
fresh letter, and which. Summed, these are expected counts, and ω is the counts normalised.
Trees here are clock trees.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import Width, aligned_zeros, load, store, total, width_for
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.clock import second_children

PSEUDOCOUNT = 0.05
# The code of a leaf whose letter is not known.
UNKNOWN_LETTER = 255
# A column's rate is pulled towards μ by this many imagined mutations.
_RATE_PRIOR = 4.0
_TOLERANCE = 2e-5
_MAX_STEPS = 300


@dataclass(frozen=True, eq=False)
class SiteFit:
    """`omega` is (L, q). For each column, `rates` is its rate as a multiple of μ, and `draws`
    the number of independent draws behind its residues: the sample size that the tree really
    leaves. That is 1 if all are copies of one, and their number if none is inherited."""

    omega: Floats
    rates: Floats
    draws: Floats

    @property
    def change_rates(self) -> Floats:
        """How fast each column's letter changes, where the mean column has 1. `rates` also counts
        the draws that give the same letter again, so it is not low for a column of one letter."""
        changes = self.rates * (1 - (self.omega**2).sum(axis=1))
        return changes / changes.mean()


def fit_sites(
    codes: Codes, letters: int, tree: Tree, *, has_gap: bool = False, work: Work = SERIAL
) -> SiteFit:
    """The paper's fit: each column's ω at the rate μ, with the gap as one more letter."""

    def fit(column: Codes) -> tuple[Floats, float]:
        omega, _ = _fit_column(column, letters, tree, own_rate=False)
        return omega, independent_draws(column, omega, tree, has_gap)

    omega, draws = zip(*work.map(fit, codes.T), strict=True)
    return SiteFit(np.array(omega), np.ones(len(omega)), np.array(draws))


def fit_own_rates(
    codes: Codes, letters: int, tree: Tree, *, has_gap: bool = False, work: Work = SERIAL
) -> SiteFit:
    """Each column's ω and a rate of its own, with gaps as letters that are not known."""

    def fit(column: Codes) -> tuple[Floats, float, float]:
        omega, rate = _fit_column(gaps_unknown(column, has_gap), letters, tree, own_rate=True)
        return omega, rate, independent_draws(column, omega, tree, has_gap, rate)

    omega, rates, draws = zip(*work.map(fit, codes.T), strict=True)
    return SiteFit(np.array(omega), np.array(rates), np.array(draws))


def gaps_unknown(codes: Codes, has_gap: bool) -> Codes:
    """A run of gaps or of X is one event or none, so it must not count as many mutations."""
    return np.where(codes == 0, np.uint8(UNKNOWN_LETTER), codes) if has_gap else codes


def independent_draws(
    column: Codes, omega: Floats, tree: Tree, has_gap: bool, rate: float = 1.0
) -> float:
    if has_gap:
        omega = np.append(0, omega[1:]) / omega[1:].sum()
    site = SiteLikelihood(gaps_unknown(column, has_gap), len(omega), tree, rate)
    site.evaluate(omega)
    return site.surviving_draws()


def _fit_column(column: Codes, letters: int, tree: Tree, *, own_rate: bool) -> tuple[Floats, float]:
    site = SiteLikelihood(column, letters, tree)
    omega, rate = _normalised(np.bincount(column, minlength=letters)[:letters]), 1.0
    for _ in range(_MAX_STEPS):
        _, counts = site.evaluate(omega)
        # Draws that reach no leaf only repeat ω. Without them EM ends in the same place, sooner.
        counts -= omega * (counts.sum() - site.surviving_draws())
        previous, omega = omega, _normalised(np.maximum(counts, 0))
        change = np.abs(omega - previous).max()
        if own_rate:
            old_rate = rate
            rate = (site.mutations() + _RATE_PRIOR) / (float(tree.length.sum()) + _RATE_PRIOR)
            site.set_rate(rate)
            change = max(change, abs(rate / old_rate - 1)) / 50
        if change < _TOLERANCE:
            break
    return omega, rate


def _normalised(counts: Floats | Ints) -> Floats:
    return (counts + PSEUDOCOUNT) / (counts.sum() + PSEUDOCOUNT * len(counts))


def letters_at_nodes(column: Codes, tree: Tree) -> Codes:
    """Each leaf's letter; the entries at inner nodes mean nothing."""
    return column[tree.row]


def kept_shares(tree: Tree, rate: float = 1.0) -> Floats:
    """The chance of no mutation on each branch. The root counts as a fresh draw."""
    kept = np.exp(-(rate * tree.length).astype(np.float32))
    kept[0] = 0
    return kept


class SiteLikelihood:
    """One column on a tree. The other methods describe the last `evaluate`."""

    def __init__(self, column: Codes, letters: int, tree: Tree, rate: float = 1.0) -> None:
        self._tree, self._second, self._letters = tree, second_children(tree), letters
        self._width = width_for(letters)
        self._below, self._above = aligned_zeros((2, tree.size, len(self._width)))
        self._observed = letters_at_nodes(column, tree)
        self._omega, self._counts = np.zeros((2, len(self._width)), np.float32)
        self._scale, self._fresh = np.ones((2, tree.size), np.float32)
        self.set_rate(rate)

    def set_rate(self, rate: float) -> None:
        self._rate, self._kept = rate, kept_shares(self._tree, rate)

    def evaluate(self, omega: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and the expected count of fresh draws of each letter."""
        self._omega[: self._letters] = omega
        arrays = (self._second, self._kept, self._omega, self._below, self._scale, self._width)
        _prune(self._observed, *arrays)
        _count_draws(self._above, self._fresh, self._counts, *arrays)
        log_likelihood = -float(np.log(self._scale).sum(dtype=np.float64))
        return log_likelihood, self._counts[: self._letters].astype(np.float64)

    def mutations(self) -> float:
        """The expected number of mutations on the whole tree, silent ones included."""
        return self._rate * float(self._fresh[1:] @ (self._tree.length[1:] / (1 - self._kept[1:])))

    def surviving_draws(self) -> float:
        """The expected number of fresh draws that some known leaf inherits unchanged."""
        lost = _chance_lost(self._observed, self._second, self._kept, self._scale)
        return float(np.sum(self._fresh * (1 - lost), dtype=np.float64))

    def conditionals(self) -> Floats:
        """(nodes, q) Eq. 7's likelihood of the leaves below each node, given its letter."""
        factors = np.exp(-self._tree.subtree_sums(np.log(self._scale.astype(np.float64))))
        return self._below[:, : self._letters] * factors[:, None]

    def posterior(self) -> Floats:
        """(nodes, q) probability of each letter at each node."""
        return (self._below * self._above)[:, : self._letters]

    def fresh_posterior(self) -> Floats:
        """The part of `posterior` in which the letter was drawn on the branch just above."""
        return (self._below * self._omega * self._fresh[:, None])[:, : self._letters]


@kernel
def _prune(
    observed: Codes,
    second: Ints,
    kept: Floats,
    omega: Floats,
    below: Floats,
    scale: Floats,
    width: Width,
) -> None:
    """Eq. 7. Each row of `below` is multiplied by its `scale`, so that Σω·below = 1."""
    lanes, one = len(width), np.float32(1)
    for node in range(len(second) - 1, -1, -1):
        left, right = node + 1, second[node]
        if right == 0 and observed[node] == UNKNOWN_LETTER:
            below[node] = one
        elif right == 0:
            scale[node] = one / omega[observed[node]]
            below[node, observed[node]] = scale[node]
        else:
            product = (kept[left] * load(below, left * lanes, width) + (one - kept[left])) * (
                kept[right] * load(below, right * lanes, width) + (one - kept[right])
            )
            scale[node] = one / total(product * load(omega, 0, width))
            store(below, node * lanes, product * scale[node])


@kernel
def _count_draws(
    above: Floats,
    fresh: Floats,
    counts: Floats,
    second: Ints,
    kept: Floats,
    omega: Floats,
    below: Floats,
    scale: Floats,
    width: Width,
) -> None:
    """Fill `above`, so that above·below is the posterior, and each branch's chance of a draw."""
    lanes, one = len(width), np.float32(1)
    stationary = load(omega, 0, width)
    store(above, 0, stationary)
    sums = load(below, 0, width)
    for node in range(len(second)):
        if second[node] == 0:
            continue
        here = load(above, node * lanes, width) * scale[node]
        left, right = node + 1, np.int64(second[node])
        for child, sibling in ((left, right), (right, left)):
            message = kept[sibling] * load(below, sibling * lanes, width) + (one - kept[sibling])
            outside = here * message
            fresh[child] = (one - kept[child]) * total(outside)
            store(above, child * lanes, kept[child] * outside + fresh[child] * stationary)
            sums += fresh[child] * load(below, child * lanes, width)
    store(counts, 0, sums * stationary)


@kernel
def _chance_lost(observed: Codes, second: Ints, kept: Floats, scale: Floats) -> Floats:
    """Given a fresh draw at a node, the chance that every path to a known leaf mutates again."""
    lost, one = np.empty(len(second), np.float32), np.float32(1)
    for node in range(len(second) - 1, -1, -1):
        left, right = node + 1, second[node]
        if right == 0:
            lost[node] = observed[node] == UNKNOWN_LETTER
        else:
            lost[node] = (
                scale[node]
                * (one - kept[left] * (one - lost[left]))
                * (one - kept[right] * (one - lost[right]))
            )
    return lost


def sites_cost(size: Size) -> Cost:
    return Cost(6e-7 * size.cells, size.cells + 100 * size.depth * size.letters)
