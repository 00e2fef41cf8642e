"""The steps that belong to a family as a whole, whichever correction uses them."""

from functools import cached_property

from phylocore.analysis.settings import Settings
from phylocore.analysis.step import Step, given
from phylocore.compute.cost import Cost, Size
from phylocore.corrections.weights import identity_cost, identity_weights
from phylocore.dca.counts import count_frequencies, counting_cost
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.errors import InputError, LimitError
from phylocore.domain.family import Family
from phylocore.domain.training import Frequencies
from phylocore.domain.tree import Tree
from phylocore.evaluate.contacts import ContactDefinition
from phylocore.evaluate.scatter import FrequencySample, choose_cells, sample_frequencies
from phylocore.evaluate.support import Changes, find_changes
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.inference import InferredTree, choose_program, infer_tree, tree_cost
from phylocore.phylo.rate import RateFit, fit_rate
from phylocore.phylo.search import search_cost, search_sites
from phylocore.phylo.sites import SiteFit, fit_sites, sites_cost
from phylocore.simulate.null import evolve_independent_columns
from phylocore.simulate.sampling import FAIR_SAMPLE, sample_model, sampling_cost

# A protein's couplings alone take 22 GB at this length.
MAX_COLUMNS = 5000


class FamilySteps:
    """Builds steps and computes nothing."""

    def __init__(self, family: Family, settings: Settings) -> None:
        self.family, self.settings = family, settings
        self.alphabet = family.alignment.alphabet
        self.size = Size(family.alignment.depth, family.alignment.length, self.alphabet.size)
        if min(self.size.depth, self.size.length) < 2:
            raise InputError(
                f"The alignment keeps {self.size.depth} sequences of {self.size.length} columns, "
                "and DCA needs at least two of each. Give an alignment of many homologues."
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
        self._tree_work = Cost(1e-5 * self.size.depth, 1000 * self.size.depth)

    @cached_property
    def identity_weights(self) -> Step[Floats]:
        """They sum to Meff."""
        step = Step(identity_weights, self.codes, self.settings.identity)
        return step.stored("Weighing sequences", identity_cost(self.size))

    @cached_property
    def inferred_tree(self) -> Step[InferredTree]:
        search = self.settings.tree_search
        program = choose_program(self.settings.tree_program, search, self.alphabet)
        step = Step(infer_tree, self.codes, self.alphabet, program, search)
        return step.stored("Inferring the tree", tree_cost(self.size, program, search))

    @cached_property
    def tree(self) -> Step[Tree]:
        return given(self.family.tree) if self.family.tree else self.inferred_tree.part("tree")

    @cached_property
    def rate(self) -> Step[RateFit]:
        return Step(fit_rate, self.codes, self.tree).stored("Fitting μ", self._tree_work)

    @cached_property
    def mu(self) -> Step[float]:
        return given(self.settings.mu) if self.settings.mu else self.rate.part("mu")

    @cached_property
    def clock(self) -> Step[Tree]:
        return self.clock_at(self.mu)

    @cached_property
    def sites(self) -> Step[SiteFit]:
        return self.sites_on(self.clock)

    def clock_at(self, mu: Step[float]) -> Step[Tree]:
        return Step(clock_tree, self.tree, mu).stored("Scaling the tree", self._tree_work)

    def sites_on(self, clock: Step[Tree]) -> Step[SiteFit]:
        """The paper's site correction, with one rate for all columns."""
        arguments = (self.codes, self.size.letters, clock)
        if self.settings.solver == "search":
            step = Step(search_sites, *arguments, seed=self.settings.seed)
            return step.stored("Searching for site frequencies", search_cost(self.size, 1))
        return Step(fit_sites, *arguments).stored("Correcting sites", sites_cost(self.size))

    @cached_property
    def sites_with_rates(self) -> Step[SiteFit]:
        step = Step(fit_sites, self.codes, self.size.letters, self.clock, own_rates=True)
        return step.stored("Fitting each column's rate", sites_cost(self.size))

    @cached_property
    def changes(self) -> Step[Changes]:
        step = Step(find_changes, self.codes, self.clock, self.sites_with_rates)
        return step.stored("Tracing changes on the tree", sites_cost(self.size))

    @cached_property
    def true_frequencies(self) -> Step[Frequencies]:
        """Of a large independent sample; only for a family with a `truth`."""
        size = Size(FAIR_SAMPLE, self.size.length, self.size.letters)
        sample = Step(sample_model, self.family.truth, FAIR_SAMPLE, self.settings.seed)
        sample.stored("Sampling the true model", sampling_cost(size))
        return Step(count_frequencies, sample).stored(
            "Counting the fair sample", counting_cost(size)
        )

    @cached_property
    def true_sample(self) -> Step[FrequencySample]:
        step = Step(sample_frequencies, self.true_frequencies, self.plotted_cells)
        return step.stored("Picking true frequencies to plot", Cost())

    @cached_property
    def plotted_cells(self) -> Step[Ints]:
        return Step(choose_cells, self.codes)

    def uncoupled_twin(self, run: int) -> "FamilySteps":
        """The same steps for independent columns evolved along this family's tree."""
        twin, seed = FamilySteps(self.family, self.settings), (self.settings.seed, run)
        twin.codes = Step(evolve_independent_columns, self.clock, self.sites_with_rates, seed)
        twin.codes.stored("Simulating phylogeny alone", Cost(2e-7 * self.size.cells))
        twin.tree, twin.mu = self.tree, self.mu
        return twin
