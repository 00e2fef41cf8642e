"""Errors that users can act on. Front ends show these plainly; anything else is a bug."""

import traceback


class PhylocoreError(Exception):
    """A request that cannot be met. The message gives the cause and the remedy."""


class InputError(PhylocoreError):
    """A file or an option is wrong. The message names it, the place, the cause and the remedy."""


class LimitError(PhylocoreError):
    """The job is too large. The message gives the limit or the estimate, and what to trim."""


OUT_OF_MEMORY = "There was not enough memory. Trim the alignment to one domain or fewer sequences."


def explain(error: Exception) -> str:
    """A message for work that failed while other work goes on. A bug is logged in full."""
    if isinstance(error, PhylocoreError):
        return str(error)
    if isinstance(error, MemoryError):
        return OUT_OF_MEMORY
    traceback.print_exception(error)
    return f"This is a fault in phylocore; please report it. {type(error).__name__}: {error}"
