"""How kept columns are named to people."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Ints, Mask


@dataclass(frozen=True, eq=False)
class Numbering:
    """One entry for each kept column.

    `column` counts the input's match columns from 1. `letter` is the query's letter, "-" at
    its gaps, where `residue` (the query's residue number) means nothing. `chain` counts the
    joined proteins from 0; each chain has residue numbers of its own. `place` counts as `column`
    does, but skips dropped columns where the query has a gap: those hold other rows' insertions,
    and put no distance between its residues.
    """

    column: Ints
    residue: Ints
    letter: str
    chain: Ints
    place: Ints

    @property
    def has_residue(self) -> Mask:
        return np.array([letter != "-" for letter in self.letter], bool)

    @property
    def is_complex(self) -> bool:
        return bool(self.chain.any())

    def chain_names(self) -> list[str]:
        return [chr(ord("A") + chain) for chain in self.chain]

    def labels(self) -> list[str]:
        """`K50`; `B:K50` in a complex; `col 12` where the query has a gap."""
        prefixes = [f"{name}:" if self.is_complex else "" for name in self.chain_names()]
        return [
            f"col {column}" if letter == "-" else f"{prefix}{letter}{residue}"
            for prefix, letter, residue, column in zip(
                prefixes, self.letter, self.residue, self.column, strict=True
            )
        ]

    def between_chains(self) -> Mask:
        """(L, L): whether two columns belong to different chains."""
        return self.chain[:, None] != self.chain

    def separation(self) -> Ints:
        """(L, L) distance along the chain."""
        return np.abs(self.place[:, None] - self.place)

    def distant_pairs(self, min_separation: int) -> Mask:
        """(L, L): pairs that are far enough apart to count, or in different chains."""
        return (self.separation() >= max(min_separation, 1)) | self.between_chains()
