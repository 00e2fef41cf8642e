"""Adjusting null runs for a chain whose parts have different histories, as after recombination.

No single tree explains such a family, so all the pairs within a part score higher than those
between parts. Couplings are sparse and cannot cause that. A null run is the scores of a family
simulated on one tree with no couplings. It lacks the effect, so the effect is added to it here.
"""

import itertools
from collections.abc import Sequence

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask

_SHORTEST_PART, _MOST_PARTS = 8, 6
# A stretch is split off if its pairs' ranks differ from the others' by this many standard errors,
# and by this share of all ranks.
_SIGNIFICANT, _LEAST_CONTRAST = 5.0, 0.1
# A block of the map is adjusted only if it has this many counted pairs.
_FEWEST_PAIRS = 10
# A block's width is measured from its median to this quantile.
_TAIL = 0.9
# Two chains have different histories if the scores between them vary by less than this share of
# what they do in the null runs.
_QUIET_BETWEEN = 0.75


def matched_nulls(
    scores: Floats, nulls: Sequence[Floats], counted: Mask, chain: Ints
) -> list[Floats]:
    """The (L, L) null runs, adjusted to match the bulk of the real `scores` in each block.

    A block is the `counted` pairs within one part, or between two parts. It is shifted to the real
    median, and widened if the real scores spread further. If the columns have a single history, the
    runs keep their values. `chain` (L,) gives each column's chain.
    """
    runs = np.array(nulls)
    apart = chain if _chains_are_apart(scores, runs, chain) else np.zeros_like(chain)
    parts = _split(scores, counted, [apart == each for each in np.unique(apart)])
    if len(parts) == 1:
        return list(runs)
    for first, second in itertools.combinations_with_replacement(parts, 2):
        block = counted & (np.outer(first, second) | np.outer(second, first))
        if block.sum() >= 2 * _FEWEST_PAIRS:
            (centre, high), (own_centre, own_high) = (
                np.quantile(values, [0.5, _TAIL]) for values in (scores[block], runs[:, block])
            )
            stretch = max((high - centre) / max(own_high - own_centre, 1e-12), 1)
            runs[:, block] = centre + stretch * (runs[:, block] - own_centre)
    return list(runs)


def _chains_are_apart(scores: Floats, runs: Floats, chain: Ints) -> bool:
    """Whether the chains of a complex have different histories.

    Each chain has an APC of its own, which hides any difference in level, so the spread is tested.
    Scores between such chains vary far less than in the null runs, where the chains share a tree.
    """
    between = chain[:, None] != chain
    if not between.any():
        return False
    real, null = (
        np.ptp(np.quantile(each, [0.25, 0.75])) for each in (scores[between], runs[:, between])
    )
    return bool(real < _QUIET_BETWEEN * null)


def _split(scores: Floats, counted: Mask, waiting: list[Mask]) -> list[Mask]:
    """The (L,) mask of each part's columns, found by splitting the `waiting` masks further."""
    parts: list[Mask] = []
    while waiting:
        part = waiting.pop(0)
        block, has_room = np.ix_(part, part), len(parts) + len(waiting) + 2 <= _MOST_PARTS
        if has_room and (stretch := _best_stretch(scores[block], counted[block])):
            inside = np.isin(np.arange(len(scores)), np.flatnonzero(part)[stretch])
            waiting += [inside, part & ~inside]
        else:
            parts.append(part)
    return parts


def _best_stretch(scores: Floats, counted: Mask) -> slice | None:
    """The stretch of columns whose pairs with the other columns rank lowest.

    It is None unless those pairs rank clearly below the remaining pairs.
    """
    length = len(scores)
    start, stop = np.triu_indices(length, _SHORTEST_PART)
    fits = length - (stop - start) >= _SHORTEST_PART
    start, stop = start[fits], stop[fits]
    if not len(start) or not counted.any():
        return None

    def between(table: Floats) -> Floats:
        """For each candidate stretch, the sum of `table` over its pairs with the other columns."""
        corner = np.pad(table.cumsum(axis=0).cumsum(axis=1), (1, 0))
        inside = corner[stop, stop] - 2 * corner[start, stop] + corner[start, start]
        return corner[stop, length] - corner[start, length] - inside

    ranks = np.searchsorted(np.sort(scores[counted]), scores) / counted.sum()
    across = between(1.0 * counted)
    others = counted.sum() / 2 - across
    weight = np.maximum(across * others / (across + others), 1e-9)
    contrast = between((ranks[counted].mean() - ranks) * counted) / weight
    # Ranks are spread evenly from 0 to 1, and so have a variance of 1/12.
    evidence = contrast * np.sqrt(12 * weight) * (contrast > _LEAST_CONTRAST)
    best = int(evidence.argmax())
    return slice(start[best], stop[best]) if evidence[best] > _SIGNIFICANT else None
