"""The paper's corrections, which replace the frequencies and anneal sequences to match them."""

import operator
from dataclasses import replace
from functools import cached_property

from phylocore.analysis.corrections.base import Correction
from phylocore.analysis.corrections.weighing import Naive
from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.step import Step
from phylocore.corrections.annealing import Annealed, anneal, annealing_cost
from phylocore.corrections.frequencies import pair_corrected, site_corrected, site_profile
from phylocore.dca.methods import Method
from phylocore.domain import citations
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Codes
from phylocore.domain.training import Frequencies, Profile, WeightedSequences
from phylocore.domain.tree import Tree
from phylocore.formats.notes import counted
from phylocore.phylo.clock import subsample
from phylocore.phylo.pairs import PairFit, fit_pairs, pairs_cost
from phylocore.phylo.search import search_cost, search_pairs
from phylocore.phylo.sites import SiteFit


class Annealing(Correction):
    """A subclass gives `frequencies`."""

    source = citations.PAPER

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

    def _annealing_sentence(self, method: Method) -> str:
        sentence = " The model was fitted to an alignment annealed to those frequencies."
        return sentence if method.takes is WeightedSequences else ""


class Site(Annealing):
    title = "site"
    summary = "The paper's correction of each column's frequencies. It harms couplings."
    rank = 6

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        return Step(site_corrected, self.profile, Naive(self.steps).frequencies)

    def description(self, method: Method) -> str:
        solver = "stochastic search" if self.settings.solver == "search" else "EM"
        return (
            f"Each column's frequencies were fitted by maximum likelihood on the tree ({solver}), "
            "and the observed correlations were kept." + self._annealing_sentence(method)
        )


class PaperPair(Annealing):
    """`speed_up` is the multiple of μ at which it works."""

    title = "pair-paper"
    summary = "The paper's correction of each pair's frequencies, exactly as published."
    rank = 5
    speed_up, usual_em_steps = 1.0, 50

    @property
    def em_steps(self) -> int:
        return self.settings.pair_steps or self.usual_em_steps

    @property
    def pseudocount(self) -> float:
        return 20.0 if self.steps.size.letters > 10 else 1.0

    @cached_property
    def clock(self) -> Step[Tree]:
        if self.speed_up == 1:
            return self.steps.clock
        return self.steps.clock_at(Step(operator.mul, self.steps.mu, self.speed_up))

    @cached_property
    def sites(self) -> Step[SiteFit]:
        return self.steps.sites_on(self.clock)

    @cached_property
    def pairs(self) -> Step[PairFit]:
        size = replace(self.steps.size, depth=self._rows)
        step = self.pairs_of(self.steps.codes, self.sites)
        if self.settings.solver == "search":
            return self.titled(step, "Searching for pair frequencies", search_cost(size, 2))
        return self.titled(step, "Correcting pairs", pairs_cost(size, self.em_steps))

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        return Step(pair_corrected, self.profile, self.pairs)

    def pairs_of(self, codes: Step[Codes], sites: Step[SiteFit]) -> Step[PairFit]:
        """The correction of these columns, which may be any of the family's."""
        clock, seed = self.clock, self.settings.seed
        if self._rows < self.steps.size.depth:
            part = Step(subsample, codes, clock, self._rows, seed)
            codes, clock = Step(operator.getitem, part, 0), Step(operator.getitem, part, 1)
        if self.settings.solver == "search":
            return Step(search_pairs, codes, clock, sites, pseudocount=self.pseudocount, seed=seed)
        return Step(
            fit_pairs, codes, clock, sites, pseudocount=self.pseudocount, steps=self.em_steps
        )

    def description(self, method: Method) -> str:
        search = self.settings.solver == "search"
        details = [
            "stochastic search" if search else f"at most {counted(self.em_steps, 'EM step')}"
        ]
        if self.speed_up != 1:
            details.append(f"at {self.speed_up:g} times μ")
        if self._rows < self.steps.size.depth:
            details.append(f"on {self._rows:,} random sequences")
        return (
            "Each pair's frequencies were fitted by maximum likelihood on the tree "
            f"({', '.join(details)})." + self._annealing_sentence(method)
        )

    @property
    def _rows(self) -> int:
        return min(self.settings.pair_rows or self.steps.size.depth, self.steps.size.depth)


class Pair(PaperPair):
    """On real proteins the paper's correction removes too much, and does better if it takes
    relatives for less alike than μ says. Two EM steps then rank as well as many."""

    title = "pair"
    summary = "The paper's correction of each pair's frequencies, made milder on proteins."
    rank = 4

    def __init__(self, steps: FamilySteps) -> None:
        super().__init__(steps)
        if steps.alphabet == PROTEIN:
            self.speed_up, self.usual_em_steps = 4.0, 2
