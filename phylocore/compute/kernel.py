"""The one decorator for compiled code.

Kernels release the GIL and work on one block; `Work.map` spreads blocks over threads.
None uses `prange`, whose fallback threading layer aborts when two threads enter it.
Kernels that call each other share a file, because numba's cache sees only one file's edits.
"""

from collections.abc import Callable
from typing import Any, cast

import numba

# Everything in fastmath except the promise that no NaN or infinity occurs.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    options = {"nogil": True, "fastmath": _FAST_MATH, "error_model": "numpy"}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # numba found no folder that it may write to
        return cast(Function, numba.njit(**options)(function))
