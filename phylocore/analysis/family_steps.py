"""The steps that belong to a family as a whole, whichever correction uses them."""

from functools import cached_property
from typing import Any

from phylocore.analysis.settings import Settings
from phylocore.analysis.step import Step, given
from phylocore.compute.cost import Cost, Size
from phylocore.corrections.history import history_cost, trace_history
from phylocore.corrections.weights import identity_cost, identity_weights
from phylocore.dca.counts import count_frequencies, counting_cost
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.errors import InputError, LimitError
from phylocore.domain.family import Family
from phylocore.domain.training import Frequencies, History
from phylocore.domain.tree import Tree
from phylocore.evaluate.contacts import ContactDefinition
from phylocore.evaluate.scatter import FrequencySample, choose_cells, sample_frequencies
from phylocore.evaluate.support import Changes, find_changes
from phylocore.formats.notes import counted
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.inference import (
    InferredTree,
    choose_program,
    infer_tree,
    keep_or_replace,
    tree_cost,
)
from phylocore.phylo.kinship import Kinship, kinship_cost, measure_kinship
from phylocore.phylo.rate import RateFit, fit_rate
from phylocore.phylo.search import search_cost, search_sites
from phylocore.phylo.sites import SiteFit, fit_own_rates, fit_sites, sites_cost
from phylocore.simulate.null import uncoupled_copy
from phylocore.simulate.sampling import FAIR_SAMPLE, sample_model, sampling_cost

# A protein's couplings alone take 22 GB at this length.
MAX_COLUMNS = 5000


