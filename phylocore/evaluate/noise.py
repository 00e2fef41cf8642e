"""The noise floor: how high scores rise through phylogeny and conservation alone.

It is measured on null runs: the scores of families simulated on the real tree with no couplings.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask, upper
from phylocore.evaluate.mosaic import matched_nulls

FALSE_DISCOVERY_RATE = 0.1
# With a smaller Meff a few scores stand out by chance alone, and no null can be trusted.
FEWEST_SEQUENCES = 10


@dataclass(frozen=True, eq=False)
class NoiseFloor:
    """The score `level` above which pairs stand out from the null runs.

    `above` counts the ranked pairs that score more, and at most the share `rate` of those are
    expected to be noise. Such a pair scores more than phylogeny and conservation explain, but need
    not be a contact. `null_scores` has a row for each null run: up to 5L of its best scores, best
    first.

    `signal` is the mean of the best L scores over the same mean in the null runs, so pure noise
    gives 1. It is 0 where there is too little data to say.
    """

    level: float
    above: int
    rate: float
    signal: float
    null_scores: Floats


def has_too_little_data(effective_sequences: float) -> bool:
    """Whether Meff is too small for any pair to be called significant."""
    return effective_sequences < FEWEST_SEQUENCES


def noise_floor(
    scores: Floats, null_runs: Sequence[Floats], counted: Mask, chain: Ints, weights: Floats
) -> NoiseFloor:
    """The lowest level at which the null runs explain at most a tenth of the pairs above it.

    `scores` and each null run are (L, L), and only the `counted` pairs enter. `chain` (L,) gives
    each column's chain. `weights` are the sequences', and sum to Meff. If no pair passes, the level
    is the highest score seen, real or null.
    """
    observed = np.sort(upper(scores)[upper(counted)])[::-1]
    nulls = np.sort(
        [upper(run)[upper(counted)] for run in matched_nulls(scores, null_runs, counted, chain)],
        axis=1,
    )
    pooled = np.sort(nulls, axis=None)
    # The count gains 1, since a few null runs cannot show that a level is never reached.
    false = (len(pooled) - np.searchsorted(pooled, observed) + 1) / len(null_runs)
    passing = np.flatnonzero(false <= FALSE_DISCOVERY_RATE * np.arange(1, len(observed) + 1))
    is_enough = not has_too_little_data(float(weights.sum()))
    above = int(passing[-1]) + 1 if len(passing) and is_enough else 0
    if above:
        level = float(np.nextafter(observed[above - 1], -np.inf))
    else:
        level = float(max(observed.max(initial=0), pooled.max(initial=0)))
    best_nulls, length = nulls[:, ::-1][:, : 5 * len(scores)], len(scores)
    noise = best_nulls[:, :length].sum() / len(null_runs)
    signal = float(observed[:length].sum() / noise) if noise > 0 and is_enough else 0.0
    return NoiseFloor(level, above, FALSE_DISCOVERY_RATE, signal, best_nulls)
