"""The options that every inference method accepts."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FitOptions:
    """The options of one fit.

    `regularisation` multiplies the method's own default penalty, ridge or pseudocount. `seed`
    matters only to the methods that sample.
    """

    regularisation: float = 1.0
    seed: int = 0
