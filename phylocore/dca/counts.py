"""Frequencies counted in weighted sequences."""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.onehot import OneHot
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Floats, upper
from phylocore.domain.training import Frequencies, Profile, WeightedSequences


def count_profile(data: WeightedSequences) -> Profile:
    """The weighted frequency of each letter in each column, with no pseudocount."""
    q = data.alphabet.size
    counts = np.array([np.bincount(column, data.weights, q) for column in data.codes.T])
    return Profile(data.alphabet, data.size, counts / data.size)


def count_frequencies(data: WeightedSequences, work: Work = SERIAL) -> Frequencies:
    """The weighted frequencies of letters and of pairs of letters, with no pseudocount."""
    q = data.alphabet.size
    shares = (data.weights / data.size).astype(np.float32)[:, None]
    gram = OneHot(data.codes, q).gram(lambda panel: np.multiply(panel, shares, out=panel), work)
    pairs = pair_blocks(gram, q)
    np.maximum(pairs, 0, out=pairs)  # rounding can leave an empty cell just below zero
    return Frequencies(data.alphabet, data.size, count_profile(data).sites, pairs)


def pair_blocks(matrix: Floats, letters: int) -> Floats:
    """The (P, q, q) blocks above the diagonal of an (Lq, Lq) matrix."""
    length = len(matrix) // letters
    blocks = matrix.reshape(length, letters, length, letters).transpose(0, 2, 1, 3)
    return np.ascontiguousarray(upper(blocks))


def block_matrix(blocks: Floats, length: int) -> Floats:
    """The symmetric (Lq, Lq) matrix of (P, q, q) blocks, with zero blocks on its diagonal."""
    q = blocks.shape[1]
    matrix = np.zeros((length, q, length, q), blocks.dtype)
    i, j = np.triu_indices(length, 1)
    matrix[i, :, j] = blocks
    matrix[j, :, i] = blocks.transpose(0, 2, 1)
    return matrix.reshape(length * q, length * q)


def counting_cost(size: Size) -> Cost:
    """The estimated cost of `count_frequencies`."""
    features = size.length * size.letters
    seconds = 3e-11 * size.cells * features + 3e-9 * size.depth * features + 5e-9 * features**2
    return Cost(seconds, size.covariance_bytes + size.pair_table_bytes + 8 * size.cells)
