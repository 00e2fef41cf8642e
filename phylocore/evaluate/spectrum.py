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
    """The `eigenvalues` of the letters' correlation matrix, largest first. Their mean is 1.

    `ratio` is their number over the number of independent sequences that the frequencies are worth.
    It is the one parameter of Marchenko and Pastur's law.
    """

    eigenvalues: Floats
    ratio: float

    @property
    def largest(self) -> float:
        """The largest eigenvalue, or 0 if there is none."""
        return float(self.eigenvalues.max(initial=0))

    @property
    def negative_count(self) -> int:
        """The number of clearly negative eigenvalues, which no real alignment could give."""
        return int(np.count_nonzero(self.eigenvalues < -1e-4))

    def marchenko_pastur(self) -> Floats:
        """The eigenvalue to expect at each rank from unrelated rows of independent columns."""
        angles = np.linspace(0, np.pi, 2001)[:-1]
        values = 1 + self.ratio + 2 * self.ratio**0.5 * np.cos(angles)
        share_above = np.cumsum(2 / np.pi * np.sin(angles) ** 2 / values) * angles[1]
        ranks = (np.arange(len(self.eigenvalues)) + 0.5) / max(len(self.eigenvalues), 1)
        return np.interp(ranks, share_above, values, right=0 if self.ratio > 1 else None)


def correlation_spectrum(data: Frequencies) -> Spectrum:
    """The spectrum of the matrix that `letter_correlations` makes from these frequencies."""
    matrix = letter_correlations(data).matrix
    return Spectrum(np.linalg.eigvalsh(matrix)[::-1], len(matrix) / data.size)


@dataclass(frozen=True, eq=False)
class Correlations:
    """The (n, n) correlation `matrix` of n letters, each with its `column` and `letter` code.

    `whitening` has an entry for each column with letters in the matrix: their indices in it, and
    the transformation that whitened them.
    """

    matrix: Floats
    column: Ints
    letter: Ints
    whitening: list[tuple[Ints, Floats]]


def letter_correlations(data: Frequencies) -> Correlations:
    """The covariance of the letters, whitened so that only correlation between columns remains.

    Each column's commonest letter is left out, as are letters rarer than `RAREST_LETTER`. Of the
    rest, about the `MAX_LETTERS` commonest are kept.
    """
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
