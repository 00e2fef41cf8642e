"""How the rows of two alignments were paired."""

from dataclasses import dataclass

from phylocore.domain.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Pairing:
    """The n pairs of rows made from two alignments, surest first, before any filter drops some.

    `rows` is (2, n): each pair's row in the first file and in the second. `names` has those rows'
    names, and `species` each pair's species. `paralogues` is (2, n): how many rows that species has
    in each file. `confidence` is the estimated chance that the pair is right, provided that the two
    families do interact. `notes` tell what was left out.
    """

    rows: Ints
    names: tuple[tuple[str, ...], tuple[str, ...]]
    species: tuple[str, ...]
    paralogues: Ints
    confidence: Floats
    notes: tuple[str, ...]

    @property
    def had_a_choice(self) -> Mask:
        """An (n,) mask of the pairs whose species has several rows in either file."""
        return self.paralogues.max(axis=0) > 1
