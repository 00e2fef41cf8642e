"""The numbers and labels by which users know the columns that the filters kept."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Numbering:
    """Where each of the L kept columns lies in the input and in the query.

    `column` counts the input's match columns from 1. `letter` is the query's letter, or "-" where
    it has a gap. `residue` is the query's residue number, and means nothing at a gap. `chain`
    counts the joined proteins from 0, and each chain has residue numbers of its own.

    `place` measures distance along the chain. It counts as `column` does, but skips dropped columns
    where the query has a gap, because those hold only other rows' insertions.
    """

    column: Ints
    residue: Ints
    letter: str
    chain: Ints
    place: Ints

    @property
    def has_residue(self) -> Mask:
        """An (L,) mask of the columns where the query has no gap."""
        return np.array([letter != "-" for letter in self.letter], bool)

    @property
    def is_complex(self) -> bool:
        """Whether the columns belong to more than one chain."""
        return bool(self.chain.any())

    def chain_names(self) -> list[str]:
        """The name of each column's chain: A for the first, B for the second, and so on."""
        return [chr(ord("A") + chain) for chain in self.chain]

    def labels(self) -> list[str]:
        """Each column's label: `K50`, `B:K50` in a complex, or `col 12` at a gap in the query."""
        prefixes = [f"{name}:" if self.is_complex else "" for name in self.chain_names()]
        return [
            f"col {column}" if letter == "-" else f"{prefix}{letter}{residue}"
            for prefix, letter, residue, column in zip(
                prefixes, self.letter, self.residue, self.column, strict=True
            )
        ]

    def between_chains(self) -> Mask:
        """An (L, L) mask of the pairs whose columns belong to different chains."""
        return self.chain[:, None] != self.chain

    def separation(self) -> Ints:
        """The (L, L) distances along the chain, as differences of `place`."""
        return np.abs(self.place[:, None] - self.place)

    def distant_pairs(self, min_separation: int) -> Mask:
        """An (L, L) mask of the pairs at least `min_separation` apart, or in different chains.

        The diagonal is always false.
        """
        return (self.separation() >= max(min_separation, 1)) | self.between_chains()
