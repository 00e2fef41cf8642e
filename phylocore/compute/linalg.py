"""Inverting a large matrix in tiles.

Tiles run on our threads with BLAS held to one, so results do not depend on the thread
count, progress is reported, and no second copy of a large matrix is needed.
"""

from functools import partial
from typing import Any

import numpy as np

from phylocore.compute.work import Work, blocks

Matrix = np.ndarray[Any, Any]
_TILE = 256


def invert_in_place(matrix: Matrix, work: Work) -> None:
    """Invert a symmetric positive definite matrix, given its lower triangle, by sweeping."""
    tiles = blocks(len(matrix), _TILE)

    def update(scaled: Matrix, panel: Matrix, rows: slice) -> None:
        matrix[rows, : rows.stop] -= scaled[rows] @ panel[: rows.stop].T

    for done, pivot in enumerate(tiles, 1):
        inverse = np.linalg.inv(_symmetric(matrix[pivot, pivot]).astype(np.float64))
        panel = np.concatenate([matrix[pivot, : pivot.start].T, matrix[pivot.start :, pivot]])
        scaled = panel @ inverse.astype(matrix.dtype)
        others = [rows for rows in reversed(tiles) if rows != pivot]
        work.silent().map(partial(update, scaled, panel), others)
        matrix[pivot, : pivot.start] = scaled[: pivot.start].T
        matrix[pivot.stop :, pivot] = scaled[pivot.stop :]
        matrix[pivot, pivot] = -inverse
        work.report(done / len(tiles))
    _mirror_lower_triangle(matrix)
    np.negative(matrix, out=matrix)


def _mirror_lower_triangle(matrix: Matrix) -> None:
    for tile in blocks(len(matrix), _TILE):
        matrix[tile, tile] = _symmetric(matrix[tile, tile])
        matrix[: tile.start, tile] = matrix[tile, : tile.start].T


def _symmetric(lower: Matrix) -> Matrix:
    return np.tril(lower) + np.tril(lower, -1).T
