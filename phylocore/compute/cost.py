"""Estimates of time and memory, made before a step runs."""

import operator
from dataclasses import astuple, dataclass


@dataclass(frozen=True)
class Size:
    """An alignment's dimensions: `depth` is M sequences, `length` L columns and `letters` q."""

    depth: int
    length: int
    letters: int

    @property
    def pairs(self) -> int:
        """The number of pairs of columns, P."""
        return self.length * (self.length - 1) // 2

    @property
    def cells(self) -> int:
        """The number of entries in the alignment, M·L."""
        return self.depth * self.length

    @property
    def pair_table_bytes(self) -> int:
        """The bytes in one float32 (P, q, q) array."""
        return 4 * self.pairs * self.letters**2

    @property
    def covariance_bytes(self) -> int:
        """The bytes in one float32 (Lq, Lq) matrix."""
        return 4 * (self.length * self.letters) ** 2


@dataclass(frozen=True)
class Cost:
    """The estimated time and memory of a step.

    `seconds` are on one core of a current machine. `memory` is in bytes, and includes the inputs
    and the result. `memory_a_thread` is the further bytes that each thread needs.
    """

    seconds: float = 0.0
    memory: float = 0.0
    memory_a_thread: float = 0.0

    def __add__(self, other: Cost) -> Cost:
        return Cost(*map(operator.add, astuple(self), astuple(other), strict=True))

    def peak(self, threads: int) -> float:
        """The bytes needed when the step runs on `threads` threads."""
        return self.memory + threads * self.memory_a_thread
