"""Counting the positions at which rows of letters agree."""

import math
from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import aligned_zeros, equal_bytes
from phylocore.compute.work import Work, blocks

Array = np.ndarray[Any, Any]
_LINE = 64
_TILE = 1024
# Two bytes that are no letter's code, so that they match nothing, each other included.
_LEFT_BLANK, _RIGHT_BLANK = 254, 255


class RowMatcher:
    """Compares the rows of a uint8 matrix, at the entries where `counted` is true."""

    def __init__(self, codes: Array, counted: Array | bool = True) -> None:
        shape = (len(codes), -(-codes.shape[1] // _LINE) * _LINE)
        self._left, self._right = aligned_zeros(shape, np.uint8), aligned_zeros(shape, np.uint8)
        for padded, blank in ((self._left, _LEFT_BLANK), (self._right, _RIGHT_BLANK)):
            padded[:] = blank
            np.copyto(padded[:, : codes.shape[1]], codes, where=counted)

    def matches(self, rows: slice, others: slice) -> Array:
        """The uint16 number of agreements between each of `rows` and each of `others`."""
        left, right = self._left[rows], self._right[others]
        counts = np.zeros((len(left), len(right)), np.uint16)
        _count_matches(left, right, counts)
        return counts


def count_neighbours(codes: Array, identity: float, work: Work) -> Array:
    """For each row, how many rows match it in at least `identity` of the columns, itself too."""
    needed = math.ceil(identity * codes.shape[1] - 1e-9)
    matcher, tiles = RowMatcher(codes), blocks(len(codes), _TILE)

    def count(rows: slice) -> Array:
        neighbours = np.zeros(len(codes), np.int32)
        for others in tiles[: rows.start // _TILE + 1]:
            close = (matcher.matches(rows, others) >= needed).view(np.uint8)
            neighbours[others] += close.sum(axis=0, dtype=np.uint16)
            if others != rows:
                neighbours[rows] += close.sum(axis=1, dtype=np.uint16)
        return neighbours

    return np.sum(work.map(count, reversed(tiles)), axis=0)


@kernel
def _count_matches(left: Array, right: Array, counts: Array) -> None:
    size = left.shape[1]
    for start in range(0, len(right), 128):  # these stay in the L1 cache
        stop = min(start + 128, len(right))
        for m in range(len(left)):
            row = counts[m, start:stop]
            for offset in range(0, size, _LINE):
                for n in range(len(row)):
                    row[n] += equal_bytes(
                        left, m * size + offset, right, (start + n) * size + offset
                    )
