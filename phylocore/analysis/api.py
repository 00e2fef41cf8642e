"""The Python API, which the app and the commands use too."""

# pandas is slow to import, and help() would fail on annotations that name it without this.
from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from phylocore.analysis import positions, tables
from phylocore.analysis.corrections import recommended
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.keywords import THREADS, sort_choices, takes_fields_of
from phylocore.analysis.mutants import ScoredMutants
from phylocore.analysis.pipeline import Pipeline
from phylocore.analysis.prediction import DAMAGE, DDG, PREDICTION, Answers, Prediction
from phylocore.analysis.reading import reading_step
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import DEFAULT_CORRECTIONS, Settings
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.dca.counts import count_profile
from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.energies import MutantEnergies
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.mutants import MutantBatch
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, WeightedSequences
from phylocore.evaluate.contacts import (
    Precision,
    Reference,
    agreement,
    find_reference,
    precision,
    top_pairs,
)
from phylocore.evaluate.patches import Unexplained, find_unexplained
from phylocore.evaluate.probabilities import CASP_ATOMS, CASP_CUTOFF, expected_precision
from phylocore.evaluate.verdict import Verdict
from phylocore.family.inputs import Files, ReadOptions
from phylocore.family.matching.mutants import readings_of
from phylocore.phylo.kinship import rejection
from phylocore.phylo.rate import RateFit

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True, kw_only=True)
class _Keywords(Settings, ReadOptions, Files[str | Path]):
    threads: Annotated[int | None, THREADS] = None


@takes_fields_of(_Keywords)
def load(alignment: str | Path, *, threads: int | None = None, **choices: Any) -> Analysis:
    """Read a family's files. Nothing else is computed until it is asked for, and then only once."""
    inputs, options, settings = sort_choices(alignment=alignment, **choices)
    runner = Runner(Store(), threads=threads)
    return Analysis(runner.get(reading_step(inputs, options)), settings, runner)