class FamilySteps:
    """The steps that all corrections of a family share, such as its weights, its tree and μ.

    It only builds steps; a `Runner` computes them. `codes` is the step of the (M, L) alignment, and
    `definition` says what the settings count as a contact. Raises InputError for fewer than two
    rows or columns, and LimitError for more than `MAX_COLUMNS`.
    """

    def __init__(self, family: Family, settings: Settings) -> None:
        self.family, self.settings = family, settings
        self.alphabet = family.alignment.alphabet
        self.size = Size(family.alignment.depth, family.alignment.length, self.alphabet.size)
        if min(self.size.depth, self.size.length) < 2:
            raise InputError(
                f"After its gap filters the alignment has {counted(self.size.depth, 'sequence')} "
                f"of {counted(self.size.length, 'column')}, and DCA needs at least two of each. "
                "Give an alignment of many homologues that cover the same columns. To find "
                "those of one protein, use `phylocore align`, or paste it on the app's Data page."
            )
        if self.size.length > MAX_COLUMNS:
            raise LimitError(
                f"The alignment keeps {self.size.length:,} columns, and the limit is "
                f"{MAX_COLUMNS:,}. Trim it to the domains of interest."
            )
        self.definition = ContactDefinition(
            settings.contact_atoms,
            settings.contact_cutoff,
            settings.separation or (1 if family.truth else 6),  # simulated columns form no chain
            settings.between_chains and family.numbering.is_complex,
        )
        self.codes: Step[Codes] = given(family.alignment.codes)
        self._given_tree = given(family.tree) if family.tree else None
        self._tree_work = Cost(1e-5 * self.size.depth, 1000 * self.size.depth)

    @cached_property
    def identity_weights(self) -> Step[Floats]:
        """The (M,) weights 1/n, where n rows are near copies of a row. They sum to Meff."""
        step = Step(identity_weights, self.codes, self.settings.identity)
        return step.stored("Weighing sequences", identity_cost(self.size))

    @cached_property
    def kinship(self) -> Step[Kinship]:
        """The test of whether the rows are related, and of how well a given tree fits them."""
        step = Step(measure_kinship, self.codes, self.alphabet, self._given_tree)
        return step.stored("Testing for relatedness", kinship_cost(self.size))

    @cached_property
    def chosen_tree(self) -> Step[InferredTree]:
        """The tree to use, with notes on where it came from.

        It is inferred if none is given, or if the given one is checked and fits far worse.
        """
        search, program = self.settings.tree_search, self.settings.tree_program
        if not self._given_tree:
            program = choose_program(program, search, self.alphabet)
            step = Step(infer_tree, self.codes, self.alphabet, program, search)
            return step.stored("Inferring the tree", tree_cost(self.size, program, search))
        if not self.settings.check_tree:
            return Step(InferredTree, self._given_tree, ())
        arguments = (self.codes, self.alphabet, self._given_tree, self.kinship, program, search)
        return Step(keep_or_replace, *arguments).stored("Checking the tree", self._tree_work)

    @cached_property
    def tree(self) -> Step[Tree]:
        """The tree to use, with its branch lengths not yet scaled by μ."""
        return self.chosen_tree.part("tree")

    @property
    def tree_steps(self) -> list[Step[Any]]:
        """The steps needed to have the tree, and to say where it came from."""
        return [self.kinship, self.tree] if self._given_tree else [self.tree]

    @cached_property
    def rate(self) -> Step[RateFit]:
        """The fit of the mutation rate μ to the tree (Eq. 10)."""
        related, has_gap = self.kinship.part("is_related"), self.alphabet.has_gap
        step = Step(fit_rate, self.codes, self.tree, has_gap=has_gap, related=related)
        return step.stored("Fitting μ", self._tree_work)

    @cached_property
    def mu(self) -> Step[float]:
        """The μ that the corrections use: the one in the settings, or else the fitted one."""
        return given(self.settings.mu) if self.settings.mu else self.rate.part("mu")

    @cached_property
    def clock(self) -> Step[Tree]:
        """The tree made binary, with branch lengths in mutations a site (μt)."""
        return self.clock_at(self.mu)

    @cached_property
    def sites(self) -> Step[SiteFit]:
        """Each column's equilibrium frequencies ω, fitted on the `clock` tree (Eq. 7)."""
        return self.sites_on(self.clock)

    def clock_at(self, mu: Step[float]) -> Step[Tree]:
        """The clock tree for any mutation rate `mu`."""
        return Step(clock_tree, self.tree, mu).stored("Scaling the tree", self._tree_work)

    def sites_on(self, clock: Step[Tree]) -> Step[SiteFit]:
        """The paper's site correction on any clock tree, with one rate for all columns."""
        arguments, has_gap = (self.codes, self.size.letters, clock), self.alphabet.has_gap
        if self.settings.solver == "search":
            step = Step(search_sites, *arguments, has_gap=has_gap, seed=self.settings.seed)
            return step.stored("Searching for site frequencies", search_cost(self.size, 1))
        step = Step(fit_sites, *arguments, has_gap=has_gap)
        return step.stored("Correcting sites", sites_cost(self.size))

    @cached_property
    def sites_with_rates(self) -> Step[SiteFit]:
        """Each column's frequencies and its own rate, fitted together on the `clock` tree."""
        arguments = (self.codes, self.size.letters, self.clock)
        step = Step(fit_own_rates, *arguments, has_gap=self.alphabet.has_gap)
        return step.stored("Fitting each column's rate", sites_cost(self.size))

    @cached_property
    def history(self) -> Step[History]:
        """What the correction `tree` reads off the tree, such as the prior on each pair."""
        step = Step(trace_history, *self._on_the_tree)
        return step.stored("Finding what changed together", history_cost(self.size))

    @cached_property
    def changes(self) -> Step[Changes]:
        """The branches on which each column's likeliest letter changed."""
        step = Step(find_changes, *self._on_the_tree)
        return step.stored("Tracing changes on the tree", sites_cost(self.size))

    @property
    def _on_the_tree(self) -> tuple[Any, ...]:
        return self.codes, self.clock, self.sites_with_rates, self.alphabet.has_gap

    @cached_property
    def true_frequencies(self) -> Step[Frequencies]:
        """The frequencies in a large independent sample from the true model.

        Only a family with a `truth` has them.
        """
        size = Size(FAIR_SAMPLE, self.size.length, self.size.letters)
        sample = Step(sample_model, self.family.truth, FAIR_SAMPLE, self.settings.seed)
        sample.stored("Sampling the true model", sampling_cost(size))
        return Step(count_frequencies, sample).stored(
            "Counting unrelated sequences", counting_cost(size)
        )

    @cached_property
    def true_sample(self) -> Step[FrequencySample]:
        """The few of the `true_frequencies` that scatter plots show."""
        step = Step(sample_frequencies, self.true_frequencies, self.plotted_cells)
        return step.stored("Picking true frequencies to plot", Cost())

    @cached_property
    def plotted_cells(self) -> Step[Ints]:
        """The entries of the frequency tables that every scatter plot shows."""
        return Step(choose_cells, self.codes)

    def uncoupled_twin(self, run: int) -> FamilySteps:
        """The steps of a simulated family with this one's tree and μ, but independent columns.

        Its scores show what phylogeny and conservation alone produce. Each number `run` gives
        another such family.
        """
        twin, seed = FamilySteps(self.family, self.settings), (self.settings.seed, run)
        twin.codes = Step(uncoupled_copy, *self._on_the_tree, seed)
        twin.codes.stored("Simulating a family with no couplings", Cost(2e-7 * self.size.cells))
        twin.tree, twin.mu = self.tree, self.mu
        return twin
