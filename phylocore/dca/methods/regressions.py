"""plmDCA's objective for as many sites as fit in one panel: three for proteins.

Inputs are centred and parameters scaled by their expected curvature, so that the optimiser
needs some twenty evaluations.
"""

from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, OneHot, new_panel
from phylocore.compute.vectors import filled, float_from_bits, load, store, total
from phylocore.dca.methods.tree_effect import Drift, TreeEffect
from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.training import WeightedSequences

FIELD_PENALTY = 0.01
# A fitted model is surer of each letter than the profile is, which flattens the objective.
_CURVATURE_LEFT = 0.2


class Regressions:
    """Parameter rows are: Lq couplings, one of intercepts, then the tree's nodes.

    `penalties` is (L, L): the λ of each pair's couplings.
    """

    def __init__(
        self,
        data: WeightedSequences,
        design: OneHot,
        frequencies: Floats,
        sites: slice,
        penalties: Floats,
        effect: TreeEffect | None,
    ) -> None:
        q = data.alphabet.size
        self._design, self._letters = design, q
        self._weights = data.weights.astype(np.float32)
        self._observed = np.ascontiguousarray(data.codes[:, sites])
        self._means = frequencies.ravel().astype(np.float32)
        outputs = np.zeros(LANES, np.float32)
        used = (sites.stop - sites.start) * q
        outputs[:used] = np.maximum(frequencies[sites].ravel(), 0.1 / data.size)
        self._outputs = outputs[:used]
        variance = outputs * (1 - outputs) + (outputs > 0) * 1e-3 / data.size
        expected = _CURVATURE_LEFT * data.size * variance
        curvature = np.outer(self._means * (1 - self._means), expected)
        self._scale = new_panel(design.features + 1)
        self._penalties = new_panel(data.length) + 1
        self._penalties[:, :used] = np.repeat(penalties[:, sites], q, axis=1)
        self._scale[:-1] = (curvature + 2 * np.repeat(self._penalties, q, axis=0)) ** -0.5
        self._scale[-1] = (expected + 2 * FIELD_PENALTY) ** -0.5
        self._scale[:, used:] = 0
        for lane, site in enumerate(range(sites.start, sites.stop)):
            self._scale[site * q : (site + 1) * q, lane * q : (lane + 1) * q] = 0
        self._drift = Drift(effect, sites, q, data.weights, variance) if effect else None
        self._logits = new_panel(design.depth)
        self.couplings = new_panel(design.features)
        self.fields = np.zeros(LANES, np.float32)

    def start(self) -> Floats:
        """The independent-site model."""
        rows = len(self._scale)
        x = new_panel(rows + (self._drift.size if self._drift else 0))
        logs = np.log(self._outputs).reshape(-1, self._letters)
        centred = (logs - logs.mean(axis=1, keepdims=True)).ravel()
        x[rows - 1, : len(centred)] = centred / self._scale[-1, : len(centred)]
        return x

    def unscale(self, x: Floats) -> None:
        """Set `couplings` and `fields` from scaled parameters."""
        _unscale(x, self._scale, self._means, self.couplings, self.fields)

    def objective(self, x: Floats, gradient: Floats) -> float:
        rows, logits = len(self._scale), self._logits
        self.unscale(x)
        value = _penalty(self.couplings, self._penalties)
        value += FIELD_PENALTY * float(self.fields @ self.fields)
        self._design.times(self.couplings, logits, coarse=True)
        if self._drift:
            value += self._drift.add_to(logits, x[rows:])
        value += _softmax_residuals(
            logits, self.fields, self._observed, self._weights, self._letters
        )
        self._design.transposed_times(logits, gradient[: rows - 1], coarse=True)
        _scale_gradient(
            x, self._scale, self._means, self.fields, self._penalties, self._letters, gradient
        )
        if self._drift:
            self._drift.fill_gradient(logits, x[rows:], gradient[rows:])
        return value


