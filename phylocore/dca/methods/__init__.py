"""The table of inference methods. An entry here appears in the app, commands and report."""

from collections.abc import Callable
from dataclasses import dataclass

from phylocore.compute.cost import Cost, Size
from phylocore.dca.methods.boltzmann import boltzmann_cost, fit_boltzmann
from phylocore.dca.methods.cluster_expansion import cluster_expansion_cost, fit_cluster_expansion
from phylocore.dca.methods.gaussian import fit_gaussian, gaussian_cost
from phylocore.dca.methods.meanfield import fit_meanfield
from phylocore.dca.methods.message_passing import fit_message_passing, message_passing_cost
from phylocore.dca.methods.on_tree import (
    fit_gaussian_on_tree,
    fit_plm_on_tree,
    gaussian_on_tree_cost,
    plm_on_tree_cost,
)
from phylocore.dca.methods.plm import fit_plm, plm_cost
from phylocore.dca.methods.profile import fit_profile, profile_cost
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile, TrainingData, WeightedSequences


@dataclass(frozen=True)
class TreeVariant:
    """`fit(sequences, clock_tree, options, work)` uses the tree itself."""

    fit: Callable[..., PottsModel]
    cost: Callable[[Size], Cost]


@dataclass(frozen=True)
class Method:
    """`fit(data, options, work)` gets training data of the type `takes`, and returns a model in
    the zero-sum gauge.

    The tree correction uses `on_tree` if there is one, and else `fit` with the tree's weights.
    `cost` raises a LimitError for a size beyond the method.
    """

    title: str
    summary: str
    takes: type[TrainingData]
    fit: Callable[..., PottsModel]
    cost: Callable[[Size], Cost]
    on_tree: TreeVariant | None = None
    expert: bool = False


METHODS = {
    "plm": Method(
        "plmDCA",
        "Predicts each column from all the others. The most accurate, and fast.",
        WeightedSequences,
        fit_plm,
        plm_cost,
        TreeVariant(fit_plm_on_tree, plm_on_tree_cost),
    ),
    "gaussian": Method(
        "Gaussian DCA",
        "Inverts the covariance of the letters. Nearly as accurate for contacts.",
        Frequencies,
        fit_gaussian,
        gaussian_cost,
        TreeVariant(fit_gaussian_on_tree, gaussian_on_tree_cost),
    ),
    "meanfield": Method(
        "Mean-field DCA",
        "The first fast DCA: inverts the covariance, after a heavy pseudocount.",
        Frequencies,
        fit_meanfield,
        gaussian_cost,
    ),
    "profile": Method(
        "Profile model",
        "Treats columns as independent: a baseline for mutants, with no contacts.",
        Profile,
        fit_profile,
        profile_cost,
    ),
    "boltzmann": Method(
        "Boltzmann learning",
        "Matches the frequencies by MCMC. Slow, and the best for drawing new sequences.",
        Frequencies,
        fit_boltzmann,
        boltzmann_cost,
        expert=True,
    ),
    "message-passing": Method(
        "Message-passing DCA",
        "The original DCA. Slow, and couples only the 80 most informative columns.",
        Frequencies,
        fit_message_passing,
        message_passing_cost,
        expert=True,
    ),
    "cluster-expansion": Method(
        "Adaptive cluster expansion",
        "Solves small groups of columns exactly. Slow, and only for short domains.",
        Frequencies,
        fit_cluster_expansion,
        cluster_expansion_cost,
        expert=True,
    ),
}
