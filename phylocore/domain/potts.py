"""The Potts model (Eq. 1)."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Floats, pair_index


@dataclass(frozen=True, eq=False)
class PottsModel:
    """A Potts model, P(A) ∝ exp(Σ h_i(A_i) + Σ_{i<j} J_ij(A_i, A_j)).

    The energy is minus that exponent. `fields` is h, of shape (L, q). `couplings` is J, float32 of
    shape (P, q, q), where the first letter axis belongs to column i.
    """

    alphabet: Alphabet
    fields: Floats
    couplings: Floats

    @property
    def length(self) -> int:
        """The number of columns, L."""
        return len(self.fields)

    def energies(self, codes: Codes) -> Floats:
        """The energy of each row of an (M, L) array."""
        length = self.length
        total = self.fields[np.arange(length), codes].sum(axis=1, dtype=np.float64)
        for i in range(length - 1):
            pairs = pair_index(i, np.arange(i + 1, length), length)
            terms = self.couplings[pairs, codes[:, i, None], codes[:, i + 1 :]]
            total += terms.sum(axis=1, dtype=np.float64)
        return -total

    def single_mutant_energies(self, sequence: Codes) -> Floats:
        """The (L, q) energy changes of all the single mutants of `sequence` (Eq. 22)."""
        i, j = np.triu_indices(self.length, 1)
        pairs = np.arange(len(i))
        local_fields = self.fields.astype(np.float64)
        np.add.at(local_fields, i, self.couplings[pairs, :, sequence[j]].astype(np.float64))
        np.add.at(local_fields, j, self.couplings[pairs, sequence[i], :].astype(np.float64))
        return local_fields[np.arange(self.length), sequence, None] - local_fields

    def in_zero_sum_gauge(self) -> PottsModel:
        """The same distribution, with every row and column of parameters summing to zero."""
        i, j = np.triu_indices(self.length, 1)
        fields = self.fields.astype(np.float64)
        np.add.at(fields, i, self.couplings.mean(axis=2, dtype=np.float64))
        np.add.at(fields, j, self.couplings.mean(axis=1, dtype=np.float64))
        fields -= fields.mean(axis=1, keepdims=True)
        return PottsModel(self.alphabet, fields, double_centred(self.couplings))


def double_centred(blocks: Floats) -> Floats:
    """Blocks (..., q, q) with their row and column means removed."""
    centred = blocks - blocks.mean(axis=-1, keepdims=True)
    centred -= centred.mean(axis=-2, keepdims=True)
    return centred
