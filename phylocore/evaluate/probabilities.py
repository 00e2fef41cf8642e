"""The precision to expect from a map of contact probabilities, and CASP's rule for a contact."""

from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.numbering import Numbering
from phylocore.evaluate.contacts import ranked_pairs

# As in CASP: Cβ atoms (Cα for glycine) within 8 Å, and long-range from 24 residues apart.
CASP_ATOMS, CASP_CUTOFF, LONG_RANGE = "beta", 8.0, 24


def best_probabilities(probabilities: Floats, eligible: Mask, count: int) -> Floats:
    """The `count` highest probabilities among the `eligible` pairs, highest first.

    Their sum is the number of contacts to expect among those pairs.
    """
    i, j = ranked_pairs(probabilities, eligible)
    return probabilities[i[:count], j[:count]]


def long_range_pairs(numbering: Numbering) -> Mask:
    """The (L, L) mask of the pairs in one chain that lie at least `LONG_RANGE` columns apart."""
    return numbering.distant_pairs(LONG_RANGE) & ~numbering.between_chains()


def expected_precision(probabilities: Floats, numbering: Numbering) -> float | None:
    """The mean probability of the best L long-range pairs; None if the chain has no such pair."""
    best = best_probabilities(probabilities, long_range_pairs(numbering), len(probabilities))
    return float(best.mean()) if len(best) else None
