"""The Python API, which the app and the commands use too."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from phylocore.analysis import tables
from phylocore.analysis.choices import sort_choices
from phylocore.analysis.corrections import CORRECTIONS, RANKING
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import DEFAULT_CORRECTIONS, Settings, check_choice
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.mutants import Mutant
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies
from phylocore.evaluate.contacts import (
    Reference,
    agreement,
    find_reference,
    precision,
)
from phylocore.evaluate.verdict import Verdict
from phylocore.family.load import load_family
from phylocore.family.matching.mutants import parse_mutant
from phylocore.phylo.rate import RateFit

if TYPE_CHECKING:
    import pandas

Result = TypeVar("Result")


def load(alignment: str | Path, *, threads: int | None = None, **choices: Any) -> Analysis:
    """Read a family's files. Nothing is computed until it is asked for, and then only once.

    `choices` are further files (`tree`, `structure`, `mutants`, … as in `Inputs`), reading
    options (`query`, `alphabet`, … as in `ReadOptions`) and settings (as in `Settings`).
    """
    inputs, options, settings = sort_choices(alignment=alignment, **choices)
    return Analysis(load_family(inputs, options), settings, Runner(Store(), threads=threads))


def recommended(corrections: Sequence[str]) -> str:
    """The one among these that the project's benchmarks rank best."""
    return min(corrections, key=RANKING.index)


class Analysis:
    """One family under one choice of settings.

    `steps` and `recipe()` describe every result, and `get` computes one. The other methods
    are short ways to the usual results. With no runner, results are kept in memory only.
    """

    def __init__(
        self,
        family: Family,
        settings: Settings | None = None,
        runner: Runner | None = None,
    ) -> None:
        self.family, self.settings = family, settings or Settings()
        self.runner = runner or Runner()
        self.steps = FamilySteps(family, self.settings)
        self._recipes = {name: recipe(self.steps) for name, recipe in CORRECTIONS.items()}

    def with_settings(self, **changes: Any) -> Analysis:
        """The same family, keeping every result that the changes do not touch."""
        return Analysis(self.family, replace(self.settings, **changes), self.runner)

    def recipe(self, correction: str) -> Recipe:
        check_choice("correction", correction, tuple(CORRECTIONS))
        return self._recipes[correction]

    def get(self, step: Step[Result]) -> Result:
        return self.runner.get(step)

    def has(self, step: Step[Any]) -> bool:
        """Whether the result is there without any computing."""
        return not self.runner.pending([step])

    def effective_sequences(self) -> float:
        return float(self.get(self.steps.identity_weights).sum())

    def rate(self) -> RateFit:
        return self.get(self.steps.rate)

    def frequencies(self, correction: str = "tree") -> Frequencies:
        return self.get(self.recipe(correction).frequencies)

    def model(self, correction: str = "tree") -> PottsModel:
        return self.get(self.recipe(correction).model)

    def scores(self, correction: str = "tree") -> Floats:
        return self.get(self.recipe(correction).scores)

    @cached_property
    def reference(self) -> Reference | None:
        """The known contacts, if there are any."""
        return find_reference(self.family, self.steps.definition)

    @cached_property
    def counted(self) -> Mask:
        """(L, L): the pairs that tables, maps and counts show."""
        return self.steps.definition.counted(self.family.numbering)

    @property
    def top_count(self) -> int:
        """How many pairs to look at: L, or the number of true links or base pairs if known."""
        known = self.reference
        if known and known.distance is None and (links := (known.contact & known.judged).sum()):
            return int(links) // 2
        return self.steps.size.length

    def precision(self, correction: str = "tree", count: int | None = None) -> float:
        """The share of true contacts among the best `count` pairs, by default L."""
        if self.reference is None:
            raise InputError("Precision needs known contacts. Load a structure with the alignment.")
        return precision(self.scores(correction), self.reference, count or self.steps.size.length)

    def contact_table(
        self, correction: str = "tree", *, listed: Mask | None = None, evidence: bool = False
    ) -> tables.Table:
        return tables.contact_table(
            self.family,
            self.scores(correction),
            listed=self.counted if listed is None else listed,
            reference=self.reference,
            floor=self.get(self.recipe(correction).noise_floor) if evidence else None,
            changes=self.get(self.steps.changes) if evidence else None,
        )

    def contacts(self, correction: str = "tree", *, evidence: bool = False) -> pandas.DataFrame:
        """Pairs at least 6 columns apart, best first. `evidence` adds the noise floor."""
        return _frame(self.contact_table(correction, evidence=evidence))

    def mutation_table(self, correction: str = "tree") -> tables.Table:
        return tables.mutation_table(self.family, self.get(self.recipe(correction).prediction))

    def mutations(self, correction: str = "tree") -> pandas.DataFrame:
        """Every single mutant of the query. A positive `delta_energy` is damaging."""
        return _frame(self.mutation_table(correction))

    def mutant_energies(self, mutants: Sequence[Mutant], correction: str = "tree") -> Floats:
        prediction = self.get(self.recipe(correction).prediction)
        return prediction.mutant_energies(mutants, self.model(correction))

    def table_energies(self, correction: str = "tree") -> Floats:
        """The energy change of each row of the family's mutant table."""
        return self.mutant_energies(
            self.family.mutants.mutants if self.family.mutants else (), correction
        )

    def score_mutant(self, text: str, correction: str = "tree") -> float:
        """The energy change of a mutant such as `K50R` or `K50R:A51G`."""
        mutant = parse_mutant(text, self.family.numbering, self.steps.alphabet)
        if mutant.problem:
            raise InputError(f"{text} cannot be scored: {mutant.problem}")
        return float(self.mutant_energies([mutant], correction)[0])

    def verdict_steps(self, corrections: Sequence[str]) -> list[Step[Any]]:
        """What `verdict` needs."""
        floor = self.recipe(recommended(corrections)).noise_floor
        scores = [self.recipe(name).scores for name in corrections]
        return [self.steps.identity_weights, self.steps.sites, *scores, floor]

    def verdict(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> Verdict:
        self.runner.run(self.verdict_steps(corrections))
        size, trusted = self.steps.size, recommended(corrections)
        others = [name for name in corrections if name != trusted]
        compared = recommended(others) if others else None
        shared = None
        if compared:
            shared = agreement(
                self.scores(trusted), self.scores(compared), self.counted, size.length
            )
        floor = self.get(self.recipe(trusted).noise_floor)
        return Verdict(
            size.depth,
            size.length,
            self.effective_sequences(),
            float(self.get(self.steps.sites).draws.mean()),
            trusted,
            floor.above,
            floor.signal,
            compared,
            shared,
        )

    def notes(self, *, with_tree: bool = False) -> list[str]:
        """Everything chosen, dropped, renamed or clamped. `with_tree` covers the tree and μ."""
        notes = list(self.family.notes)
        if with_tree and not self.family.tree:
            notes += self.get(self.steps.inferred_tree).notes
        if with_tree and not self.settings.mu and self.rate().problem:
            notes.append(self.rate().problem)
        return notes


def _frame(table: tables.Table) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(table)
