"""Mutual information, and direct information (Weigt et al. 2009), in nats."""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.domain.arrays import Floats, square
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile
from phylocore.phylo.compensation import match_marginals


def mutual_information(frequencies: Frequencies) -> Floats:
    """(L, L) dependence of each two columns, direct or not."""
    return square(_information(frequencies.pairs), frequencies.length)


def direct_information(model: PottsModel, profile: Profile) -> Floats:
    """(L, L) mutual information that each coupling would cause alone, at these frequencies."""
    return square(_information(isolated_pairs(model.couplings, profile.sites)[0]), model.length)


def isolated_pairs(couplings: Floats, sites: Floats) -> tuple[Floats, Floats, Floats]:
    """The float32 (P, q, q) tables exp(J(A, B))·u(A)·v(B) with the given marginals, u and v."""
    i, j = np.triu_indices(len(sites), 1)
    tables = np.exp(couplings, dtype=np.float32)
    return tables, *match_marginals(tables, sites[i], sites[j])


@kernel
def _information(tables: Floats) -> Floats:
    """Negative entries, which Eq. 17 can give, count as empty."""
    q = tables.shape[1]
    result = np.zeros(len(tables))
    for pair, table in enumerate(tables):
        rows, columns, total = np.zeros(q), np.zeros(q), 0.0
        for a in range(q):
            for b in range(q):
                share = max(table[a, b], 0.0)
                rows[a] += share
                columns[b] += share
                total += share
        for a in range(q):
            for b in range(q):
                share = float(table[a, b])
                if share > 0:
                    result[pair] += share * np.log(share * total / (rows[a] * columns[b])) / total
    return result
