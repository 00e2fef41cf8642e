"""Boltzmann-machine learning: the full likelihood, with its gradient estimated by MCMC.

Persistent chains follow the model as it changes. Couplings act on letters centred by their
frequencies, so that a step in them leaves the single-site frequencies almost unmoved. The
result is the mean of the later steps, which averages out the chains' noise.
"""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_frequencies
from phylocore.dca.gibbs import logit_table, run_chains
from phylocore.dca.methods.gaussian import model_from_centred
from phylocore.dca.methods.moments import NewtonSteps, penalty_per_sequence, smoothed
from phylocore.dca.options import FitOptions
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, WeightedSequences, independent_pairs

CHAINS = 2048
STEPS = 150
SWEEPS = 2
RATE = 0.2


def fit_boltzmann(data: Frequencies, options: FitOptions, work: Work = SERIAL) -> PottsModel:
    """The Potts model that matches the frequencies, under plmDCA's penalty.

    It takes `STEPS` steps, with no test of convergence.
    """
    data, rng = smoothed(data), np.random.default_rng(options.seed)
    penalty = penalty_per_sequence(data, options)
    newton, target = NewtonSteps(data, penalty), data.connected()
    fields, couplings = np.log(data.sites), np.zeros_like(data.pairs)
    mean_field, mean_coupling = np.zeros_like(fields), np.zeros_like(couplings)
    chains = np.zeros((CHAINS, data.length), np.uint8)
    for step in range(STEPS):
        table = logit_table(model_from_centred(data, fields, couplings))
        run_chains(table, chains, SWEEPS, rng, work.silent())
        sample = WeightedSequences(data.alphabet, chains, np.ones(CHAINS))
        drawn = count_frequencies(sample, work.silent())
        shortfall = data.sites - drawn.sites
        moments = drawn.connected() + independent_pairs(shortfall)  # about the data's means
        rate = RATE * min(1, 0.25 * STEPS / (step + 1))
        couplings += rate * newton.for_couplings(target - moments - 2 * penalty * couplings)
        fields += rate * newton.for_fields(shortfall)
        if step >= STEPS // 2:
            mean_field += fields / (STEPS - STEPS // 2)
            mean_coupling += couplings / (STEPS - STEPS // 2)
        work.report((step + 1) / STEPS)
    return model_from_centred(data, mean_field, mean_coupling).in_zero_sum_gauge()


def boltzmann_cost(size: Size) -> Cost:
    """The estimated cost of `fit_boltzmann`."""
    features = size.length * size.letters
    sampling = CHAINS * SWEEPS * size.length * (4e-9 * size.letters + 1.5e-9 * size.length)
    return Cost(
        STEPS * (sampling + 4e-8 * features**2) + 2e-10 * features**3, 8 * size.covariance_bytes
    )
