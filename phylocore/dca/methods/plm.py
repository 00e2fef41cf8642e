"""Pseudo-likelihood maximisation (plmDCA): one softmax regression for each site.

Each coupling is the mean of its two estimates in the zero-sum gauge.
"""

import threading

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.descent import minimise
from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, OneHot
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.dca.counts import count_profile
from phylocore.dca.methods.regressions import Regressions
from phylocore.dca.methods.tree_effect import TreeEffect
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats, pair_count
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import WeightedSequences

# These leave proteins' scores correlated with a fully converged fit's at better than 0.999.
_TOLERANCE, _TREE_TOLERANCE = 0.04, 0.022


def default_penalty(length: int) -> float:
    """The λ that multiplies each site's ΣJ², for an alignment of `length` columns.

    Above its floor it is equivalent to other tools' λ_J = 0.2(L − 1).
    """
    return max(0.1 * (length - 1), 8.0)


def fit_plm(data: WeightedSequences, options: FitOptions, work: Work = SERIAL) -> PottsModel:
    """The plmDCA model of the weighted sequences, with the same penalty on every pair."""
    return fit_regressions(data, default_penalty(data.length) * options.regularisation, work=work)


def plm_cost(size: Size, nodes: int = 0) -> Cost:
    """The estimated cost of a plmDCA fit. With a tree effect, `nodes` is the size of its tree."""
    panels = size.length / (LANES // size.letters)
    parameter_rows = size.length * size.letters + nodes
    seconds = panels * (3e-8 * size.cells + 1e-6 * (size.depth + 2 * parameter_rows))
    a_thread = 4 * LANES * (6 * parameter_rows + size.depth)
    return Cost(seconds, size.pair_table_bytes + 6 * size.cells, a_thread)


def fit_regressions(
    data: WeightedSequences,
    penalty: float | Floats,
    *,
    effect: TreeEffect | None = None,
    tolerance: float | None = None,
    work: Work = SERIAL,
) -> PottsModel:
    """The model that minimises −Σ w·log P(A_i | rest) + penalty·ΣJ² + 0.01·Σh² at every site.

    `penalty` is one number, or an (L, L) table with one for each pair. `effect` adds a term that
    drifts along the tree to the logits, and is no part of the model returned. `tolerance` is passed
    to `minimise`.
    """
    length, q = data.length, data.alphabet.size
    if tolerance is None:
        # With fewer letters the data fix each parameter more closely, and a fit costs less.
        tolerance = (_TREE_TOLERANCE if effect else _TOLERANCE) * min(q / 21, 1)
    design, frequencies = OneHot(data.codes, q), count_profile(data).sites
    fields = np.zeros((length, q))
    couplings = np.zeros((pair_count(length), q, q), np.float32)
    penalties, lock = np.broadcast_to(penalty, (length, length)), threading.Lock()

    def fit(sites: slice) -> None:
        problem = Regressions(data, design, frequencies, sites, penalties, effect)
        solution = minimise(problem.fill_gradient, problem.start(), tolerance)
        problem.unscale(solution)
        for lane, site in enumerate(range(sites.start, sites.stop)):
            fields[site] = problem.fields[lane * q : (lane + 1) * q]
            with lock:
                _add_estimate(problem.couplings, lane * q, site, fields[site], couplings)

    work.map(fit, blocks(length, LANES // q))
    return PottsModel(data.alphabet, fields - fields.mean(axis=1, keepdims=True), couplings)


@kernel
def _add_estimate(panel: Floats, lane: int, site: int, fields: Floats, couplings: Floats) -> None:
    """Move one site's regression to the zero-sum gauge and add half of it to the couplings."""
    q = len(fields)
    length = len(panel) // q
    for other in range(length):
        if other == site:
            continue
        i, j = min(site, other), max(site, other)
        block = couplings[i * (2 * length - i - 1) // 2 + j - i - 1]
        estimate = panel[other * q : (other + 1) * q, lane : lane + q]
        for b in range(q):
            mean = np.float32(0)
            for a in range(q):
                mean += estimate[b, a] / q
            for a in range(q):
                estimate[b, a] -= mean
        for a in range(q):
            mean = np.float32(0)
            for b in range(q):
                mean += estimate[b, a] / q
            fields[a] += mean
            for b in range(q):
                estimate[b, a] = (estimate[b, a] - mean) / 2
        # Plain additions, so that it cannot matter which of the two estimates comes first.
        for a in range(q):
            for b in range(q):
                block[a, b] += estimate[b, a] if site < other else estimate[a, b]
