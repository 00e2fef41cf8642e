"""Corrections that keep the real sequences and only weigh them."""

import math

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.matches import RowMatcher
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.domain.arrays import Codes, Floats, Ints

_TILE = 1024


def identity_weights(codes: Codes, identity: float = 0.8, work: Work = SERIAL) -> Floats:
    """One over the number of rows, itself included, that share at least `identity` of a row.

    A gap counts as a letter.
    """
    needed = math.ceil(identity * codes.shape[1] - 1e-9)
    matcher, tiles = RowMatcher(codes), blocks(len(codes), _TILE)

    def count(rows: slice) -> Ints:
        neighbours = np.zeros(len(codes), np.int32)
        for others in tiles[: rows.start // _TILE + 1]:
            close = (matcher.matches(rows, others) >= needed).view(np.uint8)
            neighbours[others] += close.sum(axis=0, dtype=np.uint16)
            if others != rows:
                neighbours[rows] += close.sum(axis=1, dtype=np.uint16)
        return neighbours

    return 1 / np.sum(work.map(count, reversed(tiles)), axis=0)


def scaled_to_match(weights: Floats, others: Floats) -> Floats:
    """The same weights, with the sum of the others."""
    return weights * (others.sum() / weights.sum())


def identity_cost(size: Size) -> Cost:
    return Cost(size.depth**2 * (5e-10 + 4e-12 * size.length), 4 * size.cells + size.depth**2 / 128)
