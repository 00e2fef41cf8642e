"""Gaussian DCA and plmDCA that treat relatedness as known correlated noise."""

import numpy as np

from phylocore.compute.linalg import invert_in_place
from phylocore.compute.onehot import OneHot, new_panel
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_profile
from phylocore.dca.gaussian import RIDGE, model_from_precision
from phylocore.dca.options import FitOptions
from phylocore.dca.plm import TreeEffect, fit_regressions
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import WeightedSequences
from phylocore.domain.tree import Tree
from phylocore.phylo.covariance import TreeCovariance, tree_weights


def fit_gaussian_on_tree(
    data: WeightedSequences, tree: Tree, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    profile = count_profile(data)
    covariance = generalised_scatter(
        data, TreeCovariance(tree, 2.0, 0.3 / data.weights), work.part(0, 0.3)
    )
    covariance *= np.sum(profile.sites * (1 - profile.sites)) / max(np.trace(covariance), 1e-9)
    covariance[np.diag_indices_from(covariance)] += RIDGE * options.regularisation / data.size**0.5
    invert_in_place(covariance, work.part(0.3, 1))
    return model_from_precision(covariance, profile)


def generalised_scatter(data: WeightedSequences, noise: TreeCovariance, work: Work) -> Floats:
    """ZᵀK⁻¹Z for the one-hot alignment Z, centred by its generalised least-squares mean."""
    shares = noise.solve(new_panel(len(data.codes)) + 1)[:, :1]

    def centre_and_solve(panel: Floats) -> Floats:
        panel -= shares.T @ panel / shares.sum()
        return noise.solve(panel)

    return OneHot(data.codes, data.alphabet.size).gram(centre_and_solve, work)


def fit_plm_on_tree(
    data: WeightedSequences, tree: Tree, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    # The tree effect takes up what relatives share, so only near copies need weighing down.
    rows = WeightedSequences(data.alphabet, data.codes, tree_weights(tree, 15.0))
    effect = TreeEffect(tree, decay=3.0, spread=2.5)
    return fit_regressions(rows, 5.0 * options.regularisation, effect=effect, work=work)
