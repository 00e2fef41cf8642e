"""Any list of mutants, scored under the corrections and by the prediction."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from phylocore.analysis.prediction import DAMAGE, DDG, Prediction
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.step import Step
from phylocore.analysis.tables import Table
from phylocore.domain.arrays import Floats
from phylocore.domain.mutants import MutantBatch
from phylocore.evaluate.measured import Agreement, measure_agreement
from phylocore.predict.mutant_effects import MutantEffects

CLASS = "class"


class ScoredMutants:
    """The scores of one batch of mutants, each computed once however often it is asked for.

    A `measure` is `DAMAGE`, `DDG`, or a correction's name for its energy changes. Make one with
    `Analysis.scored`.
    """

    def __init__(
        self,
        batch: MutantBatch,
        get: Callable[[Step[Any]], Any],
        recipe: Callable[[str], Recipe],
        prediction: Callable[[], Prediction],
    ) -> None:
        self.batch, self._get, self._recipe, self._prediction = batch, get, recipe, prediction
        self._values: dict[str, Floats] = {}
        self._agreements: dict[str, Agreement] = {}

    def values(self, measure: str) -> Floats:
        """Each mutant's score, higher if more harmful, and NaN if it cannot be scored."""
        if measure in self._values:
            return self._values[measure]
        if measure in (DAMAGE, DDG):
            self._values |= self._effects.of_mutants(self.batch)
        else:
            recipe = self._recipe(measure)
            energies = self._get(recipe.energies)
            # Single mutants need no couplings, and a large model is slow to read.
            self._values[measure] = (
                energies.of_mutants(self.batch, self._get(recipe.model))
                if next(self.batch.pairs(), None)
                else self.batch.sums(energies.singles)
            )
        return self._values[measure]

    @cached_property
    def predicted(self) -> Table:
        """The prediction's columns: `damage`, `ddg` and `class`."""
        classes = self._effects.classes(self.batch)
        return {DAMAGE: self.values(DAMAGE), DDG: self.values(DDG), CLASS: classes}

    def columns(self, measures: Sequence[str]) -> Table:
        """The columns that `mutants_scored.csv` has for these measures."""
        corrections = [measure for measure in measures if measure not in (DAMAGE, DDG)]
        energies = {f"delta_energy_{name}": self.values(name) for name in corrections}
        return energies | (self.predicted if DAMAGE in measures else {})

    def agreement(self, measure: str, fitness: Floats) -> Agreement:
        """How well a measure agrees with the mutants' measured `fitness`.

        The result is cached by `measure` alone, so `fitness` must be the same at every call.
        """
        if measure not in self._agreements:
            sites = np.full(len(fitness), -1)
            sites[self.batch.row] = self.batch.columns
            self._agreements[measure] = measure_agreement(self.values(measure), fitness, sites)
        return self._agreements[measure]

    @property
    def _effects(self) -> MutantEffects:
        effects: MutantEffects = self._get(self._prediction().effects)
        return effects
