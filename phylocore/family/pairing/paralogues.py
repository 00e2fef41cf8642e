"""Matching each species' paralogues in one family to their partners in the other.

Two kinds of evidence score each possible pair. Partners have mirrored histories: they have close
relatives in the same other species. And their letters coevolve, which a Gaussian model learns from
the pairs that are surest so far. docs/methods.md has the formulas.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.compute.cost import Cost
from phylocore.compute.linalg import invert_in_place
from phylocore.compute.matches import RowMatcher, count_neighbours
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.domain.arrays import Codes, Floats, Ints

# A species' rows in the first family and in the second, each in rising order.
type Species = tuple[Ints, Ints]
# The share of the pairs, surest first, that the model learns from in each round.
_SHARES = (0.5, 0.75, 1.0, 1.0)
_MIRROR_WEIGHT = 10.0
_RIDGE, _NEAR_COPY = 7.0, 0.8
# Scores are divided by this before they count as log-odds. It was fitted to known pairs.
_TEMPERATURE = 2.0
# The most one-hot features of a family, and about the most rows that a mirror profile compares
# with. They bound the work for each row, however long or deep the families are.
_LETTERS_A_CHAIN, _MIRROR_ROWS = 750, 10_000
_SPECIES_A_TASK = 32


@dataclass(frozen=True, eq=False)
class Matching:
    """The n pairs of rows that were matched, surest first.

    `rows` is (2, n): each pair's row in the first family and in the second. `species` indexes the
    list given to `match_paralogues`, and `confidence` runs from 0 to 1.
    """

    rows: Ints
    species: Ints
    confidence: Floats


def match_paralogues(
    codes: tuple[Codes, Codes], species: Sequence[Species], work: Work = SERIAL
) -> Matching:
    """Pair the rows of two families one to one within each species.

    `codes` holds the two (M, L) alignments. Each species gives as many pairs as it has rows in the
    family where it has fewer.
    """
    if all(len(first) == len(second) == 1 for first, second in species):
        return _best_matching(species, [np.zeros((1, 1))] * len(species))
    mirror = mirror_scores(codes, species, work.part(0, 0.1))
    matching = _best_matching(species, [_MIRROR_WEIGHT * scores for scores in mirror])
    for done, share in enumerate(_SHARES, 1):
        surest = matching.rows[:, : round(share * matching.rows.shape[1]) or 1]
        learned = coevolution_scores(codes, species, surest, work.silent())
        both = zip(learned, mirror, strict=True)
        matching = _best_matching(species, [own + _MIRROR_WEIGHT * other for own, other in both])
        work.report(0.1 + 0.9 * done / len(_SHARES))
    return matching


def matching_cost(rows: float) -> Cost:
    """The estimated cost of `match_paralogues` for two families of `rows` rows each."""
    return Cost(2e-3 * rows, 1e7 + 2e3 * rows)


def mirror_scores(
    codes: tuple[Codes, Codes], species: Sequence[Species], work: Work = SERIAL
) -> list[Floats]:
    """For each species, how alike the histories of its rows in the two families are.

    Each table has the species' rows of the first family down and those of the second across. A
    row's profile is its squared identity to its closest relative in each other species, or in an
    even sample of the species if the families are deep. The score is the correlation of two
    profiles, after subtracting from each the mean profile of that species' rows.
    """
    stride = sum(max(map(len, rows)) for rows in species) // _MIRROR_ROWS + 1
    panel = species[::stride]  # The species that every profile is measured against.
    sides = []
    for side, own in enumerate(codes):
        starts = np.cumsum([0, *(len(rows[side]) for rows in panel[:-1])])
        order = np.concatenate([rows[side] for rows in species])
        ends = np.cumsum([len(rows[side]) for rows in species])
        stacked = np.concatenate([order, *(rows[side] for rows in panel)])
        sides.append((RowMatcher(own[stacked]), ends, starts))

    def profiles(index: int, side: int) -> Floats:
        matcher, ends, starts = sides[side]
        own_rows = slice(ends[index] - len(species[index][side]), ends[index])
        identical = matcher.matches(own_rows, slice(ends[-1], None))
        closest = np.maximum.reduceat(identical, starts, axis=1).astype(float) ** 2
        if index % stride == 0:
            closest[:, index // stride] = 0
        closest -= closest.mean(axis=0)
        closest -= closest.mean(axis=1, keepdims=True)
        return closest / (np.linalg.norm(closest, axis=1, keepdims=True) + 1e-6)

    return work.map(lambda index: profiles(index, 0) @ profiles(index, 1).T, range(len(species)))


def coevolution_scores(
    codes: tuple[Codes, Codes], species: Sequence[Species], pairs: Ints, work: Work = SERIAL
) -> list[Floats]:
    """For each species, the couplings between its rows under a Gaussian model fitted to `pairs`.

    `pairs` is (2, n) rows, and the tables are laid out as in `mirror_scores`. Each species is
    scored by the model without its own pairs. Otherwise a wrong pair would vote for itself and
    never be undone. The Woodbury identity gives all those models from one inverse.
    """
    joined = np.hstack([own[rows] for own, rows in zip(codes, pairs, strict=True)])
    weights = 1 / count_neighbours(joined, _NEAR_COPY, work)
    ridge, weights = _RIDGE / weights.sum() ** 0.5, weights / weights.sum()
    first, second = (_Letters(own, rows, weights) for own, rows in zip(codes, pairs, strict=True))
    split = len(first.mean)

    def covariance(part: slice) -> Floats:
        centred = np.hstack([first.of(pairs[0, part]), second.of(pairs[1, part])])
        centred *= np.sqrt(weights[part, None], dtype=np.float32)
        return centred.T @ centred

    precision = ridge.astype(np.float32) * np.eye(split + len(second.mean), dtype=np.float32)
    for some in blocks(len(parts := blocks(len(weights), 1024)), 8):
        precision += sum(work.map(covariance, parts[some]))
    invert_in_place(precision, work)
    pair_of_row = np.full(len(codes[0]), -1)
    pair_of_row[pairs[0]] = np.arange(pairs.shape[1])

    def scores(some: slice) -> list[Floats]:
        # One product for many species is far quicker than one for each.
        rows = [np.concatenate(side) for side in zip(*species[some], strict=True)]
        left, right = first.of(rows[0]), second.of(rows[1])
        products = left, left @ precision[:split], right, right @ precision[split:, split:]
        ends = np.cumsum([list(map(len, each)) for each in species[some]], axis=0)[:-1]
        pieces = (np.split(each, ends[:, at // 2]) for at, each in enumerate(products))
        return list(map(without_own_pairs, species[some], *pieces, strict=True))

    def without_own_pairs(
        rows: Species, left: Floats, left_times: Floats, right: Floats, right_times: Floats
    ) -> Floats:
        across = (left_times[:, split:] @ right.T).astype(float)
        trained = np.flatnonzero(pair_of_row[rows[0]] >= 0)
        own = pair_of_row[rows[0][trained]]
        partners = np.searchsorted(rows[1], pairs[1, own])
        # Each row's product with each of the species' own pairs, through the precision matrix.
        from_left = left_times[:, :split] @ left[trained].T + across[:, partners]
        from_right = right_times @ right[partners].T + across[trained].T
        inner = np.diag(1 / weights[own]) - from_left[trained] - from_right[partners]
        return -across - from_left @ np.linalg.solve(inner, from_right.T)

    tasks = work.map(scores, blocks(len(species), _SPECIES_A_TASK))
    return [table for tables in tasks for table in tables]


class _Letters:
    """A one-hot encoding of the (column, letter) pairs that vary most among the weighted `rows`.

    `of` encodes any rows, and subtracts the weighted mean.
    """

    def __init__(self, codes: Codes, rows: Ints, weights: Floats) -> None:
        shares = np.array([np.bincount(column, weights, 256) for column in codes[rows].T])
        spread = (shares * (1 - shares)).ravel()
        chosen = np.argsort(-spread, kind="stable")[: min(_LETTERS_A_CHAIN, (shares > 0).sum())]
        self._codes, (self._columns, letters) = codes, np.divmod(chosen, 256)
        self._letters, self.mean = letters.astype(np.uint8), shares.flat[chosen].astype(np.float32)

    def of(self, rows: Ints) -> Floats:
        return (self._codes[rows][:, self._columns] == self._letters) - self.mean


def _best_matching(species: Sequence[Species], scores: Sequence[Floats]) -> Matching:
    from scipy.optimize import linear_sum_assignment  # It is slow to import, and seldom needed.

    found = []
    for index, ((first, second), table) in enumerate(zip(species, scores, strict=True)):
        left, right = linear_sum_assignment(table, maximize=True)
        confidence = _shares_of_matchings(table / _TEMPERATURE)[left, right]
        found.append((first[left], second[right], np.full(len(left), index), confidence))
    first, second, indices, confidence = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(-confidence, kind="stable")
    return Matching(np.array([first, second])[:, order], indices[order], confidence[order])


def _shares_of_matchings(log_odds: Floats) -> Floats:
    """The approximate probability of each pair, when every matching is weighted by its odds.

    Sinkhorn's scaling makes each row of the shorter side sum to 1, and each column to at most 1.
    """
    if log_odds.shape[0] > log_odds.shape[1]:
        return _shares_of_matchings(log_odds.T).T
    odds = np.exp(np.maximum(log_odds - log_odds.max(axis=1, keepdims=True), -200))
    scale = np.ones(odds.shape[1])
    for _ in range(60 if len(odds) > 1 else 0):
        scale = np.minimum(1 / ((1 / (odds @ scale)) @ odds), 1)
    odds *= scale
    return odds / odds.sum(axis=1, keepdims=True)
