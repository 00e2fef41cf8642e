"""Each column's frequencies ω and rate, fitted by EM as if it evolved on its own (Eq. 7, 8).

A mutation draws a fresh letter from ω, which may be the old letter again. Each EM step counts the
draws of each letter that the tree is expected to hold, and sets ω to those counts normalised. Trees
here come from `clock_tree`, so their lengths are μt.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.site_likelihood import UNKNOWN_LETTER, SiteLikelihood, column_groups

PSEUDOCOUNT = 0.05
# A column's rate is pulled towards μ by this many imagined mutations.
_RATE_PRIOR = 4.0
# A column has settled when a step moves it less than this, at the rate μ and at a rate of its own.
_TOLERANCE, _RATE_TOLERANCE = 2e-5, 1e-3
_MAX_LAPS, _LONGEST_LEAP = 150, 16


@dataclass(frozen=True, eq=False)
class SiteFit:
    """The fitted evolution of each column.

    `omega` (L, q) holds the equilibrium frequencies, and `rates` (L,) the rates as multiples of μ.
    `draws` (L,) is the number of independent draws behind a column's residues, which is its
    effective sample size. That is 1 if all the residues are copies of one ancestor's, and the
    number of residues if none is inherited.
    """

    omega: Floats
    rates: Floats
    draws: Floats

    @property
    def change_rates(self) -> Floats:
        """The (L,) rates at which the columns' letters change, scaled to a mean of 1.

        `rates` also counts the draws that give the same letter again, so unlike this it is not low
        for a column of one letter.
        """
        changes = self.rates * (1 - (self.omega**2).sum(axis=1))
        return changes / changes.mean()


def fit_sites(
    codes: Codes, letters: int, tree: Tree, *, has_gap: bool = False, work: Work = SERIAL
) -> SiteFit:
    """The paper's fit: each column's ω at the rate μ, with the gap as one more letter.

    `letters` is q. `has_gap` says that code 0 is the gap, which `SiteFit.draws` then leaves out.
    """

    return _fit(codes, letters, tree, has_gap, work, own_rates=False)


def fit_own_rates(
    codes: Codes, letters: int, tree: Tree, *, has_gap: bool = False, work: Work = SERIAL
) -> SiteFit:
    """Each column's ω and a rate of its own, with gaps as letters that are not known."""

    return _fit(codes, letters, tree, has_gap, work, own_rates=True)


def gaps_unknown(codes: Codes, has_gap: bool) -> Codes:
    """`codes` with each gap replaced by `UNKNOWN_LETTER`, if the alphabet has a gap.

    A run of gaps or of X is one event or none, so it must not count as many mutations.
    """
    return np.where(codes == 0, np.uint8(UNKNOWN_LETTER), codes) if has_gap else codes


def independent_draws(
    codes: Codes, omega: Floats, tree: Tree, has_gap: bool, rates: float | Floats = 1.0
) -> Floats:
    """`SiteFit.draws` for one group of columns, whose frequencies are the rows of `omega`."""
    if has_gap:
        omega = np.pad(omega[:, 1:] / omega[:, 1:].sum(axis=1, keepdims=True), ((0, 0), (1, 0)))
    sites = SiteLikelihood(gaps_unknown(codes, has_gap), omega.shape[1], tree)
    return sites.draws(omega, rates).surviving


def letter_counts(codes: Codes, letters: int) -> Ints:
    """The (n, q) counts of each letter in each of n columns. Unknown letters are left out."""
    return np.array([np.bincount(column, minlength=letters)[:letters] for column in codes.T])


def frequencies_from(counts: Floats | Ints) -> Floats:
    """Each row of `counts`, with the pseudocount added, scaled to sum to 1."""
    return (counts + PSEUDOCOUNT) / (counts + PSEUDOCOUNT).sum(axis=1, keepdims=True)


def _fit(
    codes: Codes, letters: int, tree: Tree, has_gap: bool, work: Work, *, own_rates: bool
) -> SiteFit:
    def fit(columns: slice) -> tuple[Floats, Floats, Floats]:
        group = gaps_unknown(codes[:, columns], has_gap and own_rates)
        omega, rates = _maximise(group, letters, tree, own_rates)
        return omega, rates, independent_draws(codes[:, columns], omega, tree, has_gap, rates)

    groups = work.map(fit, column_groups(codes.shape[1]))
    return SiteFit(*map(np.concatenate, zip(*groups, strict=True)))


def _maximise(codes: Codes, letters: int, tree: Tree, own_rates: bool) -> tuple[Floats, Floats]:
    """The ω and rates of one group of columns, by EM. Each column stops once it has settled.

    A column's parameters are one row: ω, and then the rate. Plain EM would take a hundred steps on
    a conserved column, so every two steps are extrapolated (SQUAREM; Varadhan and Roland 2008).
    """
    sites, tree_length = SiteLikelihood(codes, letters, tree), tree.length.sum()

    def em_step(parameters: Floats) -> Floats:
        omega, rates = parameters[:, :-1], parameters[:, -1]
        draws = sites.draws(omega, rates)
        # Draws that reach no leaf only repeat ω. Without them EM ends in the same place, sooner.
        unseen = draws.counts.sum(axis=1) - draws.surviving
        if own_rates:
            rates = (draws.mutations + _RATE_PRIOR) / (tree_length + _RATE_PRIOR)
        counts = np.maximum(draws.counts - omega * unseen[:, None], 0)
        return np.column_stack([frequencies_from(counts), rates])

    start = np.column_stack([frequencies_from(letter_counts(codes, letters)), [1] * codes.shape[1]])
    result, is_moving = start.copy(), np.ones(len(start), bool)
    for lap in range(_MAX_LAPS):
        first = em_step(start)
        result[is_moving] = first[is_moving]
        change = np.abs(first - start)
        change[:, -1] /= start[:, -1]
        is_moving &= change.max(axis=1) >= (_RATE_TOLERANCE if own_rates else _TOLERANCE)
        if not is_moving.any():
            break
        start = _extended(start, first, em_step(first), min(2 ** (lap + 1), _LONGEST_LEAP))
    return result[:, :-1].copy(), result[:, -1].copy()


def _extended(start: Floats, first: Floats, second: Floats, longest: float) -> Floats:
    """SQUAREM's extrapolation of each row's two EM steps, with a step length up to `longest`."""
    step = np.log(first / start)
    bend = np.log(second / first) - step
    importance = np.column_stack([second[:, :-1], np.ones(len(second))])
    sizes = [(importance * each**2).sum(axis=1, keepdims=True) + 1e-30 for each in (step, bend)]
    reach = np.clip(np.sqrt(sizes[0] / sizes[1]), 1, longest)
    beyond = 2 * (reach - 1) * step + (reach**2 - 1) * bend
    found = second * np.exp(np.clip(beyond, -1, 1))
    found[:, :-1] /= found[:, :-1].sum(axis=1, keepdims=True)
    return found


def sites_cost(size: Size) -> Cost:
    """The estimated cost of `fit_sites` or `fit_own_rates`."""
    return Cost(2e-7 * size.cells, size.cells, size.depth * (500 + 35 * size.letters))
