"""Names for array types, and helpers for arrays that have one entry for each pair of columns.

Shapes use M for sequences, L for columns, q for letters and P for the L(L−1)/2 pairs i < j in row
order, which is the order of `numpy.triu_indices(L, 1)`.
"""

from typing import Any

import numpy as np

type Codes = np.ndarray[Any, np.dtype[np.uint8]]
type Floats = np.ndarray[Any, np.dtype[np.floating[Any]]]
type Ints = np.ndarray[Any, np.dtype[np.integer[Any]]]
type Mask = np.ndarray[Any, np.dtype[np.bool_]]


def pair_count(length: int) -> int:
    """The number of pairs i < j among `length` columns, P."""
    return length * (length - 1) // 2


def pair_index(i: Any, j: Any, length: int) -> Any:
    """Position of the pair i < j among the P pairs; takes integers or arrays."""
    return i * (2 * length - i - 1) // 2 + j - i - 1


def square(values: Floats, length: int) -> Floats:
    """The symmetric (L, L) matrix, zero on its diagonal, of one value for each pair."""
    matrix = np.zeros((length, length), values.dtype)
    matrix[np.triu_indices(length, 1)] = values
    return matrix + matrix.T


def upper(matrix: Any) -> Any:
    """The P entries above the diagonal of an (L, L, ...) array."""
    return matrix[np.triu_indices(len(matrix), 1)]


def blocks_of_column(blocks: Floats, column: int, length: int) -> Floats:
    """The (L, q, q) blocks between one column (first letter axis) and each column.

    `blocks` is (P, q, q). The column's block with itself is zero.
    """
    result = np.zeros((length, *blocks.shape[1:]), blocks.dtype)
    before, after = np.arange(column), np.arange(column + 1, length)
    result[before] = blocks[pair_index(before, column, length)].transpose(0, 2, 1)
    result[after] = blocks[pair_index(column, after, length)]
    return result
