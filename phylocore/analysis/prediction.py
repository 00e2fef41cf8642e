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
from phylocore.domain.energies import MutantEnergies
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.potts import PottsModel
from phylocore.predict.contact_features import (
    ContactFeatures,
    coupling_evidence,
    gather_features,
    property_cost,
    property_evidence,
)
from phylocore.predict.contact_network import contact_probabilities, network_cost
from phylocore.predict.mutant_effects import predict_mutants

PREDICTION = "prediction"


class Prediction:
    """A protein's likely contacts and harmful mutants, from everything that helps to find them.

    It is no correction, and its lead over one is not that correction's merit. It was trained
    under the default settings, so it runs under those whatever the user has chosen.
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

    @property
    def model(self) -> Step[PottsModel]:
        """Its couplings join the substitutions of a multiple mutant."""
        return self.tree.model

    @cached_property
    def scores(self) -> Step[Floats]:
        """(L, L) probabilities of contact, and 0 between chains."""
        step = Step(contact_probabilities, self.contact_features, self.steps.family.numbering.chain)
        return step.stored("Predicting contacts", network_cost(self.steps.size))

    @cached_property
    def energies(self) -> Step[MutantEnergies]:
        rates = self.steps.sites_with_rates.part("rates")
        sites = self.tree.correction.profile.part("sites")
        step = Step(predict_mutants, self.tree.energies, rates, sites, self.tree.scores)
        return step.stored("Predicting mutants", Cost())


@dataclass(frozen=True)
class Answers:
    """The names under which an analysis has results: corrections, and perhaps `PREDICTION`.

    `compared` are the corrections that rank pairs, which is all of them or, under a method with
    no couplings, none.
    """

    corrections: tuple[str, ...]
    compared: tuple[str, ...]
    predicts_contacts: bool
    predicts_mutants: bool

    @classmethod
    def of(cls, corrections: Sequence[str], steps: FamilySteps) -> Answers:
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
        return recommended(self.corrections)

    @property
    def with_scores(self) -> tuple[str, ...]:
        return self.compared + (PREDICTION,) * self.predicts_contacts

    @property
    def with_energies(self) -> tuple[str, ...]:
        return self.corrections + (PREDICTION,) * self.predicts_mutants

    @property
    def for_contacts(self) -> str:
        """Whose ranking `contacts.csv` holds, if there is any."""
        return PREDICTION if self.predicts_contacts else self.recommended

    @property
    def for_mutants(self) -> str:
        """Whose table `mutations.csv` holds."""
        return PREDICTION if self.predicts_mutants else self.recommended
