"""What is known of amino acids before any family is seen."""

import functools

import numpy as np

from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats

PROPERTIES = 6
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


@functools.cache
def letter_properties() -> Floats:
    """(21, PROPERTIES): BLOSUM62's leading eigenvectors, each with unit variance, and zero for the
    gap. They amount to hydrophobicity, size, charge and the like."""
    centring = np.eye(20) - 1 / 20
    vectors = np.linalg.eigh(centring @ blosum62()[1:, 1:] @ centring)[1][:, ::-1][:, :PROPERTIES]
    # An eigenvector's sign is arbitrary, and the trained weights depend on it.
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(PROPERTIES)])
    return np.pad(vectors * 20**0.5, ((1, 0), (0, 0)))
