"""Aligned sequences."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Ints


@dataclass(frozen=True, eq=False)
class Alignment:
    """`codes` is a C-ordered (M, L) array of positions in the alphabet. Names are unique."""

    names: tuple[str, ...]
    codes: Codes
    alphabet: Alphabet

    @property
    def depth(self) -> int:
        return self.codes.shape[0]

    @property
    def length(self) -> int:
        return self.codes.shape[1]

    def residue_counts(self) -> Ints:
        """(L,) the number of rows that have no gap in each column."""
        return np.count_nonzero(self.codes >= self.alphabet.residues.start, axis=0)

    def take_rows(self, rows: Ints) -> Alignment:
        return Alignment(tuple(self.names[row] for row in rows), self.codes[rows], self.alphabet)

    def take_columns(self, columns: Ints) -> Alignment:
        return Alignment(self.names, np.ascontiguousarray(self.codes[:, columns]), self.alphabet)
