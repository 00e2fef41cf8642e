"""The steps of the prediction, and which answers an analysis has to give."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from phylocore.analysis.corrections import recommended
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.pipeline import Pipeline
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.settings import Settings
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.predict.contact_features import (
    ContactFeatures,
    coupling_evidence,
    gather_features,
    property_cost,
    property_evidence,
)
from phylocore.predict.contact_network import contact_probabilities, network_cost
from phylocore.predict.mutant_effects import MutantEffects, predict_effects
from phylocore.predict.mutant_features import MutantFeatures, mutant_features
from phylocore.predict.relatives import Relatives, ask_relatives

PREDICTION = "prediction"
# The prediction's two measures of a mutant: the probability of harm, and ΔΔG in kcal/mol.
DAMAGE, DDG = "damage", "ddg"


class Prediction:
    """The steps that predict a protein's contacts and harmful mutants with trained models.

    The prediction uses everything that helps, so it is not a correction, and its lead over one says
    nothing about corrections. Its models were trained under the default settings, so it runs under
    those whatever the user has chosen, and ignores weights from a file. Raises InputError if the
    family is no protein.
    """

    def __init__(self, family: Family) -> None:
        if family.alignment.alphabet != PROTEIN:
            raise InputError("The prediction is made for proteins only. Name a correction.")
        self.steps = FamilySteps(replace(family, weights=None), Settings())
        self.tree, self.reweighted = (
            Recipe(Pipeline.of(name, self.steps.settings), self.steps)
            for name in ("tree", "reweighted")
        )

    @cached_property
    def contact_features(self) -> Step[ContactFeatures]:
        """The contact network's inputs, which include the couplings of `tree` and `reweighted`."""
        steps, family, data = self.steps, self.steps.family, self.tree.sequences
        chain, table = family.numbering.chain, steps.size.pair_table_bytes
        evidence = [
            recipe.titled(
                Step(coupling_evidence, recipe.fit, data, chain),
                "Reading the couplings",
                Cost(3e-9 * table, 1.3 * table),
            )
            for recipe in (self.tree, self.reweighted)
        ]
        by_property = Step(property_evidence, data, chain)
        evidence.append(
            by_property.stored("Correlating letter properties", property_cost(steps.size))
        )
        known = (family.query, family.numbering.place, steps.sites_with_rates, steps.history)
        return Step(gather_features, data, *known, tuple(evidence))

    @cached_property
    def scores(self) -> Step[Floats]:
        """The (L, L) probabilities that Cβ atoms lie within 8 Å, and 0 between chains."""
        step = Step(contact_probabilities, self.contact_features, self.steps.family.numbering.chain)
        return step.stored("Predicting contacts", network_cost(self.steps.size))

    @cached_property
    def relatives(self) -> Step[Relatives]:
        """What the query's near and far relatives show about each substitution."""
        step = Step(ask_relatives, self.tree.sequences, self.steps.family.query)
        return step.stored(
            "Comparing the query with its relatives", Cost(5e-8 * self.steps.size.cells)
        )

    @cached_property
    def mutant_features(self) -> Step[MutantFeatures]:
        """The inputs of the mutant models, which include the structure if there is one."""
        steps, family = self.steps, self.steps.family
        return Step(
            mutant_features,
            family.query,
            family.numbering,
            self.relatives,
            steps.sites_with_rates,
            steps.history,
            self.tree.energies.part("singles"),
            self.scores,
            family.structure,
        )

    @cached_property
    def effects(self) -> Step[MutantEffects]:
        """The predicted (L, q) `damage` and `ddg` of every substitution."""
        step = Step(predict_effects, self.mutant_features, self.steps.family.query, self.relatives)
        return step.stored("Predicting mutants", Cost(3e-3 * self.steps.size.length))


@dataclass(frozen=True)
class Answers:
    """The names under which an analysis has results: corrections, and perhaps `PREDICTION`.

    `compared` lists the corrections that rank pairs. That is all of them, or none if the score
    needs couplings and the method fits none.
    """

    corrections: tuple[str, ...]
    compared: tuple[str, ...]
    predicts_contacts: bool
    predicts_mutants: bool

    @classmethod
    def of(cls, corrections: Sequence[str], steps: FamilySteps) -> Answers:
        """The answers of a run. It has the prediction only for a protein, and only with `tree`."""
        pipelines = [Pipeline.of(name, steps.settings) for name in corrections]
        compared = tuple(pipeline.correction for pipeline in pipelines if pipeline.ranks_pairs)
        predicts = steps.alphabet == PROTEIN and "tree" in corrections
        # The network says nothing of pairs between chains, so it cannot rank those alone.
        has_contacts = (
            predicts and steps.settings.neighbours and not steps.definition.between_chains
        )
        return cls(tuple(corrections), compared, has_contacts, predicts)

    @property
    def recommended(self) -> str:
        """The one of the corrections that the project's benchmarks rank best."""
        return recommended(self.corrections)

    @property
    def with_scores(self) -> tuple[str, ...]:
        """The names of all rankings of pairs, the prediction's last."""
        return self.compared + (PREDICTION,) * self.predicts_contacts

    @property
    def measures(self) -> tuple[str, ...]:
        """The ways in which mutants are scored: by each correction, and perhaps damage and ΔΔG."""
        return self.corrections + (DAMAGE, DDG) * self.predicts_mutants

    @property
    def best_measure(self) -> str:
        """The measure of mutants to show first: damage if it is predicted."""
        return DAMAGE if self.predicts_mutants else self.recommended

    @property
    def for_contacts(self) -> str:
        """The name of the ranking that `contacts.csv` holds, if pairs are ranked at all."""
        return PREDICTION if self.predicts_contacts else self.recommended

    @property
    def for_mutants(self) -> str:
        """The name of the correction, or the prediction, whose table `mutations.csv` holds."""
        return PREDICTION if self.predicts_mutants else self.recommended
