"""The Python API, which the app and the commands use too.

In array shapes, L is the number of kept columns and q the number of letters. Arrays count the kept
columns from 0; `family.numbering` gives their input columns and residue numbers.
"""

# pandas is slow to import, so it is imported on first use. Without this line, help() would fail on
# the annotations that name it.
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
    """Read a family's files and return its `Analysis`.

    Nothing else is computed until it is asked for. Each result is then stored on disk, where later
    calls, the app and the commands find it. Bad input raises a `PhylocoreError`.

        analysis = phylocore.load("family.fasta", structure="structure.pdb")
        analysis.contacts().head()

    The keywords are those options of `phylocore run` that name a file, a way of reading or a
    setting, with `_` for `-`, and `threads`:
    """
    inputs, options, settings = sort_choices(alignment=alignment, **choices)
    runner = Runner(Store(), threads=threads)
    return Analysis(runner.get(reading_step(inputs, options)), settings, runner)


class Analysis:
    """One family under one choice of settings, with methods that compute its results on demand.

    Make one with `phylocore.load`. Start with `contacts`, `mutations`, `positions` and `verdict`.

    A `correction` is a way of allowing for the sequences' shared ancestry: "naive", "reweighted",
    "site", "pair", "pair-paper" or "tree". For a protein, the methods that rank pairs, and
    `mutations`, also take "prediction": the answer of the trained networks.

    Every result is described by a `Step`. For those without a method here, take the step from
    `steps`, `recipe()` or `prediction`, and pass it to `get`. If the constructor is given no
    `runner`, results are kept in memory only.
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
        """A new analysis of the same family, with these fields of `Settings` changed.

        Results that do not depend on the changed settings are shared, and not computed again.
        """
        return Analysis(self.family, replace(self.settings, **changes), self.runner)

    def recipe(self, correction: str) -> Recipe:
        """The steps that apply this correction, and then the method and score of the settings."""
        if correction not in self._recipes:
            self._recipes[correction] = Recipe(Pipeline.of(correction, self.settings), self.steps)
        return self._recipes[correction]

    @cached_property
    def prediction(self) -> Prediction:
        """The steps of the trained predictions. Raises InputError if the family is no protein."""
        return Prediction(self.family)

    def answer(self, name: str) -> Recipe | Prediction:
        """The `prediction` if `name` is "prediction", and otherwise that correction's `recipe`."""
        return self.prediction if name == PREDICTION else self.recipe(name)

    def answers(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> Answers:
        """Which rankings and mutant scores a run with these corrections has."""
        return Answers.of(corrections, self.steps)

    def get[Result](self, step: Step[Result]) -> Result:
        """The result of a step, which is computed unless it is already in memory or stored."""
        return self.runner.get(step)

    def has(self, step: Step[Any]) -> bool:
        """Whether `get` can give this step's result without computing any stored step."""
        return not self.runner.pending([step])

    def effective_sequences(self) -> float:
        """Meff, the effective number of sequences.

        It is the sum of the weights 1/n, where n sequences are at least `settings.identity`
        identical to the one weighed.
        """
        return float(self.get(self.steps.identity_weights).sum())

    def rate(self) -> RateFit:
        """The fit of the mutation rate μ to the tree (Eq. 10).

        `mu` is per unit of branch length, and `problem` says if the data cannot fix it. This is the
        fitted value even if the settings give a μ of their own.
        """
        return self.get(self.steps.rate)

    def frequencies(self, correction: str = "tree") -> Frequencies:
        """The correction's estimate of the family's letter frequencies.

        `sites` is (L, q). `pairs` is (P, q, q), for the P = L(L−1)/2 pairs of columns i < j.
        """
        return self.get(self.recipe(correction).frequencies)

    def model(self, correction: str = "tree") -> PottsModel:
        """The Potts model that the inference method of the settings fits under this correction."""
        return self.get(self.recipe(correction).model)

    def scores(self, correction: str = "tree") -> Floats:
        """The (L, L) scores of all pairs of columns, higher for more strongly coupled pairs.

        For "prediction" they are probabilities of contact, and 0 between chains. Raises InputError
        if the score needs couplings and the inference method fits none.
        """
        return self.get(self.answer(correction).scores)

    @cached_property
    def reference(self) -> Reference | None:
        """The known contacts, or None if there are none.

        They come from the structures, else a simulation's true model, else the alignment's base
        pairs. The settings say which residues of a structure are in contact.
        """
        return find_reference(self.family, self.steps.definition)

    @cached_property
    def predicted_pairs(self) -> Mask:
        """The (L, L) mask of the `counted` pairs within a chain, which the prediction covers."""
        return self.counted & ~self.family.numbering.between_chains()

    @cached_property
    def casp_reference(self) -> Reference | None:
        """The structures' contacts as the prediction defines them, or None with no structure.

        That is CASP's definition, Cβ atoms within 8 Å, whichever atoms and cut-off the settings
        name. Only the `predicted_pairs` are judged.
        """
        if not self.family.structure:
            return None
        definition = replace(self.steps.definition, atoms=CASP_ATOMS, cutoff=CASP_CUTOFF)
        counted = self.predicted_pairs
        found = find_reference(self.family, definition)
        return found and replace(found, counted=counted, judged=found.judged & counted)

    def expected_precision(self) -> float | None:
        """The share of contacts to expect among the prediction's best L long-range pairs.

        It is their mean probability, so it needs no structure. Long-range pairs lie 24 or more
        apart, and a chain too short to have any gives None.
        """
        return expected_precision(self.scores(PREDICTION), self.family.numbering)

    @cached_property
    def counted(self) -> Mask:
        """The (L, L) mask of the pairs that count, which are those that rankings and maps show.

        The settings `separation` and `between_chains` decide which they are.
        """
        return self.steps.definition.counted(self.family.numbering)

    @property
    def top_count(self) -> int:
        """How many of the best pairs to show by default.

        This is L, unless the `reference` is a simulation's true links or a list of base pairs. Then
        it is the number of those.
        """
        known = self.reference
        if known and known.distance is None and (links := (known.contact & known.judged).sum()):
            return int(links) // 2
        return self.steps.size.length

    def check(self, correction: str = "tree", count: int | None = None) -> Precision:
        """The number of known contacts among the best `count` pairs, by default L.

        The result has the `hits` among the `judged` pairs. A pair that the `reference` cannot
        judge, such as one with a residue missing from the structure, is `skipped`, and the next
        takes its place. The settings define a contact, even for "prediction". Raises InputError if
        no contacts are known.
        """
        if self.reference is None:
            raise InputError("Precision needs known contacts. Load a structure with the alignment.")
        return precision(self.scores(correction), self.reference, count or self.steps.size.length)

    def precision(self, correction: str = "tree", count: int | None = None) -> float:
        """The share of known contacts among the best `count` pairs, by default L.

        It is NaN if no pair can be judged. `check` gives the counts behind it. Raises InputError if
        no contacts are known.
        """
        return self.check(correction, count).share

    def reference_of(self, correction: str) -> Reference:
        """The structures' contacts against which a ranking's unexplained pairs are found.

        They are the `casp_reference` for "prediction", and otherwise the `reference`. Raises
        InputError if there is no structure.
        """
        reference = self.casp_reference if correction == PREDICTION else self.reference
        if not (reference and self.family.structure):
            raise InputError("This needs a structure. Load one with the alignment.")
        return reference

    def best_pairs(self, correction: str, count: int | None = None) -> tuple[Ints, Ints]:
        """The columns i < j of the pairs that a ranking's contact map shows, best first.

        `count` is `top_count` by default. For a correction, pairs that the `reference` cannot judge
        are included but do not count towards it.
        """
        scores, count = self.scores(correction), count or self.top_count
        if correction == PREDICTION:
            return top_pairs(scores, self.predicted_pairs, None, count)
        return top_pairs(scores, self.counted, self.reference, count)

    def unexplained_pairs(self, correction: str, count: int | None = None) -> Unexplained:
        """Those of the `best_pairs` that touch in no structure, as arrays grouped into patches."""
        pairs = self.best_pairs(correction, count)
        return find_unexplained(self.reference_of(correction), self.family.numbering, *pairs)

    def unexplained_table(self, names: Sequence[str], count: int | None = None) -> tables.Table:
        """The columns of `unexplained.csv` for the named rankings, one after another."""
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
        """A data frame of the pairs among the best `count`, by default L, that touch in no
        structure.

        Pairs that lie together on the contact map share a `patch` number. A patch may be a contact
        of another conformation, or of an interface that the files lack. Raises InputError if there
        is no structure.
        """
        return _frame(self.unexplained_table([correction], count))

    def contact_table(
        self, correction: str, *, listed: Mask | None = None, evidence: bool = False
    ) -> tables.Table:
        """The columns of a table of pairs, best first; `contacts` gives it as a data frame.

        `listed` is an (L, L) mask of the pairs to include, by default the `counted` ones. The
        prediction's table also has the score of `tree` and, with `evidence`, its noise floor.
        """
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
        """A data frame of pairs of columns, likeliest contact first.

        It has the pairs that are at least `settings.separation` apart. A correction ranks them by
        `score`, and "prediction" by `probability`. With no correction named this is the table of
        `contacts.csv`: for a protein the prediction's, and otherwise that of `tree`. `i` and `j`
        are the query's residue numbers, and a structure adds `distance` in Å and `contact`.

        `evidence` adds `above_floor`, which says whether a pair scores more than phylogeny and
        conservation alone explain, and for the best 2L pairs `joint_changes` and `one_clade`. That
        is slower, because simulated families have to be analysed too.
        """
        name = correction or self.answers().for_contacts
        return _frame(self.contact_table(name, evidence=evidence))

    def energies(self, correction: str) -> MutantEnergies:
        """The energy changes of the query's mutants under this correction's model (Eq. 22)."""
        return self.get(self.recipe(correction).energies)

    def singles(self, measure: str) -> Floats:
        """The (L, q) effect of each substitution in the query. Higher is more harmful.

        `measure` is "damage", "ddg", or a correction's name for its energy changes.
        """
        if measure in (DAMAGE, DDG):
            return getattr(self.get(self.prediction.effects), measure)
        return self.energies(measure).singles

    def scored(self, batch: MutantBatch) -> ScoredMutants:
        """The scores of any batch of mutants, each computed when it is first asked for."""
        return ScoredMutants(batch, self.get, self.recipe, lambda: self.prediction)

    @cached_property
    def scored_table(self) -> ScoredMutants:
        """The scores of the mutants in the user's table; an empty batch if none was loaded."""
        return self.scored(
            self.family.mutants.mutants if self.family.mutants else MutantBatch.of([])
        )

    def mutation_table(self, correction: str) -> tables.Table:
        """The columns of a table of all single mutants; `mutations` gives it as a data frame.

        In the prediction's table, `delta_energy` is that of `tree`.
        """
        scored = self.scored(MutantBatch.of_singles(*np.nonzero(tables.substitutions(self.family))))
        values = {"delta_energy": scored.values("tree" if correction == PREDICTION else correction)}
        return tables.mutation_table(
            self.family, values | (scored.predicted if correction == PREDICTION else {})
        )

    def mutations(self, correction: str | None = None) -> pandas.DataFrame:
        """A data frame of every single mutant of the query. Higher values are more harmful.

        `delta_energy` is the energy change under the correction's model. "prediction" gives that of
        `tree`, and adds `damage`, `ddg` and `class`, which `predict_mutant` explains. With no
        correction named this is the table of `mutations.csv`: for a protein the prediction's, and
        otherwise that of `tree`.
        """
        return _frame(self.mutation_table(correction or self.answers().for_mutants))

    def score_mutant(self, text: str, correction: str = "tree") -> float:
        """The energy change of a mutant such as `K50R` or `K50R:A51G`. Positive is harmful.

        Residue numbers are the query's or, if the mutant fits only there, those of the loaded
        mutant table. Raises InputError if it fits neither, or lies outside the kept columns.
        """
        return float(self._typed(text).values(correction)[0])

    def predict_mutant(self, text: str) -> dict[str, Any]:
        """The predicted `damage`, `ddg` and `class` of a protein's mutant, such as `K50R:A51G`.

        `damage` is the probability that it loses more than half of the protein's function. `ddg` is
        in kcal/mol, and positive if it is less stable. `class` is "likely tolerated", "uncertain",
        "likely damaging" or "poorly covered". `text` is read as in `score_mutant`.
        """
        return {
            name: np.array(values)[0].item() for name, values in self._typed(text).predicted.items()
        }

    def _typed(self, text: str) -> ScoredMutants:
        return self.scored(MutantBatch.of([next(iter(readings_of(text, self.family).values()))]))

    def conservation_table(self) -> tables.Table:
        """The columns of `positions.csv` that need only the weighted alignment, and no model."""
        weights = self.get(self.steps.identity_weights)
        data = WeightedSequences(self.steps.alphabet, self.family.alignment.codes, weights)
        return positions.position_table(self.family, count_profile(data))

    def position_table(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> tables.Table:
        """The columns of `positions.csv` for a run with these corrections.

        It uses only results that such a run computes anyway, so its columns depend on them.
        """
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
        """A data frame with a row for each kept column, as in `positions.csv`.

        It gives the column's conservation, coverage and rate of change, the mean effect of its
        mutants, and the column with which it pairs most strongly.
        """
        return _frame(self.position_table())

    def partners(self) -> pandas.DataFrame:
        """A data frame of the rows that were paired between two alignments, as in `partners.csv`.

        `confidence` runs from 0 to 1. Raises InputError if no `partner` was loaded.
        """
        if not self.family.pairing:
            raise InputError("No rows were paired. Load a second alignment as the partner.")
        return _frame(tables.partner_table(self.family.pairing))

    def verdict_steps(self, corrections: Sequence[str]) -> list[Step[Any]]:
        """The steps whose results `verdict` needs."""
        answers = self.answers(corrections)
        steps: list[Step[Any]] = [
            self.steps.identity_weights,
            self.steps.sites,
            *self.steps.tree_steps,
        ]
        steps += [self.recipe(name).scores for name in answers.compared]
        return [*steps, self.recipe(answers.recommended).noise_floor] if answers.compared else steps

    def verdict(self, corrections: Sequence[str] = DEFAULT_CORRECTIONS) -> Verdict:
        """The family's depth, its phylogenetic bias, and how many of its best pairs to trust.

        The result's `sentences()` gives this in words. It judges the recommended one of the
        `corrections`, and compares its ranking with that of the next best.
        """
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
        """Sentences that warn if the verdict rests on a replaced or bad tree, or the user's μ."""
        if self.tree_was_replaced():
            yield "The given tree does not fit, so this verdict rests on an inferred one."
        elif self.family.tree and self.get(self.steps.kinship).rejects_given:
            yield "The given tree does not fit, but its check is off, so the verdict is unreliable."
        if self.settings.mu:
            yield f"This rests on your own μ of {self.settings.mu:.3g}, not on a fitted one."

    def tree_was_replaced(self) -> bool:
        """Whether a tree was given, and fitted so badly that an inferred one is used instead."""
        is_checked = bool(self.family.tree) and self.settings.check_tree
        return is_checked and self.get(self.steps.kinship).rejects_given

    def warnings(self, *, with_tree: bool = False) -> list[str]:
        """The `notes` that a user should not miss.

        `with_tree` checks a given tree too, and adds a warning if it was replaced.
        """
        return [*self.family.warnings, *self._tree_warnings(with_tree)]

    def _tree_warnings(self, with_tree: bool) -> list[str]:
        replaced = with_tree and self.tree_was_replaced()
        return [rejection(self.get(self.steps.kinship))] if replaced else []

    def notes(self, *, with_tree: bool = False) -> list[str]:
        """Sentences on everything that was chosen, dropped, renamed or clamped.

        By default they cover only the reading of the files. `with_tree` adds those on the tree and
        μ, which are computed if necessary.
        """
        notes = [*self.family.notes, *self._tree_warnings(with_tree)]
        if with_tree:
            notes += self.get(self.steps.chosen_tree).notes
        if with_tree and not self.settings.mu and self.rate().problem:
            notes.append(self.rate().problem)
        return notes


def _frame(table: tables.Table) -> pandas.DataFrame:
    import pandas

    return pandas.DataFrame(table)
