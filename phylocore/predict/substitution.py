"""What is known of amino acids before any family is seen."""

import functools

import numpy as np

from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats

PROPERTIES = 6
# In code order, less the gap: hydrophobicity (Fauchère and Pliska 1983), volume in Å³ (Zamyatnin
# 1972), and the kcal/mol that a place in a helix costs (Pace and Scholtz 1998; proline capped).
_HYDROPHOBICITY = (
    "0.31 1.54 -0.77 -0.64 1.79 0 0.13 1.8 -0.99 1.7 1.23 -0.6 0.72 -0.22 -1.01 -0.04 0.26 1.22 "
    "2.25 0.96"
)
_VOLUME = "89 109 111 138 190 60 153 167 169 167 163 114 113 144 173 89 116 140 228 194"
_HELIX_COST = (
    "0 0.68 0.69 0.4 0.54 1 0.61 0.41 0.26 0.21 0.24 0.65 1.5 0.39 0.21 0.5 0.66 0.61 0.49 0.53"
)


@functools.cache
def blosum62() -> Floats:
    """The (21, 21) BLOSUM62 scores in code order, with zeros for the gap."""
    from Bio.Align import substitution_matrices

    scores = substitution_matrices.load("BLOSUM62").select(PROTEIN.letters[1:])
    return np.pad(np.array(scores), (1, 0))


@functools.cache
def letter_properties() -> Floats:
    """The (21, PROPERTIES) table of BLOSUM62's leading eigenvectors, with zeros for the gap.

    Each has unit variance. They amount to hydrophobicity, size, charge and the like.
    """
    centring = np.eye(20) - 1 / 20
    vectors = np.linalg.eigh(centring @ blosum62()[1:, 1:] @ centring)[1][:, ::-1][:, :PROPERTIES]
    # An eigenvector's sign is arbitrary, and the trained weights depend on it.
    vectors = vectors * np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(PROPERTIES)])
    return np.pad(vectors * 20**0.5, ((1, 0), (0, 0)))


@functools.cache
def letter_chemistry() -> Floats:
    """The (21, 8) table of each letter's chemistry, with zeros for the gap.

    The first four columns are hydrophobicity, volume, charge and the cost in a helix, each with
    unit variance. The rest are 2 if the letter is G, P, branched at Cβ or aromatic, and else 0.
    """

    def among(letters: str) -> Floats:
        return np.array([letter in letters for letter in PROTEIN.letters[1:]], float)

    hydrophobicity, volume, helix = (
        np.array(each.split(), float) for each in (_HYDROPHOBICITY, _VOLUME, _HELIX_COST)
    )
    scales = np.column_stack([hydrophobicity, volume, among("KR") - among("DE"), helix])
    kinds = np.column_stack([2 * among(letters) for letters in ("G", "P", "VIT", "FWYH")])
    table = np.hstack([(scales - scales.mean(axis=0)) / scales.std(axis=0), kinds])
    return np.pad(table, ((1, 0), (0, 0)))
