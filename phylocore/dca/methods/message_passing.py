"""Message-passing DCA (Weigt et al. 2009).

Belief propagation, with fields that hold each column at its observed frequencies, gives
every pair's belief. Susceptibility propagation, its linear response, gives the model's
correlations, and the couplings move until those match the data's. The response equations
are linear, so they are solved at once by a matrix inverse instead of by iteration.
"""

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import block_matrix, pair_blocks
from phylocore.dca.information import isolated_pairs, mutual_information
from phylocore.dca.methods.moments import NewtonSteps, penalty_per_sequence, refuse_beyond, smoothed
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats, Ints, pair_index, upper
from phylocore.domain.potts import PottsModel, double_centred
from phylocore.domain.training import Frequencies, independent_pairs

CHOSEN_COLUMNS = 80
MAX_COLUMNS = 2 * CHOSEN_COLUMNS
MAX_STEPS = 100
_TOLERANCE = 1e-3


def fit_message_passing(data: Frequencies, options: FitOptions, work: Work = SERIAL) -> PottsModel:
    """The Potts model whose correlations under message passing match the data's.

    Only the `CHOSEN_COLUMNS` most informative columns get couplings.
    """
    data = smoothed(data)
    columns = _informative_columns(data)
    pairs = upper(pair_index(columns[:, None], columns, data.length))
    chosen = Frequencies(data.alphabet, data.size, data.sites[columns], data.pairs[pairs])
    fields, couplings = np.log(data.sites), np.zeros_like(data.pairs)
    couplings[pairs] = _match_correlations(chosen, penalty_per_sequence(data, options), work)
    fields[columns] = _bethe_fields(couplings[pairs], chosen.sites)
    return PottsModel(data.alphabet, fields, couplings).in_zero_sum_gauge()


def message_passing_cost(size: Size) -> Cost:
    """The estimated cost of `fit_message_passing`. Raises LimitError beyond `MAX_COLUMNS`."""

    def cost(columns: int) -> Cost:
        features = columns * size.letters
        memory = 4 * size.pair_table_bytes + 40 * features**2
        return Cost(MAX_STEPS * (2e-11 * features**3 + 6e-8 * features**2), memory)

    refuse_beyond(MAX_COLUMNS, "Message passing", size, cost(size.length))
    return cost(min(size.length, CHOSEN_COLUMNS))


def _informative_columns(data: Frequencies) -> Ints:
    """In order, the columns of the pairs with the most mutual information."""
    strongest = mutual_information(data).max(axis=1)
    return np.sort(np.argsort(-strongest, kind="stable")[:CHOSEN_COLUMNS])


def _match_correlations(data: Frequencies, penalty: float, work: Work) -> Floats:
    """The (P, q, q) couplings whose susceptibilities match the data's connected correlations.

    Steps grow while they lessen the mismatch. A step that does not is taken back and halved.
    """
    newton, target = NewtonSteps(data, penalty), data.connected()
    couplings, direction = np.zeros_like(target), newton.for_couplings(target)
    rate, mismatch = 0.25, np.vdot(target, direction)
    goal = _TOLERANCE**2 * mismatch
    for step in range(MAX_STEPS):
        if mismatch <= goal:
            break
        work.report(step / MAX_STEPS)
        trial = double_centred(couplings + rate * direction)
        response = susceptibilities(trial, data.sites)
        if response is not None:
            gradient = target - response - 2 * penalty * trial
            onward = newton.for_couplings(gradient)
            if (left := np.vdot(gradient, onward)) < mismatch:
                couplings, direction, mismatch, rate = trial, onward, left, 1.2 * rate
                continue
        rate /= 2
    work.report(1)
    return couplings


def susceptibilities(couplings: Floats, sites: Floats) -> Floats | None:
    """The model's (P, q, q) connected correlations, or None if the messages are unstable.

    They are exact if the couplings form a tree. In units of √f, a pair's belief has correlations R.
    Each pair adds the inverse of [[1, R], [Rᵀ, 1]], less that of its two columns alone, to the
    inverse of the response matrix.
    """
    from scipy.linalg import lapack

    length, q = sites.shape
    i, j = np.triu_indices(length, 1)
    unit = independent_pairs(np.sqrt(sites))
    correlation = isolated_pairs(couplings, sites)[0] / unit - unit
    transposed = correlation.transpose(0, 2, 1)
    across = np.linalg.solve(np.eye(q, dtype=np.float32) - correlation @ transposed, correlation)
    own = np.tile(np.eye(q, dtype=np.float32), (length, 1, 1))
    np.add.at(own, i, across @ transposed)
    np.add.at(own, j, transposed @ across)
    inverse = block_matrix(-across, length)
    inverse.reshape(length, q, length, q)[np.arange(length), :, np.arange(length)] = own
    factor, failed = lapack.spotrf(inverse, lower=False)
    if failed:
        return None
    return pair_blocks(lapack.spotri(factor, lower=False)[0], q) * unit


def _bethe_fields(couplings: Floats, sites: Floats) -> Floats:
    """The (L, q) fields that give the frequencies f: log f, less the log of each message in."""
    i, j = np.triu_indices(len(sites), 1)
    _, from_i, from_j = isolated_pairs(couplings, sites)
    fields = np.log(sites)
    np.add.at(fields, i, np.log(from_i / sites[i]))
    np.add.at(fields, j, np.log(from_j / sites[j]))
    return fields
