"""Eigenvalues of the letters' correlations, beside what independent data would give."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints, blocks_of_column
from phylocore.domain.training import Frequencies

# Marchenko and Pastur's law fails for letters seen only a few times.
RAREST_LETTER = 0.02
MAX_LETTERS = 2500


@dataclass(frozen=True, eq=False)
class Spectrum:
    """`eigenvalues`, largest first, have mean 1. `ratio` is their number over the number of
    independent sequences that the frequencies are worth."""

    eigenvalues: Floats
    ratio: float

    @property
    def largest(self) -> float:
        return float(self.eigenvalues.max(initial=0))

    @property
    def negative_count(self) -> int:
        return int(np.count_nonzero(self.eigenvalues < -1e-4))

    def marchenko_pastur(self) -> Floats:
        """The eigenvalue that the law expects at each rank."""
        angles = np.linspace(0, np.pi, 2001)[:-1]
        values = 1 + self.ratio + 2 * self.ratio**0.5 * np.cos(angles)
        share_above = np.cumsum(2 / np.pi * np.sin(angles) ** 2 / values) * angles[1]
        ranks = (np.arange(len(self.eigenvalues)) + 0.5) / max(len(self.eigenvalues), 1)
        return np.interp(ranks, share_above, values, right=0 if self.ratio > 1 else None)


def correlation_spectrum(data: Frequencies) -> Spectrum:
    matrix = letter_correlations(data).matrix
    return Spectrum(np.linalg.eigvalsh(matrix)[::-1], len(matrix) / data.size)


@dataclass(frozen=True, eq=False)
class Correlations:
    """An (n, n) `matrix` over n letters, each with its `column` and its `letter` code.

    `whitening` has the places of each column's letters, and the matrix applied to them.
    """

    matrix: Floats
    column: Ints
    letter: Ints
    whitening: list[tuple[Ints, Floats]]


def letter_correlations(data: Frequencies) -> Correlations:
    """The covariance, with each column's commonest letter and its rare ones left out, and
    the rest whitened within the column so that only correlation between columns remains."""
    sites = data.sites
    candidates = sites.copy()
    candidates[np.arange(data.length), sites.argmax(axis=1)] = 0
    commonest = np.sort(candidates, axis=None)[::-1][:MAX_LETTERS]
    column, letter = np.nonzero(candidates >= max(RAREST_LETTER, commonest[-1]))
    means = sites[column, letter]
    covariance = np.diag(means) - np.outer(means, means)
    members = {i: np.flatnonzero(column == i) for i in np.unique(column).tolist()}
    for i, rows in members.items():
        tables = blocks_of_column(data.pairs, i, data.length)
        covariance[rows] += tables[column, letter[rows, None], letter]
    whitening: list[tuple[Ints, Floats]] = []
    for rows in members.values():
        whiten = np.linalg.inv(np.linalg.cholesky(covariance[np.ix_(rows, rows)]))
        covariance[rows] = whiten @ covariance[rows]
        covariance[:, rows] = covariance[:, rows] @ whiten.T
        whitening.append((rows, whiten))
    return Correlations(covariance, column, letter, whitening)
