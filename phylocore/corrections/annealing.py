"""An artificial alignment with given one- and two-site frequencies (Eq. 16).

Columns start with the target's letter counts, and swaps within a column bring the pair
counts to the target. The energy is the squared residual in counts, which has the same
minimum as Eq. 16's norm and changes by a sum of L terms under a swap. Few swaps with a random
partner are accepted, so each row picks its partner, and three sweeps are enough.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import Width, aligned_zeros, filled, load, store, width_for
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_frequencies
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.training import Frequencies, WeightedSequences

ROWS = 4000
SWEEPS = 3
# A row chooses its partner among this many others.
_CANDIDATES = 32
_TEMPERATURES = (10.0, 0.3)


@dataclass(frozen=True, eq=False)
class Annealed:
    """An artificial alignment, and how closely it matches the target frequencies.

    The rows' weights sum to the target's effective size, so that plmDCA's penalty λ means the same
    for every correction. `misfit` is ‖C − C_target‖ / ‖C_target‖ for the connected correlations C,
    at the start and after each sweep.
    """

    sequences: WeightedSequences
    misfit: Floats


def anneal(target: Frequencies, *, seed: int, work: Work = SERIAL) -> Annealed:
    """An alignment of `ROWS` sequences whose frequencies approach `target`.

    Each sweep offers every row one swap in every column, at a lower temperature than the last.
    """
    random = np.random.default_rng(seed)
    quantiles = (np.arange(ROWS) + 0.5) / ROWS
    columns = [np.searchsorted(np.cumsum(site)[:-1], quantiles) for site in target.sites]
    codes = np.ascontiguousarray(random.permuted(np.array(columns, np.uint8), axis=1).T)
    sequences = WeightedSequences(target.alphabet, codes, np.full(ROWS, target.size / ROWS))
    wanted = target.connected()
    residual = (count_frequencies(sequences, work.silent()).connected() - wanted) * np.float32(ROWS)
    misfit = [np.linalg.norm(residual)]
    length, q = target.sites.shape
    features = codes + (np.arange(length) * q).astype(np.uint32)
    width = width_for(q)
    slab, recent = (aligned_zeros((count, len(width))) for count in (length * q, _CANDIDATES))
    for sweep, temperature in enumerate(np.geomspace(*_TEMPERATURES, SWEEPS), 1):
        for column in range(length):
            order = random.permutation(ROWS)
            allowed = (temperature * random.standard_exponential(ROWS)).astype(np.float32)
            _swap_in_column(features, residual, column, order, allowed, slab, recent, width)
        misfit.append(np.linalg.norm(residual))
        work.report(sweep / SWEEPS)
    codes[:] = features % q
    return Annealed(sequences, np.array(misfit) / max(ROWS * float(np.linalg.norm(wanted)), 1e-9))


@kernel
def _swap_in_column(
    features: Ints,
    residual: Floats,
    column: int,
    order: Ints,
    allowed: Floats,
    slab: Floats,
    recent: Floats,
    width: Width,
) -> None:
    """Offer each row a swap in `column` with the best of the rows just before it in `order`.

    A swap is taken if the energy rises by less than `allowed`. A feature is column·q + letter.
    `recent` holds the candidate rows' `_letter_costs`. They are a little out of date, so the chosen
    partner's are summed again before the swap is judged.
    """
    length, lanes, first = features.shape[1], len(width), column * residual.shape[1]
    letters = np.zeros(_CANDIDATES, np.uint16)
    _exchange(residual, column, slab, True)
    for turn in range(len(order)):
        row, own = order[turn], turn % _CANDIDATES
        old = letters[own] = features[row, column] - first
        store(recent, own * lanes, _letter_costs(features, row, slab, width))
        best, lowest = own, allowed[turn] / 2
        for other in range(min(turn, _CANDIDATES)):
            new = letters[other]
            half_change = (
                recent[own, new] - recent[own, old] + recent[other, old] - recent[other, new]
            )
            if half_change < lowest:
                best, lowest = other, half_change
        new, partner = letters[best], order[turn - (own - best) % _CANDIDATES]
        if new == old:
            continue
        differing = -1
        for j in range(length):
            differing += features[row, j] != features[partner, j]
        if 2 * lowest + 4 * differing > allowed[turn]:
            continue
        store(recent, best * lanes, _letter_costs(features, partner, slab, width))
        half_change = recent[own, new] - recent[own, old] + recent[best, old] - recent[best, new]
        if 2 * half_change + 4 * differing < allowed[turn]:
            for j in range(length):
                if j != column:
                    slab[features[row, j], old] -= 1
                    slab[features[row, j], new] += 1
                    slab[features[partner, j], old] += 1
                    slab[features[partner, j], new] -= 1
            features[row, column], features[partner, column] = first + new, first + old
            letters[own], letters[best] = new, old
            recent[own, old] -= differing
            recent[own, new] += differing
            recent[best, old] += differing
            recent[best, new] -= differing
    _exchange(residual, column, slab, False)


@kernel
def _letter_costs(features: Ints, row: int, slab: Floats, width: Width) -> Any:
    """For each letter, the residuals that it would meet in this row, summed in one vector."""
    costs = filled(0, width)
    for j in range(features.shape[1]):
        costs += load(slab, features[row, j] * len(width), width)
    return costs


@kernel
def _exchange(residual: Floats, column: int, slab: Floats, reading: bool) -> None:
    """Copy one column's pair tables from `residual` to `slab` if `reading`, and otherwise back.

    The slab has a row for each feature and a lane for each of the column's letters.
    """
    q = residual.shape[1]
    length = len(slab) // q
    slab[column * q : (column + 1) * q] = 0
    for other in range(length):
        if other == column:
            continue
        i, j = min(column, other), max(column, other)
        block = residual[i * (2 * length - i - 1) // 2 + j - i - 1]
        for a in range(q):
            for b in range(q):
                first, second = (a, b) if column < other else (b, a)
                if reading:
                    slab[other * q + b, a] = block[first, second]
                else:
                    block[first, second] = slab[other * q + b, a]


def annealing_cost(size: Size) -> Cost:
    """The estimated cost of `anneal` with its default rows and sweeps."""
    seconds = SWEEPS * size.length**2 * (2.5e-9 * ROWS + 3e-9 * size.letters**2)
    return Cost(seconds, size.covariance_bytes + 4 * size.pair_table_bytes)
