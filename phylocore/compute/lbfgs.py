"""L-BFGS for well-scaled convex problems in float32.

SciPy's works in float64 and holds the GIL, so it could not share threads with our kernels.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import aligned_zeros

Array = np.ndarray[Any, Any]
# Each remembered step is two more vectors to stream from memory, and a fourth saves too little.
_HISTORY = 3
_FIRST_STEP = 0.2
_MAX_EVALUATIONS = 1000


def minimise(objective: Callable[[Array, Array], float], start: Array, tolerance: float) -> Array:
    """The minimum, once the gradient's norm is `tolerance` of what it was at `start`.

    `objective(x, gradient)` fills the gradient and returns the value. Its Hessian should be
    near the identity. Steps are judged by their end slopes as well as by the value, which
    float32 blurs near the minimum.
    """
    memory = aligned_zeros((2 * _HISTORY + 4, *start.shape))
    x, gradient, trial, trial_gradient = memory[:4]
    steps, changes = memory[4:].reshape(2, _HISTORY, -1)
    curvatures = np.zeros(_HISTORY)
    x[:] = start
    value = objective(x, gradient)
    goal = tolerance**2 * np.vdot(gradient, gradient)
    direction = np.empty(start.size, np.float32)
    taken, length, slope = 0, 0.0, 0.0
    for _ in range(_MAX_EVALUATIONS):
        if length == 0:
            if np.vdot(gradient, gradient) <= goal:
                break
            _descent_direction(gradient.ravel(), steps, changes, curvatures, taken, direction)
            slope = float(np.vdot(direction, gradient))
            length = 1.0 if taken else _FIRST_STEP
        _move(x.ravel(), direction, np.float32(length), trial.ravel())
        trial_value = objective(trial, trial_gradient)
        trial_slope = float(np.vdot(direction, trial_gradient))
        if trial_slope <= slope:  # only rounding can do this to a convex function
            break
        if trial_value > value and trial_slope > -0.5 * slope:
            length *= max(0.1, slope / (slope - trial_slope))
            continue
        slot = taken % _HISTORY
        np.multiply(direction, np.float32(length), out=steps[slot])
        np.subtract(trial_gradient.ravel(), gradient.ravel(), out=changes[slot])
        curvatures[slot] = length * (trial_slope - slope)
        x, gradient, trial, trial_gradient = trial, trial_gradient, x, gradient
        value, taken, length = trial_value, taken + 1, 0.0
    return x


@kernel
def _move(origin: Array, direction: Array, length: Any, out: Array) -> None:
    for n in range(len(out)):
        out[n] = origin[n] + length * direction[n]


@kernel
def _add_then_dot(vector: Array, scale: Any, weight: Any, added: Array, other: Array) -> float:
    """vector = scale·(vector + weight·added); returns vector·other from the same pass."""
    product = np.float32(0)
    for n in range(len(vector)):
        vector[n] = scale * (vector[n] + weight * added[n])
        product += vector[n] * other[n]
    return float(product)


def _descent_direction(
    gradient: Array, steps: Array, changes: Array, curvatures: Array, taken: int, out: Array
) -> None:
    """The two-loop recursion, with each update fused to the next dot product."""
    np.negative(gradient, out=out)
    slots = [(taken - age) % _HISTORY for age in range(1, min(taken, _HISTORY) + 1)]
    if not slots:
        return
    one = np.float32(1)
    scale = np.float32(curvatures[slots[0]] / np.vdot(changes[slots[0]], changes[slots[0]]))
    product, weights = float(np.vdot(out, steps[slots[0]])), {}
    for slot, older in zip(slots, [*slots[1:], None], strict=True):
        weights[slot] = product / curvatures[slot]
        factor, other = (scale, changes[slot]) if older is None else (one, steps[older])
        product = _add_then_dot(out, factor, np.float32(-weights[slot]), changes[slot], other)
    for slot in reversed(slots):
        weight = np.float32(weights[slot] - product / curvatures[slot])
        product = _add_then_dot(out, one, weight, steps[slot], changes[(slot + 1) % _HISTORY])
