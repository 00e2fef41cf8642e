"""A pipeline run on one family: the steps from training data to scores and energies."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.pipeline import Pipeline
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.corrections.frequencies import with_marginals
from phylocore.dca.counts import count_frequencies, counting_cost
from phylocore.dca.methods import METHODS
from phylocore.dca.methods.gaussian import fields_for
from phylocore.dca.methods.on_tree import with_prior
from phylocore.dca.options import FitOptions
from phylocore.dca.scores import SCORES, average_product_corrected
from phylocore.domain.arrays import Floats
from phylocore.domain.energies import MutantEnergies, model_energies
from phylocore.domain.errors import InputError
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile, WeightedSequences
from phylocore.evaluate.components import Projection, project
from phylocore.evaluate.interaction import Interaction, interaction
from phylocore.evaluate.modes import Modes, leading_modes
from phylocore.evaluate.noise import NoiseFloor, noise_floor
from phylocore.evaluate.scatter import FrequencySample, sample_frequencies
from phylocore.evaluate.spectrum import Spectrum, correlation_spectrum
from phylocore.simulate.sampling import sample_model, sampling_cost

NO_COUPLINGS = (
    "The profile model has no couplings, so it ranks no pairs. Choose another inference method, "
    "or mutual information as the score."
)


class Recipe:
    """The steps of one pipeline on one family. It only builds them; a `Runner` computes them.

    The correction supplies the training data. Everything after that is built in the same way for
    every correction, which keeps their comparison fair.
    """

    def __init__(self, pipeline: Pipeline, steps: FamilySteps) -> None:
        self.pipeline, self.steps, self.settings = pipeline, steps, steps.settings
        self.correction = CORRECTIONS[pipeline.correction](steps)
        self.method, self.score = METHODS[pipeline.method], SCORES[pipeline.score]
        self.titled = self.correction.titled
        table = steps.size.pair_table_bytes
        self._reading_model = Cost(2e-9 * table, 1.2 * table)

    @property
    def profile(self) -> Step[Profile]:
        """The correction's estimate of the family's (L, q) site frequencies."""
        return self.correction.fair_profile or self.correction.profile

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        """The correction's site and pair frequencies, whose marginals are the `profile`."""
        if not self.correction.fair_profile:
            return self.correction.frequencies
        step = Step(with_marginals, self.profile, self.correction.frequencies)
        return self.titled(
            step,
            "Rescaling pairs",
            Cost(3e-8 * self.steps.size.pair_table_bytes, 3.2 * self.steps.size.pair_table_bytes),
        )

    @property
    def sequences(self) -> Step[WeightedSequences]:
        """The correction's weighted training sequences, which are real or annealed."""
        return self.correction.sequences

    @cached_property
    def fit(self) -> Step[PottsModel]:
        """The model as the inference method returns it, before `model` may reset its fields.

        Its couplings are final, so pair scores need only this step.
        """
        method, size, history = self.method, self.steps.size, self.correction.history
        options = FitOptions(self.settings.regularisation, self.settings.seed)
        if history and method.on_tree:
            step = Step(method.on_tree.fit, self.sequences, history, options)
            return self.titled(step, method.title, method.on_tree.cost(size))
        step, cost = Step(method.fit, self._input(method.takes), options), method.cost(size)
        if method.repair_cost and not self.correction.weights:
            cost += method.repair_cost(size)
        self.titled(step, method.title, cost)
        return Step(with_prior, step, history) if history and method.has_couplings else step

    @cached_property
    def model(self) -> Step[PottsModel]:
        """The final model: the `fit`, with its fields set to give any `fair_profile`."""
        if not self.correction.fair_profile:
            return self.fit
        fields = Step(fields_for, self.profile, self.fit)
        self.titled(fields, "Setting the fields", self._reading_model)
        return Step(replace, self.fit, fields=fields)

    @cached_property
    def scores(self) -> Step[Floats]:
        """The (L, L) pair scores, higher for more strongly coupled pairs.

        Raises InputError if the score needs couplings and the method fits none.
        """
        if not self.pipeline.ranks_pairs:
            raise InputError(NO_COUPLINGS)
        step = Step(self.score.compute, *map(self._input, self.score.takes))
        if self.pipeline.apc:
            step = Step(average_product_corrected, step, self.steps.family.numbering.chain)
        return self.titled(step, "Scoring pairs", self._reading_model)

    @cached_property
    def energies(self) -> Step[MutantEnergies]:
        """The energy change of each single mutant of the query under the `model`."""
        step = Step(model_energies, self.model, self.steps.family.query)
        return self.titled(step, "Scoring mutants", self._reading_model)

    @cached_property
    def noise_floor(self) -> Step[NoiseFloor]:
        """The noise floor: how high scores rise in simulated families that have no couplings."""
        numbering, weights = self.steps.family.numbering, self.steps.identity_weights
        counted = self.steps.definition.counted(numbering)
        step = Step(noise_floor, self.scores, self._null_scores, counted, numbering.chain, weights)
        return self.titled(step, "Noise floor", Cost())

    @cached_property
    def interaction(self) -> Step[Interaction]:
        """The test of whether two joined chains coevolve more than their shared tree explains."""
        numbering, weights = self.steps.family.numbering, self.steps.identity_weights
        step = Step(interaction, self.scores, self._null_scores, numbering, weights)
        return self.titled(step, "Interaction score", Cost())

    @cached_property
    def frequency_sample(self) -> Step[FrequencySample]:
        """The few of the `frequencies` that scatter plots show."""
        step = Step(sample_frequencies, self.frequencies, self.steps.plotted_cells)
        return self.titled(step, "Picking frequencies to plot", self._reading_model)

    @cached_property
    def spectrum(self) -> Step[Spectrum]:
        """The eigenvalues of the correlation matrix of the `frequencies`."""
        return self.titled(
            Step(correlation_spectrum, self.frequencies), "Spectrum", self._eigenvalue_cost
        )

    @cached_property
    def modes(self) -> Step[Modes]:
        """The leading eigenvectors of the correlations in the `frequencies`."""
        step = Step(leading_modes, self.frequencies, self.steps.codes)
        return self.titled(step, "Leading modes", self._eigenvalue_cost)

    @property
    def _eigenvalue_cost(self) -> Cost:
        letters = min(self.steps.size.length * self.steps.size.letters / 3, 2500)
        return Cost(1e-10 * letters**3, self.steps.size.pair_table_bytes + 24 * letters**2)

    def samples(self, count: int) -> Step[WeightedSequences]:
        """`count` new sequences drawn from the model."""
        size = replace(self.steps.size, depth=count)
        step = Step(sample_model, self.model, count, self.settings.seed)
        return self.titled(step, "Sampling", sampling_cost(size))

    def sample_statistics(self, count: int) -> tuple[Step[FrequencySample], Step[Projection]]:
        """The plotted frequencies and the principal components of `samples(count)`.

        Set beside those of the training data, they show how well the model reproduces the family.
        """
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
    def _null_scores(self) -> tuple[Step[Floats], ...]:
        """This pipeline's scores on each of the simulated families that have no couplings."""
        twins = map(self.steps.uncoupled_twin, range(self.settings.null_runs))
        return tuple(Recipe(self.pipeline, twin).scores for twin in twins)

    def _input(self, kind: type) -> Step[Any]:
        """The step that gives a method or a score the type that it takes."""
        if kind is PottsModel:
            return self.fit
        names = {Profile: "profile", Frequencies: "frequencies", WeightedSequences: "sequences"}
        return getattr(self.correction, names[kind])
