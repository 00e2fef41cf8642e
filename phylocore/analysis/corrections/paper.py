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
    """A correction that replaces the frequencies. A subclass defines `frequencies`.

    A method that needs sequences gets an artificial alignment, annealed to match them (Eq. 16).
    """

    source = citations.PAPER

    @cached_property
    def sites(self) -> Step[SiteFit]:
        """Each column's equilibrium frequencies ω, fitted on the tree (Eq. 7)."""
        return self.steps.sites

    @cached_property
    def profile(self) -> Step[Profile]:
        """The fitted `sites` as a profile."""
        return Step(site_profile, self.sites, self.steps.alphabet)

    @cached_property
    def annealed(self) -> Step[Annealed]:
        """An artificial alignment annealed to match the corrected frequencies."""
        step = Step(anneal, self.frequencies, seed=self.settings.seed)
        return self.titled(step, "Annealing", annealing_cost(self.steps.size))

    @cached_property
    def sequences(self) -> Step[WeightedSequences]:
        """The rows of the annealed alignment, with their weights."""
        return self.annealed.part("sequences")

    def _annealing_sentence(self, method: Method) -> str:
        sentence = " The model was fitted to an alignment annealed to those frequencies."
        return sentence if method.takes is WeightedSequences else ""


class Site(Annealing):
    """The correction `site`: each column's frequencies are fitted on the tree."""

    title = "site"
    summary = "The paper's correction of each column's frequencies. It harms couplings."
    rank = 6

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        """The corrected site frequencies, with the observed correlations kept (Eq. 17)."""
        return Step(site_corrected, self.profile, Naive(self.steps).frequencies)

    def description(self, method: Method) -> str:
        """Sentences that name the solver, and the annealing if `method` needs it."""
        solver = "stochastic search" if self.settings.solver == "search" else "EM"
        return (
            f"Each column's frequencies were fitted by maximum likelihood on the tree ({solver}), "
            "and the observed correlations were kept." + self._annealing_sentence(method)
        )


class PaperPair(Annealing):
    """The correction `pair-paper`: each pair's frequencies are fitted on the tree (Eq. 12).

    It works at `speed_up` times μ. A subclass may change that, and `usual_em_steps`.
    """

    title = "pair-paper"
    summary = "The paper's correction of each pair's frequencies, exactly as published."
    rank = 5
    speed_up, usual_em_steps = 1.0, 50

    @property
    def em_steps(self) -> int:
        """The most EM steps that a pair may take."""
        return self.settings.pair_steps or self.usual_em_steps

    @property
    def pseudocount(self) -> float:
        """The number of imagined draws from ω_i·ω_j that are added to each pair's counts."""
        return 20.0 if self.steps.size.letters > 10 else 1.0

    @cached_property
    def clock(self) -> Step[Tree]:
        """The tree with its branches scaled by `speed_up` times μ."""
        if self.speed_up == 1:
            return self.steps.clock
        return self.steps.clock_at(Step(operator.mul, self.steps.mu, self.speed_up))

    @cached_property
    def sites(self) -> Step[SiteFit]:
        """Each column's equilibrium frequencies ω, fitted on this correction's own `clock`."""
        return self.steps.sites_on(self.clock)

    @cached_property
    def pairs(self) -> Step[PairFit]:
        """The fitted (P, q, q) frequencies of all pairs of columns."""
        size = replace(self.steps.size, depth=self._rows)
        step = self.pairs_of(self.steps.codes, self.sites)
        if self.settings.solver == "search":
            return self.titled(step, "Searching for pair frequencies", search_cost(size, 2))
        return self.titled(step, "Correcting pairs", pairs_cost(size, self.em_steps))

    @cached_property
    def frequencies(self) -> Step[Frequencies]:
        """The fitted site and pair frequencies together."""
        return Step(pair_corrected, self.profile, self.pairs)

    def pairs_of(self, codes: Step[Codes], sites: Step[SiteFit]) -> Step[PairFit]:
        """The unstored step that fits all pairs among some of the family's columns.

        `codes` and `sites` must hold the same columns.
        """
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
        """Sentences that name the solver, the multiple of μ, any subsample and any annealing."""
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
    """The correction `pair`: `pair-paper`, but on proteins at four times μ and with two EM steps.

    On real proteins the paper's correction removes too much. It does better if it treats relatives
    as less alike than μ implies, and two EM steps then rank pairs as well as many do.
    """

    title = "pair"
    summary = "The paper's correction of each pair's frequencies, made milder on proteins."
    rank = 4

    def __init__(self, steps: FamilySteps) -> None:
        super().__init__(steps)
        if steps.alphabet == PROTEIN:
            self.speed_up, self.usual_em_steps = 4.0, 2
