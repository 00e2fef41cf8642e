"""The leading eigenvectors (modes) of the letters' correlations, and how they follow clades."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.training import Frequencies
from phylocore.domain.tree import Tree
from phylocore.evaluate.spectrum import letter_correlations

MOST_MODES = 20
MOST_CLADES = 9


@dataclass(frozen=True, eq=False)
class Modes:
    """The K largest `eigenvalues`, and what each one's eigenvector, or mode, is made of.

    `positions` is (K, M): each sequence's place along each mode. `shares` is (K, L): how much of
    each mode each column carries. A mode's shares sum to 1.
    """

    eigenvalues: Floats
    positions: Floats
    shares: Floats


def leading_modes(data: Frequencies, codes: Codes) -> Modes:
    """Up to `MOST_MODES` modes of the frequencies, with the (M, L) real `codes` placed on them."""
    from scipy.linalg import eigh  # It can find a few eigenvectors alone, and is slow to import.

    found = letter_correlations(data)
    if not (size := len(found.matrix)):
        return Modes(np.zeros(0), np.zeros((0, len(codes))), np.zeros((0, data.length)))
    values, vectors = eigh(found.matrix, subset_by_index=(max(size - MOST_MODES, 0), size - 1))
    values, vectors = values[::-1], vectors[:, ::-1]
    shares = np.array([np.bincount(found.column, vector**2, data.length) for vector in vectors.T])
    positions = np.zeros((len(codes), len(values)))
    for rows, whiten in found.whitening:
        column, effects = found.column[rows[0]], np.zeros((data.alphabet.size, len(values)))
        effects[found.letter[rows]] = whiten.T @ vectors[rows]
        positions += (effects - data.sites[column] @ effects)[codes[:, column]]
    return Modes(values, positions.T.astype(np.float32), shares)


def main_clades(tree: Tree) -> Ints:
    """Each node's clade, numbered in drawing order, or −1 for a node in none.

    The clades are the `MOST_CLADES` largest that hold at most a quarter of the leaves each.
    """
    sizes = tree.subtree_sums((tree.row >= 0).astype(float))
    is_small = sizes <= sizes[0] / 4
    tops = np.flatnonzero(is_small & ~is_small[tree.parent] & (sizes > 1))
    clade, ends = np.full(tree.size, -1), tree.subtree_ends()
    for number, top in enumerate(
        np.sort(tops[np.argsort(-sizes[tops], kind="stable")][:MOST_CLADES])
    ):
        clade[top : ends[top]] = number
    return clade


def share_between_clades(positions: Floats, clade: Ints) -> float:
    """The share of the variance of the (M,) `positions` that the rows' clades explain, from 0 to 1.

    The rows whose `clade` is −1 count as one more clade.
    """
    centred, groups = positions - positions.mean(dtype=float), clade + 1
    between = np.bincount(groups, centred) ** 2 / np.maximum(np.bincount(groups), 1)
    return float(between.sum() / max((centred**2).sum(), 1e-12))
