"""How near an inferred model comes to the true one."""

import numpy as np

from phylocore.compute.matches import RowMatcher
from phylocore.dca.counts import block_matrix
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.potts import PottsModel


def slope(truth: Floats, estimate: Floats) -> float:
    """The slope of the least-squares line of `estimate` on `truth`, over all their entries."""
    # In float32, polyfit takes a long array for a poorly conditioned one.
    return float(np.polyfit(truth.ravel().astype(float), estimate.ravel().astype(float), 1)[0])


def symmetrised_kl(
    first: PottsModel, its_sample: Codes, second: PottsModel, other_sample: Codes
) -> float:
    """The symmetrised Kullback-Leibler divergence of two models (Eq. 21), in nats.

    `its_sample` holds independent sequences from `first`, and `other_sample` from `second`.
    """
    gaps = [
        np.mean(second.energies(rows) - first.energies(rows)) for rows in (its_sample, other_sample)
    ]
    return float(gaps[0] - gaps[1])


def mutant_correlations(model: PottsModel, truth: PottsModel, wild_types: Codes) -> Floats:
    """For each wild type, Pearson's r between the two models' energies of its single mutants."""
    first, second = (_single_mutants(each, wild_types) for each in (model, truth))
    first, second = (values - values.mean(axis=1, keepdims=True) for values in (first, second))
    return (first * second).sum(axis=1) / np.sqrt((first**2).sum(axis=1) * (second**2).sum(axis=1))


def distances_to_nearest(rows: Codes, others: Codes) -> Ints:
    """The Hamming distance from each row to the most similar of the others."""
    matcher = RowMatcher(np.vstack([rows, others]))
    return rows.shape[1] - matcher.matches(slice(len(rows)), slice(len(rows), None)).max(axis=1)


def _single_mutants(model: PottsModel, wild_types: Codes) -> Floats:
    """The energy changes of all single mutants (Eq. 22): a row of L(q − 1) for each wild type."""
    own = np.eye(model.alphabet.size, dtype=bool)[wild_types]
    pulls = own.reshape(len(own), -1) @ block_matrix(model.couplings, model.length)
    local_fields = model.fields + pulls.reshape(own.shape)
    changes = local_fields[own].reshape(*wild_types.shape, 1) - local_fields
    return changes[~own].reshape(len(own), -1)
