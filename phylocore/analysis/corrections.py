"""The table of corrections. An entry here appears in the app, commands and report."""

import operator
from abc import abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.step import Step, given
from phylocore.compute.cost import Cost
from phylocore.corrections.annealing import Annealed, anneal, annealing_cost
from phylocore.corrections.frequencies import pair_corrected, site_corrected, site_profile
from phylocore.dca.counts import count_frequencies, count_profile, counting_cost
from phylocore.dca.methods import Method
from phylocore.dca.methods.gaussian import eigenvector_cost, gaussian_cost
from phylocore.dca.methods.on_tree import WEIGHT_DECAY
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile, WeightedSequences
from phylocore.domain.tree import Tree
from phylocore.phylo.clock import subsample
from phylocore.phylo.covariance import tree_weights
from phylocore.phylo.pairs import PairFit, fit_pairs, pairs_cost
from phylocore.phylo.search import search_cost, search_pairs
from phylocore.phylo.sites import SiteFit
from phylocore.predict.mutant_effects import refine_protein_mutants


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

    def fit(self, method: Method, **options: Any) -> Step[PottsModel]:
        step = super().fit(method, **options)
        if method.cost is gaussian_cost:  # it inverts the covariance
            step.cost += eigenvector_cost(self.steps.size)
        return step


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


class PaperPair(AnnealingRecipe):
    name = "pair-paper"
    summary = "The paper's correction of each pair's frequencies, exactly as published."
    em_steps = 50

    @cached_property
    def clock(self) -> Step[Tree]:
        return self.steps.clock

    @cached_property
    def sites(self) -> Step[SiteFit]:
        return self.steps.sites_on(self.clock)

    @property
    def pseudocount(self) -> float:
        return 20.0 if self.steps.size.letters > 10 else 1.0

    @cached_property
    def pairs(self) -> Step[PairFit]:
        settings, size = self.settings, self.steps.size
        codes, clock, em_steps = self.steps.codes, self.clock, settings.pair_steps or self.em_steps
        if settings.pair_rows and settings.pair_rows < size.depth:
            size = replace(size, depth=settings.pair_rows)
            part = Step(subsample, codes, clock, size.depth, settings.seed)
            codes, clock = Step(operator.getitem, part, 0), Step(operator.getitem, part, 1)
        if settings.solver == "search":
            step = Step(
                search_pairs,
                codes,
                clock,
                self.sites,
                pseudocount=self.pseudocount,
                seed=settings.seed,
            )
            return self.titled(step, "Searching for pair frequencies", search_cost(size, 2))
        step = Step(
            fit_pairs, codes, clock, self.sites, pseudocount=self.pseudocount, steps=em_steps
        )
        return self.titled(step, "Correcting pairs", pairs_cost(size, em_steps))

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        return Step(pair_corrected, self.profile, self.pairs)


class Pair(PaperPair):
    """On real proteins the paper's correction removes too much, and does better if it takes
    relatives for less alike than the fitted μ says. Two EM steps then rank as well as many."""

    name = "pair"
    summary = "The paper's correction of each pair's frequencies, made milder on proteins."
    PROTEIN_SPEED_UP = 4.0

    def __init__(self, steps: FamilySteps) -> None:
        super().__init__(steps)
        self.is_milder = steps.alphabet == PROTEIN and not steps.settings.mu
        if self.is_milder:
            self.em_steps = 2

    @cached_property
    def clock(self) -> Step[Tree]:
        if not self.is_milder:
            return self.steps.clock
        return self.steps.clock_at(Step(operator.mul, self.steps.mu, self.PROTEIN_SPEED_UP))


class OnTree(WeighingRecipe):
    name = "tree"
    summary = "This project's method: fits the real sequences, with their relatedness as noise."
    consensus = True

    @cached_property
    def weights(self) -> Step[Floats]:
        step = Step(tree_weights, self.steps.clock, WEIGHT_DECAY)
        return self.titled(step, "Weighing sequences", Cost(memory=2000 * self.steps.size.depth))

    @cached_property
    def single_mutants(self) -> Step[Floats]:
        energies = super().single_mutants
        if self.steps.alphabet != PROTEIN or self.settings.inference != "plm":
            return energies
        rates, sites = self.steps.sites_with_rates.part("rates"), self.profile.part("sites")
        query = self.steps.family.query
        return Step(refine_protein_mutants, energies, query, rates, sites, self.rankings[0])

    def fit(self, method: Method, **options: Any) -> Step[PottsModel]:
        if not method.on_tree:
            return super().fit(method, **options)
        step = Step(
            method.on_tree.fit, self.sequences, self.steps.clock, self.fit_options, **options
        )
        return self.titled(step, method.title, method.on_tree.cost(self.steps.size))


CORRECTIONS: dict[str, type[Recipe]] = {
    recipe.name: recipe for recipe in (Naive, Reweighted, Site, Pair, PaperPair, OnTree)
}
# Best first, by the accuracy benchmark on real proteins.
RANKING = ("tree", "reweighted", "naive", "pair", "pair-paper", "site")
