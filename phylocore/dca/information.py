"""Mutual information, and direct information (Weigt et al. 2009), in nats."""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.domain.arrays import Floats, square
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile
from phylocore.phylo.compensation import match_marginals


def mutual_information(frequencies: Frequencies) -> Floats:
    """The (L, L) mutual information of each two columns, whether direct or indirect."""
    return square(_information(frequencies.pairs), frequencies.length)


def direct_information(model: PottsModel, profile: Profile) -> Floats:
    """The (L, L) mutual information that each coupling would cause alone, at these frequencies."""
    return square(_information(isolated_pairs(model.couplings, profile.sites)[0]), model.length)


def isolated_pairs(couplings: Floats, sites: Floats) -> tuple[Floats, Floats, Floats]:
    """Each pair's frequencies under its own coupling alone, with the marginals `sites` (L, q).

    Returns the float32 (P, q, q) tables exp(J(A, B))·u(A)·v(B), and the (P, q) factors u and v.
    """
    i, j = np.triu_indices(len(sites), 1)
    tables = np.exp(couplings, dtype=np.float32)
    return tables, *match_marginals(tables, sites[i], sites[j])


@kernel
def _information(tables: Floats) -> Floats:
    """The mutual information of each table. Negative entries, as from Eq. 17, count as empty."""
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
