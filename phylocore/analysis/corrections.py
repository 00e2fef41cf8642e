"""The table of corrections. An entry here appears in the app, commands and report."""

from abc import abstractmethod
from functools import cached_property

import numpy as np

from phylocore.analysis.recipe import Recipe
from phylocore.analysis.step import Step, given
from phylocore.compute.cost import Cost, Size
from phylocore.corrections.annealing import Annealed, anneal, annealing_cost
from phylocore.corrections.frequencies import pair_corrected, site_corrected, site_profile
from phylocore.dca.counts import count_frequencies, count_profile, counting_cost
from phylocore.dca.methods import METHODS, Method
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile, WeightedSequences
from phylocore.phylo.covariance import tree_weights
from phylocore.phylo.pairs import PairFit, fit_pairs, pairs_cost
from phylocore.phylo.sites import SiteFit


class WeighingRecipe(Recipe):
    """Keeps the real sequences, and counts frequencies in them."""

    @property
    @abstractmethod
    def weights(self) -> Step[Floats]: ...

    @cached_property
    def sequences(self) -> Step[WeightedSequences]:
        return Step(WeightedSequences, self.steps.alphabet, self.steps.codes, self.weights)

    @cached_property
    def profile(self) -> Step[Profile]:
        return Step(count_profile, self.sequences)

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        step = Step(count_frequencies, self.sequences)
        return self.titled(step, "Counting pairs", counting_cost(self.steps.size))


class AnnealingRecipe(Recipe):
    """Corrects the frequencies, and anneals sequences to match them."""

    @cached_property
    def sites(self) -> Step[SiteFit]:
        return self.steps.sites

    @cached_property
    def profile(self) -> Step[Profile]:
        return Step(site_profile, self.sites, self.steps.alphabet)

    @cached_property
    def annealed(self) -> Step[Annealed]:
        step = Step(anneal, self.frequencies, seed=self.settings.seed)
        return self.titled(step, "Annealing", annealing_cost(self.steps.size))

    @cached_property
    def sequences(self) -> Step[WeightedSequences]:
        return self.annealed.part("sequences")


class Naive(WeighingRecipe):
    name = "naive"
    summary = "Counts every sequence once, as if they were unrelated."
    uses_tree = False

    @cached_property
    def weights(self) -> Step[Floats]:
        return given(np.ones(self.steps.size.depth))


class Reweighted(WeighingRecipe):
    name = "reweighted"
    summary = "The usual remedy: sequences at least 80% identical share one vote."
    uses_tree = False

    @cached_property
    def weights(self) -> Step[Floats]:
        return self.steps.identity_weights


class Site(AnnealingRecipe):
    name = "site"
    summary = "The paper's correction of each column's frequencies. It harms couplings."

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        return Step(site_corrected, self.profile, Naive(self.steps).frequencies)


class Pair(AnnealingRecipe):
    name = "pair"
    summary = "The paper's correction of each pair's frequencies."

    @cached_property
    def pairs(self) -> Step[PairFit]:
        steps, size = self.steps, self.steps.size
        pseudocount = 20.0 if size.letters > 10 else 1.0
        step = Step(
            fit_pairs,
            steps.codes,
            steps.clock,
            self.sites,
            pseudocount=pseudocount,
            steps=self.settings.pair_steps,
        )
        return self.titled(step, "Correcting pairs", pairs_cost(size, self.settings.pair_steps))

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        return Step(pair_corrected, self.profile, self.pairs)


class OnTree(WeighingRecipe):
    name = "tree"
    summary = "This project's method: fits the real sequences, with their relatedness as noise."

    @cached_property
    def weights(self) -> Step[Floats]:
        step = Step(tree_weights, self.steps.clock, 8.0)
        return self.titled(step, "Weighing sequences", Cost(memory=2000 * self.steps.size.depth))

    @cached_property
    def model(self) -> Step[PottsModel]:
        return self._fit_on_tree(self.method) if self.method.fit_on_tree else super().model

    def _fit_on_tree(self, method: Method) -> Step[PottsModel]:
        assert method.fit_on_tree
        step = Step(method.fit_on_tree, self.sequences, self.steps.clock, self.fit_options)
        return self.titled(step, method.title, method.cost(self.steps.size))


CORRECTIONS: dict[str, type[Recipe]] = {
    recipe.name: recipe for recipe in (Naive, Reweighted, Site, Pair, OnTree)
}
# Best first, by the accuracy benchmark on real proteins.
RANKING = ("tree", "reweighted", "naive", "pair", "site")
