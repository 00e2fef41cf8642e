"""What a recipe predicts about a family."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.mutants import Mutant
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True, eq=False)
class Prediction:
    """`scores` is (L, L), higher for likelier contacts. `single_mutants` is (L, q): the energy
    change of each substitution in `query`, positive for damaging ones (Eq. 22)."""

    scores: Floats
    query: Codes
    single_mutants: Floats

    def mutant_energies(self, mutants: Sequence[Mutant], model: PottsModel) -> Floats:
        """The single mutants' sum plus the model's epistasis; NaN where there is a problem."""
        energies = np.full(len(mutants), np.nan)
        for row, mutant in enumerate(mutants):
            if not mutant.problem:
                columns, letters = np.array(mutant.columns, int), np.array(mutant.letters, np.uint8)
                energies[row] = self.single_mutants[columns, letters].sum()
                energies[row] += model.epistasis(self.query, columns, letters)
        return energies
