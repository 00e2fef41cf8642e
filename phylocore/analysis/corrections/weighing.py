"""Corrections that keep the real sequences, and count frequencies in them."""

from functools import cached_property

import numpy as np

from phylocore.analysis.corrections.base import Correction
from phylocore.analysis.step import Step, given
from phylocore.corrections.weights import scaled_to_match
from phylocore.dca.counts import count_frequencies, count_profile, counting_cost
from phylocore.dca.methods import Method
from phylocore.domain.arrays import Floats
from phylocore.domain.training import Frequencies, Profile, WeightedSequences, are_shares


class Weighing(Correction):
    """A correction that gives the real sequences weights. A subclass defines `weights`."""

    @cached_property
    def sequences(self) -> Step[WeightedSequences]:
        """The family's own rows, with this correction's weights."""
        return Step(WeightedSequences, self.steps.alphabet, self.steps.codes, self.weights)

    @cached_property
    def profile(self) -> Step[Profile]:
        """The weighted frequencies of letters in each column."""
        return Step(count_profile, self.sequences)

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        """The weighted frequencies of letters in each column and each pair of columns."""
        step = Step(count_frequencies, self.sequences)
        return self.titled(step, "Counting pairs", counting_cost(self.steps.size))

    def _identity_sentence(self) -> str:
        return (
            "Each sequence had weight 1/n, where n sequences are at least "
            f"{self.settings.identity * 100:g}% identical to it."
        )


class Naive(Weighing):
    """The baseline `naive`, which makes no correction."""

    title = "naive"
    summary = "Counts every sequence once, as if they were unrelated."
    rank = 3
    uses_tree = False

    @cached_property
    def weights(self) -> Step[Floats]:
        """A weight of 1 for every row."""
        return given(np.ones(self.steps.size.depth))

    def description(self, method: Method) -> str:
        """The sentence that says that no weights were used."""
        return "Every sequence had weight 1."


class Reweighted(Weighing):
    """The correction `reweighted`, which is the field's standard."""

    title = "reweighted"
    summary = "The usual remedy: sequences that are near copies share one vote."
    rank = 2
    uses_tree = False

    @cached_property
    def weights(self) -> Step[Floats]:
        """The (M,) weights from the user's file if there is one, and else the identity weights.

        Given weights that sum to 1 are scaled to sum to Meff.
        """
        if self.steps.family.weights is None:
            return self.steps.identity_weights
        if are_shares(self.steps.family.weights):
            return Step(scaled_to_match, self.steps.family.weights, self.steps.identity_weights)
        return given(self.steps.family.weights)

    def description(self, method: Method) -> str:
        """The sentence that says where the weights came from."""
        if self.steps.family.weights is not None:
            return "Each sequence had the weight given for it in a file."
        return self._identity_sentence()