class Analysis:
    """One family under one choice of settings.

    `steps`, `recipe()` and `prediction` describe every result, and `get` computes one. The other
    methods are short ways to the usual results. Where they take a `correction`, those for pairs
    and for mutants take "prediction" too. With no runner, results are kept in memory only.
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
        self._recipes: dict[str, Recipe] = {}

    def with_settings(self, **changes: Any) -> Analysis:
        """The same family, keeping every result that the changes do not touch."""
        return Analysis(self.family, replace(self.settings, **changes), self.runner)

    def recipe(self, correction: str) -> Recipe:
        """The steps of this correction, followed by the method and score of the settings."""
        if correction not in self._recipes:
            self._recipes[correction] = Recipe(Pipeline.of(correction, self.settings), self.steps)
        return self._recipes[correction]

    @cached_property
    def prediction(self) -> Prediction:
        return Prediction(self.family)

    def answer(self, name: str) -> Recipe | Prediction:
        """A correction's steps, or the prediction's."""
        return self.prediction if name == PREDICTION else self.recipe(name)

    def answers(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> Answers:
        return Answers.of(corrections, self.steps)

    def get[Result](self, step: Step[Result]) -> Result:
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
        return self.get(self.answer(correction).scores)

    @cached_property
    def reference(self) -> Reference | None:
        """The known contacts, if there are any."""
        return find_reference(self.family, self.steps.definition)

    @cached_property
    def predicted_pairs(self) -> Mask:
        """(L, L): those of the pairs that count which have a probability: all within a chain."""
        return self.counted & ~self.family.numbering.between_chains()

    @cached_property
    def casp_reference(self) -> Reference | None:
        """The structure's contacts as the probabilities mean them, whatever the settings say."""
        if not self.family.structure:
            return None
        definition = replace(self.steps.definition, atoms=CASP_ATOMS, cutoff=CASP_CUTOFF)
        counted = self.predicted_pairs
        found = find_reference(self.family, definition)
        return found and replace(found, counted=counted, judged=found.judged & counted)

    def expected_precision(self) -> float | None:
        """The share of contacts to expect among the prediction's best L pairs that lie 24 or more
        apart. It needs no structure, and is None for a chain too short to have such pairs."""
        return expected_precision(self.scores(PREDICTION), self.family.numbering)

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

    def check(self, correction: str = "tree", count: int | None = None) -> Precision:
        """The hits among the best `count` pairs that can be judged, by default L, and the number
        of pairs skipped on the way because they cannot."""
        if self.reference is None:
            raise InputError("Precision needs known contacts. Load a structure with the alignment.")
        return precision(self.scores(correction), self.reference, count or self.steps.size.length)

    def precision(self, correction: str = "tree", count: int | None = None) -> float:
        """The share of hits in `check`, which also tells how many pairs were skipped."""
        return self.check(correction, count).share

    def reference_of(self, correction: str) -> Reference:
        """The structures' contacts by Cβ for the prediction, and otherwise as the settings say."""
        reference = self.casp_reference if correction == PREDICTION else self.reference
        if not (reference and self.family.structure):
            raise InputError("This needs a structure. Load one with the alignment.")
        return reference

    def best_pairs(self, correction: str, count: int | None = None) -> tuple[Ints, Ints]:
        """The columns of the pairs on a ranking's map, best first. By default there are L."""
        scores, count = self.scores(correction), count or self.top_count
        if correction == PREDICTION:
            return top_pairs(scores, self.predicted_pairs, None, count)
        return top_pairs(scores, self.counted, self.reference, count)

    def unexplained_pairs(self, correction: str, count: int | None = None) -> Unexplained:
        pairs = self.best_pairs(correction, count)
        return find_unexplained(self.reference_of(correction), self.family.numbering, *pairs)

    def unexplained_table(self, names: Sequence[str], count: int | None = None) -> tables.Table:
        parts = [
            tables.unexplained_table(
                self.family,
                name,
                self.unexplained_pairs(name, count),
                self.scores(name),
                self.reference_of(name),
            )
            for name in names
        ]
        return {key: [cell for part in parts for cell in part[key]] for key in parts[0]}

    def unexplained(self, correction: str = "tree", count: int | None = None) -> pandas.DataFrame:
        """The best pairs that touch in no structure, grouped into patches on the map."""
        return _frame(self.unexplained_table([correction], count))

    def contact_table(
        self, correction: str, *, listed: Mask | None = None, evidence: bool = False
    ) -> tables.Table:
        """The prediction's table has the score and the noise floor of `tree` beside it."""
        values, scored = {}, correction
        if correction == PREDICTION:
            between = self.family.numbering.between_chains()
            values[tables.PROBABILITY] = np.where(between, np.nan, self.scores(PREDICTION))
            scored = "tree"
        if not values or self.recipe(scored).pipeline.ranks_pairs:
            values["score"] = self.scores(scored)
        has_floor = evidence and "score" in values
        return tables.contact_table(
            self.family,
            values,
            listed=self.counted if listed is None else listed,
            counted=self.counted,
            reference=self.reference,
            casp=self.casp_reference if correction == PREDICTION else None,
            floor=self.get(self.recipe(scored).noise_floor) if has_floor else None,
            changes=self.get(self.steps.changes) if evidence else None,
        )

    def contacts(
        self, correction: str | None = None, *, evidence: bool = False
    ) -> pandas.DataFrame:
        """The pairs that count, best first. `evidence` adds the noise floor.

        With no correction named this is the table of `contacts.csv`: for a protein, the
        prediction's.
        """
        name = correction or self.answers().for_contacts
        return _frame(self.contact_table(name, evidence=evidence))

    def energies(self, correction: str) -> MutantEnergies:
        return self.get(self.recipe(correction).energies)

    def singles(self, measure: str) -> Floats:
        """The (L, q) effect of each substitution: a correction's energies, "damage" or "ddg"."""
        if measure in (DAMAGE, DDG):
            return getattr(self.get(self.prediction.effects), measure)
        return self.energies(measure).singles

    def scored(self, batch: MutantBatch) -> ScoredMutants:
        return ScoredMutants(batch, self.get, self.recipe, lambda: self.prediction)

    @cached_property
    def scored_table(self) -> ScoredMutants:
        """The rows of the family's mutant table."""
        return self.scored(
            self.family.mutants.mutants if self.family.mutants else MutantBatch.of([])
        )

    def mutation_table(self, correction: str) -> tables.Table:
        """The prediction's table has the energies of `tree` beside it."""
        scored = self.scored(MutantBatch.of_singles(*np.nonzero(tables.substitutions(self.family))))
        values = {"delta_energy": scored.values("tree" if correction == PREDICTION else correction)}
        return tables.mutation_table(
            self.family, values | (scored.predicted if correction == PREDICTION else {})
        )

    def mutations(self, correction: str | None = None) -> pandas.DataFrame:
        """Every single mutant of the query. Higher values are more harmful.

        With no correction named this is the table of `mutations.csv`: for a protein, the
        prediction's, with `damage`, `ddg` and `class`.
        """
        return _frame(self.mutation_table(correction or self.answers().for_mutants))

    def score_mutant(self, text: str, correction: str = "tree") -> float:
        """The energy change of a mutant such as `K50R` or `K50R:A51G`.

        It is read in the query's numbering or, if it fits only there, in the mutant table's.
        """
        return float(self._typed(text).values(correction)[0])

    def predict_mutant(self, text: str) -> dict[str, Any]:
        """The `damage` (0 to 1), `ddg` (kcal/mol) and `class` of any mutant of a protein."""
        return {
            name: np.array(values)[0].item() for name, values in self._typed(text).predicted.items()
        }

    def _typed(self, text: str) -> ScoredMutants:
        return self.scored(MutantBatch.of([next(iter(readings_of(text, self.family).values()))]))

    def conservation_table(self) -> tables.Table:
        """The columns of `positions.csv` that need only the weighted alignment."""
        weights = self.get(self.steps.identity_weights)
        data = WeightedSequences(self.steps.alphabet, self.family.alignment.codes, weights)
        return positions.position_table(self.family, count_profile(data))

    def position_table(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> tables.Table:
        """It has whatever a run with these corrections computes anyway."""
        family, answers = self.family, self.answers(corrections)
        table = self.conservation_table()
        if "tree" in corrections:
            table["rate"] = self.get(self.steps.sites_with_rates).change_rates
        singles = {"delta_energy": self.singles(answers.recommended)}
        if answers.predicts_mutants:
            singles = {name: self.singles(name) for name in (DAMAGE, DDG)} | singles
            table["well_covered"] = self.get(self.prediction.effects).is_covered
        table |= positions.mean_effects(family, singles)
        if answers.predicts_contacts:
            table |= positions.strongest_partners(
                family, self.scores(PREDICTION), self.predicted_pairs, tables.PROBABILITY
            )
        elif answers.compared:
            table |= positions.strongest_partners(
                family, self.scores(answers.recommended), self.counted, "score"
            )
        return table

    def positions(self) -> pandas.DataFrame:
        """The table of `positions.csv`: each kept column's conservation, coverage, rate, mean
        effect of its mutants and strongest partner."""
        return _frame(self.position_table())

    def partners(self) -> pandas.DataFrame:
        """The table of `partners.csv`: which rows were paired, and how surely."""
        if not self.family.pairing:
            raise InputError("No rows were paired. Load a second alignment as the partner.")
        return _frame(tables.partner_table(self.family.pairing))

    def verdict_steps(self, corrections: Sequence[str]) -> list[Step[Any]]:
        """What `verdict` needs."""
        answers = self.answers(corrections)
        steps: list[Step[Any]] = [
            self.steps.identity_weights,
            self.steps.sites,
            *self.steps.tree_steps,
        ]
        steps += [self.recipe(name).scores for name in answers.compared]
        return [*steps, self.recipe(answers.recommended).noise_floor] if answers.compared else steps

    def verdict(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> Verdict:
        self.runner.run(self.verdict_steps(corrections))
        size, answers = self.steps.size, self.answers(corrections)
        trusted = answers.recommended
        others = [name for name in answers.compared if name != trusted]
        compared = recommended(others) if others else None
        shared = None
        if compared:
            shared = agreement(
                self.scores(trusted), self.scores(compared), self.counted, size.length
            )
        return Verdict(
            size.depth,
            size.length,
            self.effective_sequences(),
            float(self.get(self.steps.sites).draws.mean()),
            float(self.family.alignment.residue_counts().mean()),
            trusted,
            self.get(self.recipe(trusted).noise_floor) if answers.compared else None,
            compared,
            shared,
            tuple(self._premises()),
        )

    def _premises(self) -> Iterator[str]:
        if self.tree_was_replaced():
            yield "The given tree does not fit, so all this rests on an inferred one."
        elif self.family.tree and self.get(self.steps.kinship).rejects_given:
            yield "The given tree does not fit, but its check is off, so none of this is reliable."
        if self.settings.mu:
            yield f"This rests on your own μ of {self.settings.mu:.3g}, not on a fitted one."

    def tree_was_replaced(self) -> bool:
        """Whether a tree was given, and fitted so badly that an inferred one is used instead."""
        is_checked = bool(self.family.tree) and self.settings.check_tree
        return is_checked and self.get(self.steps.kinship).rejects_given

    def warnings(self, *, with_tree: bool = False) -> list[str]:
        """Those of the notes that deserve prominence."""
        return [*self.family.warnings, *self._tree_warnings(with_tree)]

    def _tree_warnings(self, with_tree: bool) -> list[str]:
        replaced = with_tree and self.tree_was_replaced()
        return [rejection(self.get(self.steps.kinship))] if replaced else []

    def notes(self, *, with_tree: bool = False) -> list[str]:
        """Everything chosen, dropped, renamed or clamped. `with_tree` covers the tree and μ."""
        notes = [*self.family.notes, *self._tree_warnings(with_tree)]
        if with_tree:
            notes += self.get(self.steps.chosen_tree).notes
        if with_tree and not self.settings.mu and self.rate().problem:
            notes.append(self.rate().problem)
        return notes


def _frame(table: tables.Table) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(table)
