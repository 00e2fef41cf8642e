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
