"""The training data that corrections make and inference methods learn from.

Each method takes one of `Profile`, `Frequencies` and `WeightedSequences`, and only that form is
computed for it.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Floats, blocks_of_column
from phylocore.domain.tree import Tree


@dataclass(frozen=True, eq=False)
class Profile:
    """The (L, q) single-site frequencies `sites`, worth `size` independent sequences."""

    alphabet: Alphabet
    size: float
    sites: Floats

    @property
    def length(self) -> int:
        """The number of columns, L."""
        return len(self.sites)


@dataclass(frozen=True, eq=False)
class Frequencies(Profile):
    """A profile with float32 (P, q, q) pair frequencies, whose marginals are the profile.

    `counted` is false if the tables were not counted in sequences. Such tables need not come from
    any one distribution: their covariance can have negative eigenvalues, and under Eq. 17 single
    entries can be negative.
    """

    pairs: Floats
    counted: bool = True

    def connected(self) -> Floats:
        """(P, q, q) connected correlations c_ij = f_ij − f_i f_j."""
        return self.pairs - independent_pairs(self.sites)

    def covariance(self) -> Floats:
        """The float32 (Lq, Lq) covariance of the one-hot letters."""
        length, q = self.sites.shape
        matrix = np.empty((length, q, length, q), np.float32)
        for i in range(length):
            blocks = blocks_of_column(self.pairs, i, length)
            blocks[i] = np.diag(self.sites[i])
            matrix[i] = blocks.transpose(1, 0, 2) - np.multiply.outer(self.sites[i], self.sites)
        return matrix.reshape(length * q, length * q)


@dataclass(frozen=True, eq=False)
class WeightedSequences:
    """Rows (M, L) with weights (M,) that sum to the effective number of sequences."""

    alphabet: Alphabet
    codes: Codes
    weights: Floats

    @property
    def size(self) -> float:
        """The effective number of sequences, Meff."""
        return float(self.weights.sum())

    @property
    def length(self) -> int:
        """The number of columns, L."""
        return self.codes.shape[1]


@dataclass(frozen=True, eq=False)
class History:
    """What a family's tree tells an inference method about how its columns evolved.

    `tree` is the clock tree. `haste` (L,) is the factor by which the stretch of chain around each
    column evolves unusually fast, and is 1 for most columns. `rates` (L,) is each column's rate as
    a multiple of μ, divided by its haste. `prior` (L, L) multiplies the variance that is expected
    of each pair's couplings.
    """

    tree: Tree
    rates: Floats
    haste: Floats
    prior: Floats


type TrainingData = Profile | Frequencies | WeightedSequences


def independent_pairs(sites: Floats) -> Floats:
    """The float32 (P, q, q) tables f_i f_j of columns that do not interact."""
    i, j = np.triu_indices(len(sites), 1)
    single = sites.astype(np.float32)
    return single[i, :, None] * single[j, None, :]


def are_shares(weights: Floats) -> bool:
    """Whether sequence weights sum to 1, within 0.01.

    Such weights say how sequences compare, but not how many independent sequences they are worth.
    """
    return bool(abs(weights.sum() - 1) < 0.01)
