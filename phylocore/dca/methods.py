"""The table of inference methods. An entry here appears in the app, commands and report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import Work
from phylocore.dca.gaussian import fit_gaussian, gaussian_cost
from phylocore.dca.on_tree import fit_gaussian_on_tree, fit_plm_on_tree
from phylocore.dca.options import FitOptions
from phylocore.dca.plm import fit_plm, plm_cost
from phylocore.dca.profile import fit_profile, profile_cost
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile, TrainingData, WeightedSequences
from phylocore.domain.tree import Tree


@dataclass(frozen=True)
class Method:
    """`fit` gets training data of the type `takes`, and returns a model in the zero-sum gauge.

    Under the tree correction `fit_on_tree` is used, or else `fit` with the tree's weights.
    `cost` may raise a LimitError for a size beyond the method.
    """

    title: str
    summary: str
    takes: type[TrainingData]
    fit: Callable[[Any, FitOptions, Work], PottsModel]
    cost: Callable[[Size], Cost]
    fit_on_tree: Callable[[WeightedSequences, Tree, FitOptions, Work], PottsModel] | None = None
    expert: bool = False


METHODS = {
    "plm": Method(
        "plmDCA",
        "Predicts each column from all the others. The most accurate, and fast.",
        WeightedSequences,
        fit_plm,
        plm_cost,
        fit_plm_on_tree,
    ),
    "gaussian": Method(
        "Gaussian DCA",
        "Inverts the covariance of the letters. Nearly as accurate for contacts.",
        Frequencies,
        fit_gaussian,
        gaussian_cost,
        fit_gaussian_on_tree,
    ),
    "profile": Method(
        "Profile model",
        "Treats columns as independent: a baseline for mutants, with no contacts.",
        Profile,
        fit_profile,
        profile_cost,
    ),
}
