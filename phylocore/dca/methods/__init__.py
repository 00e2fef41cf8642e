"""The table of inference methods. An entry here appears in the app, commands and report."""

from collections.abc import Callable
from dataclasses import dataclass

from phylocore.compute.cost import Cost, Size
from phylocore.dca.methods.boltzmann import boltzmann_cost, fit_boltzmann
from phylocore.dca.methods.cluster_expansion import cluster_expansion_cost, fit_cluster_expansion
from phylocore.dca.methods.gaussian import eigenvector_cost, fit_gaussian, gaussian_cost
from phylocore.dca.methods.meanfield import fit_meanfield
from phylocore.dca.methods.message_passing import fit_message_passing, message_passing_cost
from phylocore.dca.methods.on_tree import (
    GAUSSIAN_ON_TREE,
    PLM_ON_TREE,
    fit_gaussian_on_tree,
    fit_plm_on_tree,
    gaussian_on_tree_cost,
    plm_on_tree_cost,
)
from phylocore.dca.methods.plm import fit_plm, plm_cost
from phylocore.dca.methods.profile import fit_profile, profile_cost
from phylocore.domain import citations
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile, TrainingData, WeightedSequences


@dataclass(frozen=True)
class TreeVariant:
    """The form of a method that uses the tree itself, for the tree correction.

    It is called as `fit(sequences, history, options, work)`. `description` tells the report's
    reader how the tree was used.
    """

    fit: Callable[..., PottsModel]
    cost: Callable[[Size], Cost]
    description: str


@dataclass(frozen=True)
class Method:
    """An inference method, as an entry of `METHODS`.

    `fit(data, options, work)` gets training data of the type `takes`, and returns a model in the
    zero-sum gauge. `cost` raises a LimitError for a size beyond the method. `repair_cost` is added
    to it for corrected frequencies, whose covariance needs its negative eigenvalues removed.
    `summary` is the help text, and the report cites `source`.

    A correction that supplies a `History` uses `on_tree` if there is one. Otherwise it uses `fit`,
    and the couplings are scaled by the history's prior.
    """

    title: str
    summary: str
    takes: type[TrainingData]
    fit: Callable[..., PottsModel]
    cost: Callable[[Size], Cost]
    source: str = ""
    on_tree: TreeVariant | None = None
    repair_cost: Callable[[Size], Cost] | None = None
    has_couplings: bool = True


METHODS = {
    "plm": Method(
        "plmDCA",
        "Predicts each column from all the others. The most accurate, and fast.",
        WeightedSequences,
        fit_plm,
        plm_cost,
        "Ekeberg M, Hartonen T, Aurell E (2014). Fast pseudolikelihood maximization for "
        "direct-coupling analysis of protein structure from many homologous amino-acid sequences. "
        "J Comput Phys 276:341.",
        TreeVariant(fit_plm_on_tree, plm_on_tree_cost, PLM_ON_TREE),
    ),
    "gaussian": Method(
        "Gaussian DCA",
        "Inverts the covariance of the letters. Nearly as accurate as plmDCA for contacts.",
        Frequencies,
        fit_gaussian,
        gaussian_cost,
        "Baldassi C et al. (2014). Fast and accurate multivariate Gaussian modeling of "
        "protein families. PLoS ONE 9:e92721.",
        TreeVariant(fit_gaussian_on_tree, gaussian_on_tree_cost, GAUSSIAN_ON_TREE),
        repair_cost=eigenvector_cost,
    ),
    "meanfield": Method(
        "Mean-field DCA",
        "The first fast DCA: inverts the covariance, after a heavy pseudocount.",
        Frequencies,
        fit_meanfield,
        gaussian_cost,
        citations.MORCOS,
        repair_cost=eigenvector_cost,
    ),
    "profile": Method(
        "Profile model",
        "Treats columns as independent: a baseline for mutants, with no contacts.",
        Profile,
        fit_profile,
        profile_cost,
        has_couplings=False,
    ),
    "boltzmann": Method(
        "Boltzmann learning",
        "Matches the frequencies by MCMC. Slow, and the best for drawing new sequences.",
        Frequencies,
        fit_boltzmann,
        boltzmann_cost,
    ),
    "message-passing": Method(
        "Message-passing DCA",
        "The original DCA. Slow, and couples only the 80 most informative columns.",
        Frequencies,
        fit_message_passing,
        message_passing_cost,
        citations.WEIGT,
    ),
    "cluster-expansion": Method(
        "Adaptive cluster expansion",
        "Solves small groups of columns exactly. Slow, and only for short domains.",
        Frequencies,
        fit_cluster_expansion,
        cluster_expansion_cost,
        "Barton JP, De Leonardis E, Coucke A, Cocco S (2016). ACE: adaptive cluster expansion for "
        "maximum entropy graphical model inference. Bioinformatics 32:3089.",
    ),
}
