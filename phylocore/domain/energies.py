"""The effects of mutations in the query, as changes of energy."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.mutants import Mutant
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True, eq=False)
class MutantEnergies:
    """`singles` is (L, q): the change that each substitution in `query` makes, positive for
    damaging ones."""

    query: Codes
    singles: Floats

    def of_mutants(self, mutants: Sequence[Mutant], model: PottsModel) -> Floats:
        """The single mutants' sum plus the model's epistasis; NaN where there is a problem."""
        energies = np.full(len(mutants), np.nan)
        for row, mutant in enumerate(mutants):
            if not mutant.problem:
                columns, letters = np.array(mutant.columns, int), np.array(mutant.letters, np.uint8)
                energies[row] = self.singles[columns, letters].sum()
                energies[row] += model.epistasis(self.query, columns, letters)
        return energies


def model_energies(model: PottsModel, query: Codes) -> MutantEnergies:
    """A Potts model's own (Eq. 22)."""
    return MutantEnergies(query, model.single_mutant_energies(query))
