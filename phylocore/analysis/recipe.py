"""From a correction's training data, through the chosen method, to a prediction."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar

from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost, Size
from phylocore.dca.information import direct_information, mutual_information
from phylocore.dca.methods import METHODS
from phylocore.dca.options import FitOptions
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.prediction import Prediction
from phylocore.domain.training import Frequencies, Profile, WeightedSequences
from phylocore.evaluate.contacts import default_definition
from phylocore.evaluate.noise import NoiseFloor, noise_floor
from phylocore.evaluate.spectrum import Spectrum, correlation_spectrum
from phylocore.simulate.sampling import sample_model, sampling_cost


class Recipe(ABC):
    """The steps of one correction. A subclass says how to make each form of training data,
    and only the form that the method takes is ever computed."""

    name: ClassVar[str]
    summary: ClassVar[str]
    uses_tree: ClassVar[bool] = True

    def __init__(self, steps: FamilySteps) -> None:
        self.steps, self.settings = steps, steps.settings
        self.method = METHODS[self.settings.inference]
        self.fit_options = FitOptions(self.settings.regularisation, self.settings.seed)
        table = steps.size.pair_table_bytes
        self._reading_model = Cost(2e-9 * table, 1.2 * table)

    @property
    @abstractmethod
    def profile(self) -> Step[Profile]: ...

    @property
    @abstractmethod
    def frequencies(self) -> Step[Frequencies]: ...

    @property
    @abstractmethod
    def sequences(self) -> Step[WeightedSequences]: ...

    @cached_property
    def model(self) -> Step[PottsModel]:
        forms = {Profile: "profile", Frequencies: "frequencies", WeightedSequences: "sequences"}
        step = Step(self.method.fit, getattr(self, forms[self.method.takes]), self.fit_options)
        return self.titled(step, self.method.title, self.method.cost(self.steps.size))

    @cached_property
    def scores(self) -> Step[Floats]:
        return self.scores_of(self.model)

    @cached_property
    def single_mutants(self) -> Step[Floats]:
        return Step(PottsModel.single_mutant_energies, self.model, self.steps.family.query)

    @cached_property
    def prediction(self) -> Step[Prediction]:
        step = Step(_predict, self.scores, self.steps.family.query, self.single_mutants)
        return self.titled(step, "Scoring mutants", self._reading_model)

    @cached_property
    def spectrum(self) -> Step[Spectrum]:
        letters = min(self.steps.size.length * self.steps.size.letters / 3, 2500)
        cost = Cost(1e-10 * letters**3, self.steps.size.pair_table_bytes + 24 * letters**2)
        return self.titled(Step(correlation_spectrum, self.frequencies), "Spectrum", cost)

    @cached_property
    def noise_floor(self) -> Step[NoiseFloor]:
        family = self.steps.family
        nulls = tuple(self.null_scores(run) for run in range(self.settings.null_runs))
        counted = family.numbering.distant_pairs(default_definition(family).separation)
        return self.titled(Step(noise_floor, self.scores, nulls, counted), "Noise floor", Cost())

    def samples(self, count: int) -> Step[WeightedSequences]:
        """New sequences drawn from the model."""
        size = Size(count, self.steps.size.length, self.steps.size.letters)
        step = Step(sample_model, self.model, count, self.settings.seed)
        return self.titled(step, "Sampling", sampling_cost(size))

    def null_scores(self, run: int) -> Step[Floats]:
        return type(self)(self.steps.null(run)).scores

    def scores_of(self, model: Step[PottsModel]) -> Step[Floats]:
        if self.settings.score == "mi":
            step = Step(mutual_information, self.frequencies)
        elif self.settings.score == "di":
            step = Step(direct_information, model, self.profile.part("sites"))
        else:
            step = Step(frobenius_norms, model)
        if self.settings.apc:
            step = Step(average_product_corrected, step, self.steps.family.numbering.chain)
        return self.titled(step, "Scoring pairs", self._reading_model)

    def titled(self, step: Step[Any], title: str, cost: Cost) -> Step[Any]:
        return step.stored(f"{title} ({self.name})", cost)


def _predict(scores: Floats, query: Any, single_mutants: Floats) -> Prediction:
    return Prediction(scores, query, single_mutants)
