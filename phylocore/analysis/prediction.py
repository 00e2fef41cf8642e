"""The steps of the prediction, and which answers an analysis has to give."""

from collections.abc import Sequence
from dataclasses import dataclass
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
from phylocore.predict.mutant_effects import predict_mutants
from phylocore.predict.neighbours import predict_contacts

PREDICTION = "prediction"


class Prediction:
    """A protein's likely contacts and harmful mutants, from everything that helps to find them.

    It is no correction, and its lead over one is not that correction's merit. It was tuned
    under the default settings, so it runs under those whatever the user has chosen.
    """

    def __init__(self, family: Family) -> None:
        if family.alignment.alphabet != PROTEIN:
            raise InputError("The prediction is made for proteins only. Name a correction.")
        self.steps = FamilySteps(family, Settings())
        self.tree = Recipe(Pipeline.of("tree", self.steps.settings), self.steps)

    @property
    def model(self) -> Step[PottsModel]:
        """Its couplings join the substitutions of a multiple mutant."""
        return self.tree.model

    @cached_property
    def scores(self) -> Step[Floats]:
        """(L, L), higher for likelier contacts."""
        haste, numbering = self.steps.history.part("haste"), self.steps.family.numbering
        step = Step(predict_contacts, self.tree.scores, haste, numbering)
        return step.stored("Predicting contacts", Cost())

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
    def of(cls, corrections: Sequence[str], steps: FamilySteps) -> "Answers":
        pipelines = [Pipeline.of(name, steps.settings) for name in corrections]
        compared = tuple(pipeline.correction for pipeline in pipelines if pipeline.ranks_pairs)
        predicts = steps.alphabet == PROTEIN and "tree" in corrections
        return cls(tuple(corrections), compared, predicts and steps.settings.neighbours, predicts)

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
