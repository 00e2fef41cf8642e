"""Estimates made before a step runs."""

import operator
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Size:
    """Sequences, columns and letters."""

    depth: int
    length: int
    letters: int

    @property
    def pairs(self) -> int:
        return self.length * (self.length - 1) // 2

    @property
    def cells(self) -> int:
        return self.depth * self.length

    @property
    def pair_table_bytes(self) -> int:
        """One float32 (P, q, q) array."""
        return 4 * self.pairs * self.letters**2

    @property
    def covariance_bytes(self) -> int:
        """One float32 (Lq, Lq) matrix."""
        return 4 * (self.length * self.letters) ** 2


@dataclass(frozen=True)
class Cost:
    """Seconds on one core of a current machine, and bytes, inputs and result included."""

    seconds: float = 0.0
    memory: float = 0.0
    memory_a_thread: float = 0.0

    def __add__(self, other: Cost) -> Cost:
        return Cost(*map(operator.add, astuple(self), astuple(other), strict=True))

    def peak(self, threads: int) -> float:
        return self.memory + threads * self.memory_a_thread
