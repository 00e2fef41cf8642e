"""Independent sequences from a model, as training data."""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.gibbs import sample_sequences
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import WeightedSequences

# The number of independent sequences that are drawn to estimate a true model's frequencies.
FAIR_SAMPLE = 8192


def sample_model(
    model: PottsModel, count: int, seed: int, work: Work = SERIAL
) -> WeightedSequences:
    """Draw `count` independent sequences from the model, each with weight 1."""
    codes = sample_sequences(model, count, seed, work)
    return WeightedSequences(model.alphabet, codes, np.ones(count))


def sampling_cost(size: Size) -> Cost:
    """The estimated time and memory of `sample_model`, for `size.depth` sequences."""
    sweeps = 32 if size.letters < 10 else 800
    seconds = sweeps * size.cells * size.letters * (6e-9 + 1.5e-10 * size.length)
    return Cost(seconds, size.covariance_bytes + 2 * size.pair_table_bytes + 4 * size.cells)
