"""The noise floor: how high scores rise through phylogeny and conservation alone."""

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
    """`above` of the counted pairs score more than `level`. At most `rate` of them are
    expected to be noise. That says "more than phylogeny and conservation explain", which is
    not the same as "a contact". `null_scores` holds the best of each null run's, best first.

    `signal` is the mean of the best L scores over the same mean in the null runs, so 1 is noise.
    It is 0 where there is too little data to say.
    """

    level: float
    above: int
    rate: float
    signal: float
    null_scores: Floats


def has_too_little_data(effective_sequences: float) -> bool:
    return effective_sequences < FEWEST_SEQUENCES


def noise_floor(
    scores: Floats, null_runs: Sequence[Floats], counted: Mask, chain: Ints, weights: Floats
) -> NoiseFloor:
    """The lowest level at which the null runs explain at most a tenth of the pairs above it.

    `weights` sum to Meff.
    """
    observed = np.sort(upper(scores)[upper(counted)])[::-1]
    nulls = np.sort(
        [upper(run)[upper(counted)] for run in matched_nulls(scores, null_runs, counted, chain)],
        axis=1,
    )
    pooled = np.sort(nulls, axis=None)
    # One more than was seen, since a few null runs cannot show that a level is never reached.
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
