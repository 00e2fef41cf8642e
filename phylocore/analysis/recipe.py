"""From a correction's training data, through the chosen method, to a prediction."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar

from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.dca.counts import count_frequencies, counting_cost
from phylocore.dca.information import direct_information, mutual_information
from phylocore.dca.methods import METHODS, Method
from phylocore.dca.methods.on_tree import gaussian_on_tree_cost
from phylocore.dca.options import FitOptions
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.prediction import Prediction
from phylocore.domain.training import Frequencies, Profile, WeightedSequences
from phylocore.evaluate.components import Projection, project
from phylocore.evaluate.interaction import Interaction, interaction
from phylocore.evaluate.noise import NoiseFloor, noise_floor
from phylocore.evaluate.scatter import FrequencySample, sample_frequencies
from phylocore.evaluate.spectrum import Spectrum, correlation_spectrum
from phylocore.predict.consensus import blend, calibrate
from phylocore.predict.gaussian_ranking import rank_by_similarity
from phylocore.simulate.sampling import sample_model, sampling_cost


class Recipe(ABC):
    """The steps of one correction. A subclass says how to make each form of training data,
    and only the form that the method takes is ever computed."""

    name: ClassVar[str]
    summary: ClassVar[str]
    uses_tree: ClassVar[bool] = True
    # Whether plmDCA's ranking is blended with Gaussian DCA's, and with neighbouring pairs.
    consensus: ClassVar[bool] = False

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
        return self.fit(self.method)

    @cached_property
    def scores(self) -> Step[Floats]:
        return self._scores_of(self)

    @cached_property
    def single_mutants(self) -> Step[Floats]:
        return Step(PottsModel.single_mutant_energies, self.model, self.steps.family.query)

    @cached_property
    def prediction(self) -> Step[Prediction]:
        step = Step(Prediction, self.scores, self.steps.family.query, self.single_mutants)
        return self.titled(step, "Scoring mutants", self._reading_model)

    @cached_property
    def frequency_sample(self) -> Step[FrequencySample]:
        step = Step(sample_frequencies, self.frequencies, self.steps.plotted_cells)
        return self.titled(step, "Picking frequencies to plot", self._reading_model)

    @cached_property
    def spectrum(self) -> Step[Spectrum]:
        letters = min(self.steps.size.length * self.steps.size.letters / 3, 2500)
        cost = Cost(1e-10 * letters**3, self.steps.size.pair_table_bytes + 24 * letters**2)
        return self.titled(Step(correlation_spectrum, self.frequencies), "Spectrum", cost)

    @cached_property
    def noise_floor(self) -> Step[NoiseFloor]:
        nulls = self._twin_scores(self.steps.uncoupled_twin)
        counted = self.steps.definition.counted(self.steps.family.numbering)
        return self.titled(Step(noise_floor, self.scores, nulls, counted), "Noise floor", Cost())

    def samples(self, count: int) -> Step[WeightedSequences]:
        """New sequences drawn from the model."""
        size = replace(self.steps.size, depth=count)
        step = Step(sample_model, self.model, count, self.settings.seed)
        return self.titled(step, "Sampling", sampling_cost(size))

    def sample_statistics(self, count: int) -> tuple[Step[FrequencySample], Step[Projection]]:
        """Of `samples(count)`, to set beside those of the data."""
        samples, size = self.samples(count), replace(self.steps.size, depth=count)
        counted = Step(
            sample_frequencies, Step(count_frequencies, samples), self.steps.plotted_cells
        )
        projection = Step(project, self.sequences, samples, self.model)
        return (
            self.titled(counted, "Counting the samples", counting_cost(size)),
            self.titled(
                projection, "Principal components", Cost(1, 4e4 * size.length * size.letters)
            ),
        )

    @cached_property
    def interaction(self) -> Step[Interaction]:
        """For two joined chains."""
        shuffled = self._twin_scores(self.steps.shuffled_twin)
        step = Step(interaction, self.scores, shuffled, self.steps.family.numbering)
        return self.titled(step, "Interaction score", Cost())

    @cached_property
    def rankings(self) -> tuple[Step[Floats], ...]:
        """What `scores` is made of."""
        own = self._pair_scores(self.model)
        usual = (self.settings.inference, self.settings.score) == ("plm", "frobenius")
        if not (self.consensus and usual and self.steps.alphabet == PROTEIN):
            return (own,)
        chain = self.steps.family.numbering.chain
        step = Step(rank_by_similarity, self.sequences, self.steps.clock, chain)
        return own, self.titled(step, "Gaussian DCA", gaussian_on_tree_cost(self.steps.size))

    def fit(self, method: Method, **options: Any) -> Step[PottsModel]:
        forms = {Profile: "profile", Frequencies: "frequencies", WeightedSequences: "sequences"}
        step = Step(method.fit, getattr(self, forms[method.takes]), self.fit_options, **options)
        return self.titled(step, method.title, method.cost(self.steps.size))

    def _scores_of(self, recipe: "Recipe") -> Step[Floats]:
        """Of this recipe or of a twin, on this one's scale."""
        if not self.consensus:
            return recipe.rankings[0]
        numbering = self.steps.family.numbering
        neighbours = self.settings.neighbours and self.steps.alphabet == PROTEIN
        weights = Step(calibrate, self.rankings, numbering, neighbours)
        return self.titled(Step(blend, recipe.rankings, weights, numbering), "Consensus", Cost())

    def _twin_scores(self, twin: Callable[[int], FamilySteps]) -> tuple[Step[Floats], ...]:
        runs = range(self.settings.null_runs)
        return tuple(self._scores_of(type(self)(twin(run))) for run in runs)

    def _pair_scores(self, model: Step[PottsModel]) -> Step[Floats]:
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
