"""The effects of mutations in the query, as changes of energy."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, pair_index
from phylocore.domain.mutants import MutantBatch
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True, eq=False)
class MutantEnergies:
    """`singles` is (L, q): the change that each substitution in `query` makes, positive for
    damaging ones."""

    query: Codes
    singles: Floats

    def of_mutants(self, batch: MutantBatch, model: PottsModel) -> Floats:
        """The single mutants' sum plus the couplings between them; NaN where there is a problem."""
        energies, query = batch.sums(self.singles), self.query.astype(int)
        table, size = model.couplings.reshape(-1), model.alphabet.size
        for first, second in batch.pairs():
            i, j = batch.columns[first], batch.columns[second]
            # Flat places are read several times faster than three indices.
            start = pair_index(i, j, model.length) * size**2
            new_i, old_i = start + size * batch.letters[first], start + size * query[i]
            new_j, old_j = batch.letters[second], query[j]
            together = table[new_i + new_j].astype(float) + table[old_i + old_j]
            extra = together - table[new_i + old_j] - table[old_i + new_j]
            energies -= np.bincount(batch.row[first], extra, len(energies))
        return energies


def model_energies(model: PottsModel, query: Codes) -> MutantEnergies:
    """A Potts model's own (Eq. 22)."""
    return MutantEnergies(query, model.single_mutant_energies(query))
