"""An artificial alignment with given one- and two-site frequencies (Eq. 16).

Columns start with the target's letter counts, and swaps within a column bring the pair
counts to the target. The energy is the squared residual in counts, which has the same
minimum as Eq. 16's norm and changes by a sum of L terms under a swap.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.kernel import kernel
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_frequencies
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.training import Frequencies, WeightedSequences

ROWS = 4000
SWEEPS = 20
_TEMPERATURES = (10.0, 0.3)


@dataclass(frozen=True, eq=False)
class Annealed:
    """The rows share the target's effective size, so that λ means the same for every
    correction. `misfit` is ‖C − C_target‖ / ‖C_target‖ at the start and after each sweep."""

    sequences: WeightedSequences
    misfit: Floats


def anneal(
    target: Frequencies, *, seed: int, rows: int = ROWS, sweeps: int = SWEEPS, work: Work = SERIAL
) -> Annealed:
    random = np.random.default_rng(seed)
    quantiles = (np.arange(rows) + 0.5) / rows
    columns = [np.searchsorted(np.cumsum(site)[:-1], quantiles) for site in target.sites]
    codes = np.ascontiguousarray(random.permuted(np.array(columns, np.uint8), axis=1).T)
    sequences = WeightedSequences(target.alphabet, codes, np.full(rows, target.size / rows))
    wanted = target.connected()
    residual = (count_frequencies(sequences, work.silent()).connected() - wanted) * np.float32(rows)
    misfit = [np.linalg.norm(residual)]
    length, q = target.sites.shape
    features = codes + (np.arange(length) * q).astype(np.uint16)
    for sweep, temperature in enumerate(np.geomspace(*_TEMPERATURES, sweeps), 1):
        for column in range(length):
            partners = random.integers(rows, size=rows, dtype=np.int32)
            allowed = (temperature * random.standard_exponential(rows)).astype(np.float32)
            _swap_in_column(features, residual, column, partners, allowed)
        misfit.append(np.linalg.norm(residual))
        work.report(sweep / sweeps)
    codes[:] = features % q
    return Annealed(sequences, np.array(misfit) / max(rows * float(np.linalg.norm(wanted)), 1e-9))


@kernel
def _swap_in_column(
    features: Ints, residual: Floats, column: int, partners: Ints, allowed: Floats
) -> None:
    """Offer each row a swap with its partner, and take it if the energy rises by less than
    `allowed`. A feature is column·q + letter."""
    length, q = features.shape[1], residual.shape[1]
    slab = np.zeros((q, length * q), np.float32)
    _exchange(residual, column, slab, True)
    for m in range(len(features)):
        mine, theirs = features[m], features[partners[m]]
        if mine[column] == theirs[column]:
            continue
        old, new = slab[mine[column] - column * q], slab[theirs[column] - column * q]
        half_change, differing = np.float32(0), -1
        for j in range(length):
            half_change += new[mine[j]] - old[mine[j]] + old[theirs[j]] - new[theirs[j]]
        for j in range(length):
            differing += mine[j] != theirs[j]
        if 2 * half_change + 4 * differing < allowed[m]:
            for j in range(length):
                if j != column:
                    old[mine[j]] -= 1
                    new[mine[j]] += 1
                    old[theirs[j]] += 1
                    new[theirs[j]] -= 1
            mine[column], theirs[column] = theirs[column], mine[column]
    _exchange(residual, column, slab, False)


@kernel
def _exchange(residual: Floats, column: int, slab: Floats, reading: bool) -> None:
    """Copy between the pair tables and one column's (q, Lq) slab of them."""
    q = len(slab)
    length = slab.shape[1] // q
    for other in range(length):
        if other == column:
            continue
        i, j = min(column, other), max(column, other)
        block = residual[i * (2 * length - i - 1) // 2 + j - i - 1]
        for a in range(q):
            for b in range(q):
                first, second = (a, b) if column < other else (b, a)
                if reading:
                    slab[a, other * q + b] = block[first, second]
                else:
                    block[first, second] = slab[a, other * q + b]


def annealing_cost(size: Size) -> Cost:
    seconds = SWEEPS * size.length**2 * (1.2e-9 * ROWS + 3e-9 * size.letters**2)
    return Cost(seconds, size.covariance_bytes + 4 * size.pair_table_bytes)
