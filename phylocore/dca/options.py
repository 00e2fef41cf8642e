"""What every inference method may be told."""

from dataclasses import dataclass


@dataclass(frozen=True)
class FitOptions:
    """`regularisation` multiplies the method's own default penalty, ridge or pseudocount."""

    regularisation: float = 1.0
    seed: int = 0
