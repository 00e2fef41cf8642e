"""The effects of mutations in the query, as changes of energy."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, pair_index
from phylocore.domain.mutants import MutantBatch
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True, eq=False)
class MutantEnergies:
    """The energy changes of the single mutants of a query, from which any mutant's follows.

    `query` is (L,). `singles` is (L, q): the change that each substitution makes, positive for
    damaging ones.
    """

    query: Codes
    singles: Floats

    def of_mutants(self, batch: MutantBatch, model: PottsModel) -> Floats:
        """The energy change of each mutant in the batch, NaN for one that cannot be scored.

        It is the sum of the mutant's `singles`, corrected by the model's couplings between every
        two of its substitutions.
        """
        energies, query = batch.sums(self.singles), self.query.astype(int)
        table, size = model.couplings.reshape(-1), model.alphabet.size
        for first, second in batch.pairs():
            i, j = batch.columns[first], batch.columns[second]
            # Indexing the flattened array is several times faster than using three indices.
            start = pair_index(i, j, model.length) * size**2
            new_i, old_i = start + size * batch.letters[first], start + size * query[i]
            new_j, old_j = batch.letters[second], query[j]
            together = table[new_i + new_j].astype(float) + table[old_i + old_j]
            extra = together - table[new_i + old_j] - table[old_i + new_j]
            energies -= np.bincount(batch.row[first], extra, len(energies))
        return energies


def model_energies(model: PottsModel, query: Codes) -> MutantEnergies:
    """The energy changes that a Potts model gives the query's single mutants (Eq. 22)."""
    return MutantEnergies(query, model.single_mutant_energies(query))
