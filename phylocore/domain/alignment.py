"""Aligned sequences."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Ints


@dataclass(frozen=True, eq=False)
class Alignment:
    """M aligned sequences of L columns, with unique names.

    `codes` is a C-ordered (M, L) array of each letter's index in the alphabet.
    """

    names: tuple[str, ...]
    codes: Codes
    alphabet: Alphabet

    @property
    def depth(self) -> int:
        """The number of sequences, M."""
        return self.codes.shape[0]

    @property
    def length(self) -> int:
        """The number of columns, L."""
        return self.codes.shape[1]

    def residue_counts(self) -> Ints:
        """The (L,) number of rows that have no gap in each column."""
        return np.count_nonzero(self.codes >= self.alphabet.residues.start, axis=0)

    def take_rows(self, rows: Ints) -> Alignment:
        """A new alignment of the rows with these indices, in the order given."""
        return Alignment(tuple(self.names[row] for row in rows), self.codes[rows], self.alphabet)

    def take_columns(self, columns: Ints) -> Alignment:
        """A new alignment of the columns with these indices, in the order given."""
        return Alignment(self.names, np.ascontiguousarray(self.codes[:, columns]), self.alphabet)
