"""How the rows of two alignments were paired."""

from dataclasses import dataclass

from phylocore.domain.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Pairing:
    """Every pair that was made, surest first, whether or not a filter then dropped it.

    `rows` is (2, n): each pair's row in the first file and in the second. `paralogues` is (2, n)
    too: how many rows its species has in each. `confidence` is the estimated chance that the pair
    is right, provided that the two families do interact. `notes` tell what was left out.
    """

    rows: Ints
    names: tuple[tuple[str, ...], tuple[str, ...]]
    species: tuple[str, ...]
    paralogues: Ints
    confidence: Floats
    notes: tuple[str, ...]

    @property
    def had_a_choice(self) -> Mask:
        """(n,) false for a pair that was the only one possible."""
        return self.paralogues.max(axis=0) > 1
