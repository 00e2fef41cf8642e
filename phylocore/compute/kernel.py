"""The one decorator for compiled code.

Kernels release the GIL and work on one block; `Work.map` spreads blocks over threads.
None uses `prange`, whose fallback threading layer aborts when two threads enter it.
Kernels that call each other share a file, because numba's cache sees only one file's edits.
"""

import contextlib
from collections.abc import Callable
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

# Everything in fastmath except the promise that no NaN or infinity occurs.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


class _QuickCache(FunctionCache):
    """A numba cache that loads kernels without importing numba's compiler or SciPy.

    Those imports take longer than a small analysis, and loading needs only numba's runtime.
    """

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile `function` when it is first called, and keep the machine code on disk."""
    compiled = numba.njit(
        function, nogil=True, fastmath=_FAST_MATH, error_model="numpy", no_cfunc_wrapper=True
    )
    with contextlib.suppress(RuntimeError):  # numba found no folder that it may write to.
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)
