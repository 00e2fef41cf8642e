"""Errors that users can act on. Front ends show these plainly; anything else is a bug."""


class PhylocoreError(Exception):
    """A request that cannot be met. The message gives the cause and the remedy."""


class InputError(PhylocoreError):
    """A file or an option is wrong. The message names it, the place, the cause and the remedy."""


class LimitError(PhylocoreError):
    """The job is too large. The message gives the limit or the estimate, and what to trim."""
