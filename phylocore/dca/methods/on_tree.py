"""Gaussian DCA and plmDCA that treat relatedness as known correlated noise.

`data` carries tree weights and `tree` is a clock tree. A decay is the multiple of μ at which
a correlation fades along the tree.
"""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.onehot import OneHot, new_panel
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_profile, counting_cost
from phylocore.dca.methods.gaussian import fit_covariance, gaussian_cost
from phylocore.dca.methods.plm import fit_regressions, plm_cost
from phylocore.dca.methods.tree_effect import TreeEffect
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import WeightedSequences
from phylocore.domain.tree import Tree
from phylocore.phylo.covariance import TreeCovariance

_GAUSSIAN_DECAY, _GAUSSIAN_NOISE = 2.0, 0.3
_PLM_PENALTY = 5.0
_EFFECT_DECAY, _EFFECT_SPREAD = 3.0, 2.5

GAUSSIAN_ON_TREE = (
    "The covariance was estimated by generalised least squares, with two sequences correlated as "
    f"exp(−{_GAUSSIAN_DECAY:g}μt)."
)
PLM_ON_TREE = (
    "Each column's regression had a further term that drifts along the tree and takes up what "
    f"relatives share, and a default penalty of λ = {_PLM_PENALTY:g}."
)


def fit_gaussian_on_tree(
    data: WeightedSequences, tree: Tree, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    covariance = covariance_on_tree(data, tree, work.part(0, 0.3))
    return fit_covariance(covariance, count_profile(data), options, work.part(0.3, 1))


def covariance_on_tree(data: WeightedSequences, tree: Tree, work: Work) -> Floats:
    """The (Lq, Lq) covariance of the letters, without the part that relatives share."""
    sites = count_profile(data).sites
    noise = TreeCovariance(tree, _GAUSSIAN_DECAY, _GAUSSIAN_NOISE / data.weights)
    covariance = generalised_scatter(data, noise, work)
    covariance *= np.sum(sites * (1 - sites)) / max(np.trace(covariance), 1e-9)
    return covariance


def generalised_scatter(data: WeightedSequences, noise: TreeCovariance, work: Work) -> Floats:
    """ZᵀK⁻¹Z for the one-hot alignment Z, centred by its generalised least-squares mean."""
    shares = noise.solve(new_panel(len(data.codes)) + 1)[:, 0].copy()
    shares /= shares.sum()

    def centre_and_solve(panel: Floats) -> Floats:
        panel -= shares @ panel
        return noise.solve(panel)

    return OneHot(data.codes, data.alphabet.size).gram(centre_and_solve, work)


def fit_plm_on_tree(
    data: WeightedSequences, tree: Tree, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    effect = TreeEffect(tree, _EFFECT_DECAY, _EFFECT_SPREAD)
    return fit_regressions(
        data,
        _PLM_PENALTY * options.regularisation,
        effect=effect,
        work=work,
    )


def gaussian_on_tree_cost(size: Size) -> Cost:
    counting, inverting = counting_cost(size), gaussian_cost(size)
    return Cost(
        2 * counting.seconds + inverting.seconds,
        inverting.memory + 6 * size.cells,
        1500 * size.depth,
    )


def plm_on_tree_cost(size: Size) -> Cost:
    return plm_cost(size, nodes=2 * size.depth)
