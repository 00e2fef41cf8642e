"""The forms of Gaussian DCA and plmDCA that use the family's tree, given in a `History`.

They keep the weights and the regularisation of their plain forms. They add relatedness as known
correlated noise, and let a pair with a higher prior have larger couplings. A decay is the multiple
of μ at which a correlation fades along the tree.
"""

from dataclasses import replace

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.onehot import OneHot, new_panel
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_profile, counting_cost
from phylocore.dca.methods.gaussian import fit_covariance, gaussian_cost
from phylocore.dca.methods.plm import default_penalty, fit_regressions, plm_cost
from phylocore.dca.methods.tree_effect import TreeEffect
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats, upper
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import History, WeightedSequences
from phylocore.phylo.covariance import TreeCovariance

_GAUSSIAN_DECAY, _GAUSSIAN_NOISE = 2.0, 2.0
_EFFECT_DECAY, _EFFECT_SPREAD = 1.5, 1.75

SCALED_BY_PRIOR = "Each pair's couplings were multiplied by that pair's prior."
GAUSSIAN_ON_TREE = (
    "The covariance was estimated by generalised least squares, with relatives correlated along "
    f"the tree. {SCALED_BY_PRIOR}"
)
PLM_ON_TREE = (
    "Each column's regression had a further term that drifts along the tree at the column's own "
    "rate, and takes up what relatives share. The penalty on each pair's couplings was divided by "
    "that pair's prior."
)


def fit_gaussian_on_tree(
    data: WeightedSequences, history: History, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    """Gaussian DCA on a generalised least-squares covariance, with couplings scaled by the prior.

    That covariance is rescaled to the trace of the weighted one, so that the ridge means the same.
    """
    profile = count_profile(data)
    noise = TreeCovariance(history.tree, _GAUSSIAN_DECAY, _GAUSSIAN_NOISE / data.weights)
    covariance = generalised_scatter(data, noise, work.part(0, 0.3))
    covariance *= np.sum(profile.sites * (1 - profile.sites)) / max(np.trace(covariance), 1e-9)
    return with_prior(fit_covariance(covariance, profile, options, work.part(0.3, 1)), history)


def with_prior(model: PottsModel, history: History) -> PottsModel:
    """The model with each pair's couplings multiplied by that pair's prior.

    This serves the methods that have no separate penalty for each pair. Where a penalty holds a
    coupling small, multiplying the coupling is the same as dividing the penalty.
    """
    factors = upper(history.prior).astype(np.float32)[:, None, None]
    return replace(model, couplings=model.couplings * factors)


def generalised_scatter(data: WeightedSequences, noise: TreeCovariance, work: Work) -> Floats:
    """The (Lq, Lq) matrix ZᵀK⁻¹Z, where K is `noise` and Z is the one-hot alignment.

    Z is first centred by its generalised least-squares mean.
    """
    shares = noise.solve(new_panel(len(data.codes)) + 1)[:, 0].copy()
    shares /= shares.sum()

    def centre_and_solve(panel: Floats) -> Floats:
        panel -= shares @ panel
        return noise.solve(panel)

    return OneHot(data.codes, data.alphabet.size).gram(centre_and_solve, work)


def fit_plm_on_tree(
    data: WeightedSequences, history: History, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    """plmDCA with a `TreeEffect` in the logits, and each pair's penalty divided by its prior."""
    # The effect may be larger in a fast or gappy stretch of chain, where haste is above 1, so
    # that it takes up the changes that come in blocks.
    effect = TreeEffect(history.tree, _EFFECT_DECAY * history.rates, _EFFECT_SPREAD * history.haste)
    penalty = default_penalty(data.length) * options.regularisation / history.prior
    return fit_regressions(data, penalty, effect=effect, work=work)


def gaussian_on_tree_cost(size: Size) -> Cost:
    """The estimated cost of `fit_gaussian_on_tree`."""
    counting, inverting = counting_cost(size), gaussian_cost(size)
    return Cost(
        2 * counting.seconds + inverting.seconds,
        inverting.memory + 6 * size.cells,
        1500 * size.depth,
    )


def plm_on_tree_cost(size: Size) -> Cost:
    """The estimated cost of `fit_plm_on_tree`."""
    return plm_cost(size, nodes=2 * size.depth)