@kernel
def _unscale(x: Floats, scale: Floats, means: Floats, couplings: Floats, fields: Floats) -> None:
    last = len(means) * LANES
    intercepts = load(x, last, PANEL) * load(scale, last, PANEL)
    for feature in range(len(means)):
        row = load(x, feature * LANES, PANEL) * load(scale, feature * LANES, PANEL)
        store(couplings, feature * LANES, row)
        intercepts -= means[feature] * row
    store(fields, 0, intercepts)


@kernel
def _penalty(couplings: Floats, penalties: Floats) -> float:
    letters, value = len(couplings) // len(penalties), 0.0
    for column in range(len(penalties)):
        squares = filled(0, PANEL)
        for feature in range(column * letters, (column + 1) * letters):
            row = load(couplings, feature * LANES, PANEL)
            squares += row * row
        value += total(squares * load(penalties, column * LANES, PANEL))
    return value


@kernel
def _scale_gradient(
    x: Floats,
    scale: Floats,
    means: Floats,
    fields: Floats,
    penalties: Floats,
    letters: int,
    gradient: Floats,
) -> None:
    """Turn Zᵀ·residuals into the whole gradient: the transpose of `_unscale`, plus penalties."""
    by_fields = 2 * FIELD_PENALTY * load(fields, 0, PANEL)
    for feature in range(letters):  # every row has exactly one of the first column's letters
        by_fields += load(gradient, feature * LANES, PANEL)
    for feature in range(len(means)):
        at = feature * LANES
        factor = load(scale, at, PANEL)
        penalty = load(penalties, feature // letters * LANES, PANEL)
        raw = load(gradient, at, PANEL) + 2 * penalty * factor * load(x, at, PANEL)
        store(gradient, at, factor * (raw - means[feature] * by_fields))
    store(gradient, len(means) * LANES, by_fields * load(scale, len(means) * LANES, PANEL))


@kernel
def _exp(x: Any) -> Any:
    """exp(x) to float32 precision, in a form that LLVM can vectorise."""
    single = np.float32
    x = min(max(x, single(-60)), single(60)) * single(1.442695041)
    whole = np.floor(x + single(0.5))
    r = (x - whole) * single(0.6931471806)
    series = single(1 / 24) + r * (single(1 / 120) + r * single(1 / 720))
    series = single(1) + r * (single(1) + r * (single(0.5) + r * (single(1 / 6) + r * series)))
    return series * float_from_bits(np.int32((np.int32(whole) + np.int32(127)) << np.int32(23)))


@kernel
def _softmax_residuals(
    logits: Floats, fields: Floats, observed: Codes, weights: Floats, letters: int
) -> float:
    """Replace logits by w·(P − observed), and return −Σ w·log P(observed)."""
    sites = observed.shape[1]
    lanes_of = np.zeros((sites, LANES), np.float32)
    for site in range(sites):
        for letter in range(letters):
            lanes_of[site, site * letters + letter] = 1
    flat, loss = logits.reshape(-1), 0.0
    for start in range(0, len(logits), 64):
        stop = min(start + 64, len(logits))
        for m in range(start, stop):
            store(logits, m * LANES, load(logits, m * LANES, PANEL) + load(fields, 0, PANEL))
        for n in range(np.uint64(start * LANES), np.uint64(stop * LANES)):
            flat[n] = _exp(flat[n])
        for m in range(start, stop):
            odds, factors, likelihood = load(logits, m * LANES, PANEL), filled(0, PANEL), 1.0
            for site in range(sites):
                lanes = load(lanes_of, site * LANES, PANEL)
                inverse = np.float32(1) / total(odds * lanes)
                likelihood *= logits[m, site * letters + observed[m, site]] * inverse
                factors += inverse * lanes
            store(logits, m * LANES, odds * factors * weights[m])
            for site in range(sites):
                logits[m, site * letters + observed[m, site]] -= weights[m]
            loss -= weights[m] * np.log(likelihood)
    return loss
