"""A model's samples in the plane of the family's first two principal components."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import WeightedSequences

_MOST_ROWS = 2000


@dataclass(frozen=True, eq=False)
class Projection:
    """Rows of the family (`data`) and a model's `samples`, on the family's two main axes.

    Each set has (n, 2) coordinates, and (n,) energies under the model.
    """

    data: Floats
    samples: Floats
    data_energies: Floats
    sample_energies: Floats


def project(data: WeightedSequences, samples: WeightedSequences, model: PottsModel) -> Projection:
    """Place up to 2,000 rows of the family, and of `samples`, on the same two axes.

    The family's rows are drawn by weight, with replacement, and they alone decide the axes. If
    those rows are all the same, every coordinate is 0.
    """
    from scipy.sparse.linalg import svds

    random = np.random.default_rng(0)
    count = min(len(data.codes), _MOST_ROWS)
    rows = data.codes[random.choice(len(data.codes), max(count, 3), p=data.weights / data.size)]
    drawn = samples.codes[:_MOST_ROWS]

    def one_hot(codes: Codes) -> Floats:
        return np.eye(data.alphabet.size, dtype=np.float32)[codes].reshape(len(codes), -1)

    letters = one_hot(rows)
    mean = letters.mean(axis=0)
    axes = np.zeros((2, len(mean)))
    if np.ptp(rows, axis=0).any():
        axes = svds(letters - mean, 2, v0=random.random(min(letters.shape)))[2][::-1]
    return Projection(
        (letters - mean) @ axes.T,
        (one_hot(drawn) - mean) @ axes.T,
        model.energies(rows),
        model.energies(drawn),
    )
