"""Minimising a well-scaled convex function in float32, by L-BFGS with a history of one step.

Memory traffic limits the speed, and on our problems a longer history saves no evaluations. SciPy's
L-BFGS works in float64 and holds the GIL, so it could not share threads with our kernels.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import aligned_zeros

Array = np.ndarray[Any, Any]
_FIRST_STEP = 0.1
_MAX_STEPS, _MAX_RETREATS = 1000, 10


def minimise(fill_gradient: Callable[[Array, Array], None], x: Array, tolerance: float) -> Array:
    """Move `x` in place towards the minimum of a convex function, and return it.

    The search stops when the decrease still to come is about `tolerance`² of the decrease so far.
    `fill_gradient(x, gradient)` writes the gradient of the function, whose Hessian should be near
    the identity. The function's value is never needed: each step is judged by the slopes at its two
    ends, which suffer less from rounding.
    """
    gradient, previous, step = aligned_zeros((3, *x.shape))
    fill_gradient(x, gradient)
    norm, fall = _dot_products(gradient, previous, step)[0], 0.0
    mixture, slope = (-_FIRST_STEP, 0.0, 0.0), -_FIRST_STEP * norm
    for _ in range(_MAX_STEPS):
        if norm / 2 <= tolerance**2 * fall:
            break
        _advance(x, step, gradient, previous, *mixture, 1.0)
        gradient, previous, old_norm = previous, gradient, norm
        for _ in range(_MAX_RETREATS):
            fill_gradient(x, gradient)
            norm, overlap, end_slope = _dot_products(gradient, previous, step)
            if end_slope <= -slope:
                break
            shorter = max(0.1, slope / (slope - end_slope))
            _advance(x, step, gradient, previous, 0.0, 0.0, shorter, 1 - 1 / shorter)
            slope *= shorter
        # The two-loop recursion for one step s, along which the gradient changed by y.
        sy, gy, yy = end_slope - slope, norm - overlap, norm - 2 * overlap + old_norm
        if slope >= 0 or sy <= 0 or yy <= 0:  # Only rounding can do this to a convex function.
            break
        scale, along = sy / yy, end_slope / sy
        mixture = (scale * (along - 1), -scale * along, gy / yy - 2 * along)
        fall -= (slope + end_slope) / 2
        slope = mixture[0] * norm + mixture[1] * overlap + mixture[2] * end_slope
    return x


@kernel
def _dot_products(gradient: Array, previous: Array, step: Array) -> tuple[float, float, float]:
    """The dot products of `gradient` with itself, with `previous` and with `step`."""
    own, before, along = gradient.reshape(-1), previous.reshape(-1), step.reshape(-1)
    norm = overlap = slope = 0.0
    for n in range(len(own)):
        norm += own[n] * own[n]
        overlap += own[n] * before[n]
        slope += own[n] * along[n]
    return norm, overlap, slope


@kernel
def _advance(
    x: Array,
    step: Array,
    gradient: Array,
    previous: Array,
    a: float,
    b: float,
    c: float,
    share: float,
) -> None:
    """Set step = a·gradient + b·previous + c·step, and add `share` times that step to `x`."""
    point, along, own, before = (
        x.reshape(-1),
        step.reshape(-1),
        gradient.reshape(-1),
        previous.reshape(-1),
    )
    for n in range(len(point)):
        along[n] = np.float32(a) * own[n] + np.float32(b) * before[n] + np.float32(c) * along[n]
        point[n] += np.float32(share) * along[n]
