"""Fitting the model of damage. It is linear: scans of function are few, and a network did no
better.

A scan is one experiment that measures many mutants of a protein.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Mask
from phylocore.evaluate.correlation import ranks
from phylocore.predict.layers import sigmoid

_RIDGE = 0.5
# How much it counts to fit each scan's share of damaging mutants, compared with fitting the order
# of the mutants within a scan.
_LEVEL_WEIGHT = 0.3
# The largest share of mistakes allowed among the likely tolerated, and among the likely damaging.
_MOST_WRONG = (0.15, 0.25)


@dataclass(frozen=True, eq=False)
class Sample:
    """One scan's (mutants, n) `inputs` and measured `harm`, and its `weight` in the fit."""

    inputs: Floats
    harm: Floats
    weight: float


def is_damaging(harm: Floats) -> Mask:
    """Whether each mutant is over halfway from its scan's wild-type level to a dead protein's.

    Scans seldom state those levels, so they are taken to be the 15th and 95th percentiles of
    `harm`.
    """
    return harm > np.percentile(harm, [15, 95]).mean()


def fit_damage(samples: Sequence[Sample]) -> tuple[Floats, float]:
    """The weights and the bias of the log-odds of damage.

    Each assay has a scale of its own, so a ridge regression learns the order within each scan. A
    logistic fit then turns its one score into a probability.
    """
    weights = np.array([sample.weight for sample in samples]) / sum(each.weight for each in samples)
    means = np.array([sample.inputs.mean(axis=0) for sample in samples])
    levels = np.array([is_damaging(sample.harm).mean() for sample in samples])
    offsets = means - weights @ means
    scatter = _LEVEL_WEIGHT * (weights * offsets.T) @ offsets
    pull = _LEVEL_WEIGHT * (weights * offsets.T) @ (levels - weights @ levels) / 2
    for sample, weight, mean in zip(samples, weights, means, strict=True):
        centred, count = sample.inputs - mean, len(sample.harm)
        scatter += weight * centred.T @ centred / count
        pull += weight * centred.T @ (ranks(sample.harm) / count - 0.5) / count
    ridge = _RIDGE * np.trace(scatter) / len(scatter) * np.eye(len(scatter))
    direction = np.linalg.solve(scatter + ridge, pull)
    scores = np.concatenate([sample.inputs @ direction for sample in samples])
    slope, bias = _logistic(scores, *pooled(samples))
    return slope * direction, bias


def pooled(samples: Sequence[Sample]) -> tuple[Mask, Floats]:
    """Whether each mutant of all the samples is damaging, and its weight."""
    labels = np.concatenate([is_damaging(sample.harm) for sample in samples])
    counts = [len(sample.harm) for sample in samples]
    return labels, np.repeat([each.weight / len(each.harm) for each in samples], counts)


def _logistic(scores: Floats, labels: Mask, weights: Floats) -> Floats:
    """The slope and bias of a weighted logistic regression of `labels` on `scores`."""
    design, solution = np.column_stack([scores, np.ones(len(scores))]), np.zeros(2)
    for _ in range(12):  # Newton's method
        chances = sigmoid(design @ solution)
        curvature = (weights * chances * (1 - chances) * design.T) @ design
        solution += np.linalg.solve(curvature, (weights * (labels - chances)) @ design)
    return solution


def choose_cutoffs(
    damage: Floats, labels: Mask, weights: Floats
) -> tuple[list[float], list[float]]:
    """The low and high cut-offs of damage, and the share of mistakes beyond each.

    In steps of 0.05, they make the likely tolerated and the likely damaging classes as wide as
    `_MOST_WRONG` allows. `damage` is predicted, and `labels` say which mutants really are damaging.
    """

    def wrong(members: Mask, truth: bool) -> float:
        return (
            float(np.average(labels[members] != truth, weights=weights[members]))
            if members.any()
            else 1
        )

    steps = np.arange(1, 11) / 20
    low = max(at for at in steps if wrong(damage < at, False) <= _MOST_WRONG[0])
    high = min(at for at in 1 - steps if wrong(damage > at, True) <= _MOST_WRONG[1])
    return [low, high], [wrong(damage < low, False), wrong(damage > high, True)]
