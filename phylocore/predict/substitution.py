"""What is known of amino acids before any family is seen."""

import functools

import numpy as np

from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats

# Mean composition of the 24 tuning families, in code order without the gap.
ABUNDANCE = (
    np.array([70, 21, 58, 79, 35, 67, 21, 57, 62, 83, 18, 34, 34, 36, 51, 52, 49, 69, 11, 24]) / 931
)


@functools.cache
def blosum62() -> Floats:
    """(21, 21) BLOSUM62 scores in code order, zero for the gap."""
    from Bio.Align import substitution_matrices

    scores = substitution_matrices.load("BLOSUM62").select(PROTEIN.letters[1:])
    return np.pad(np.array(scores), (1, 0))


def similarity_basis() -> Floats:
    """A symmetric (21, 21) change of coordinates that stretches the differences between
    unlike amino acids: the fourth root of the centred BLOSUM62. The gap stays as it is."""
    centring = np.eye(20) - 1 / 20
    values, vectors = np.linalg.eigh(centring @ blosum62()[1:, 1:] @ centring)
    stretch = np.where(values > 1e-6, values, 0) ** 0.25
    stretch /= np.sqrt(stretch @ stretch / 19)
    basis = np.eye(21, dtype=np.float32)
    basis[1:, 1:] = (vectors * stretch) @ vectors.T
    return basis
