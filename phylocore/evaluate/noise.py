"""The noise floor: how high scores rise through phylogeny and conservation alone."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Mask, upper

FALSE_DISCOVERY_RATE = 0.1


@dataclass(frozen=True, eq=False)
class NoiseFloor:
    """`above` of the counted pairs score more than `level`. At most `rate` of them are
    expected to be noise. That says "more than phylogeny and conservation explain", which is
    not the same as "a contact". `null_scores` holds the best of each null run's, best first.

    `signal` is the mean of the best L scores over the same mean in the null runs, so 1 is noise.
    """

    level: float
    above: int
    rate: float
    signal: float
    null_scores: Floats


def noise_floor(scores: Floats, null_runs: list[Floats], counted: Mask) -> NoiseFloor:
    """The lowest level at which the null runs explain at most a tenth of the pairs above it."""
    observed = np.sort(upper(scores)[upper(counted)])[::-1]
    nulls = np.sort([upper(run)[upper(counted)] for run in null_runs], axis=1)
    pooled = np.sort(nulls, axis=None)
    # One more than was seen, since a few null runs cannot show that a level is never reached.
    false = (len(pooled) - np.searchsorted(pooled, observed) + 1) / len(null_runs)
    passing = np.flatnonzero(false <= FALSE_DISCOVERY_RATE * np.arange(1, len(observed) + 1))
    above = int(passing[-1]) + 1 if len(passing) else 0
    if above:
        level = float(np.nextafter(observed[above - 1], -np.inf))
    else:
        level = float(max(observed.max(initial=0), pooled.max(initial=0)))
    best_nulls, length = nulls[:, ::-1][:, : 5 * len(scores)], len(scores)
    noise = best_nulls[:, :length].sum() / len(null_runs)
    signal = float(observed[:length].sum() / noise) if noise > 0 else 0.0
    return NoiseFloor(level, above, FALSE_DISCOVERY_RATE, signal, best_nulls)
