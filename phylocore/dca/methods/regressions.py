"""plmDCA's objective for several sites at once.

A panel is a float32 array with `LANES` columns, called lanes. Each site takes q lanes, so one panel
holds three sites of a protein. Inputs are centred and parameters scaled by their expected
curvature, so that the optimiser needs some twenty evaluations.
"""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.onehot import LANES, PANEL, OneHot, new_panel
from phylocore.compute.vectors import exponential, filled, inverse_root, load, store, total
from phylocore.dca.methods.tree_effect import Drift, TreeEffect
from phylocore.domain.arrays import Codes, Floats
from phylocore.domain.training import WeightedSequences

FIELD_PENALTY = 0.01
# A fitted model is surer of each letter than the profile is, which flattens the objective.
_CURVATURE_LEFT = 0.2


class Regressions:
    """The softmax regressions of the columns `sites` on all the other columns.

    The parameters are one panel: Lq rows of couplings, a row of intercepts and, with an `effect`, a
    row for each node of its tree. `design` is the one-hot alignment, `frequencies` is its (L, q)
    profile, and `penalties` (L, L) holds the λ of each pair's couplings.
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
        count = sites.stop - sites.start
        # For each row and site, the lane of the letter that the row has there.
        self._observed = np.add(
            data.codes[:, sites], q * np.arange(count, dtype=np.uint8), order="C"
        )
        self._lanes_of = new_panel(count)
        self._lanes_of[:] = np.arange(LANES) // q == np.arange(count)[:, None]
        self._means = frequencies.ravel().astype(np.float32)
        outputs = np.zeros(LANES, np.float32)
        used = count * q
        outputs[:used] = np.maximum(frequencies[sites].ravel(), 0.1 / data.size)
        self._outputs = outputs[:used]
        variance = outputs * (1 - outputs) + (outputs > 0) * 1e-3 / data.size
        expected = _CURVATURE_LEFT * data.size * variance
        self._scale = new_panel(design.features + 1)
        self._penalties = new_panel(data.length) + 1
        self._penalties[:, :used] = np.repeat(penalties[:, sites], q, axis=1)
        _scale_by_curvature(self._means, expected.astype(np.float32), self._penalties, self._scale)
        self._scale[-1] = (expected + 2 * FIELD_PENALTY) ** -0.5
        self._scale[:, used:] = 0
        for lane, site in enumerate(range(sites.start, sites.stop)):
            self._scale[site * q : (site + 1) * q, lane * q : (lane + 1) * q] = 0
        self._drift = Drift(effect, sites, q, data.weights, variance) if effect else None
        self._logits = new_panel(design.depth)
        self.couplings = new_panel(design.features)
        self.fields = np.zeros(LANES, np.float32)

    def start(self) -> Floats:
        """The scaled parameters of the independent-site model, from which the optimiser starts."""
        rows = len(self._scale)
        x = new_panel(rows + (self._drift.size if self._drift else 0))
        logs = np.log(self._outputs).reshape(-1, self._letters)
        centred = (logs - logs.mean(axis=1, keepdims=True)).ravel()
        x[rows - 1, : len(centred)] = centred / self._scale[-1, : len(centred)]
        return x

    def unscale(self, x: Floats) -> None:
        """Set `couplings` and `fields` from scaled parameters."""
        _unscale(x, self._scale, self._means, self.couplings, self.fields)

    def fill_gradient(self, x: Floats, gradient: Floats) -> None:
        """Fill `gradient` with that of the penalised negative log-likelihood at the scaled `x`."""
        rows, logits = len(self._scale), self._logits
        self.unscale(x)
        self._design.times(self.couplings, logits, coarse=True)
        if self._drift:
            self._drift.add_to(logits, x[rows:])
        _softmax_residuals(logits, self.fields, self._observed, self._weights, self._lanes_of)
        self._design.transposed_times(logits, gradient[: rows - 1], coarse=True)
        _scale_gradient(
            x, self._scale, self._means, self.fields, self._penalties, self._letters, gradient
        )
        if self._drift:
            self._drift.fill_gradient(logits, x[rows:], gradient[rows:])


@kernel
def _scale_by_curvature(means: Floats, expected: Floats, penalties: Floats, scale: Floats) -> None:
    """Set each coupling's scale to the inverse root of its expected curvature."""
    letters = len(means) // len(penalties)
    for feature in range(len(means)):
        curvature = means[feature] * (1 - means[feature]) * load(expected, 0, PANEL)
        penalty = load(penalties, feature // letters * LANES, PANEL)
        store(scale, feature * LANES, inverse_root(curvature + 2 * penalty))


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
def _softmax_residuals(
    logits: Floats, fields: Floats, observed: Codes, weights: Floats, lanes_of: Floats
) -> None:
    """Replace logits by w·(P − observed). Row s of `lanes_of` is 1 in the lanes of site s."""
    sites = observed.shape[1]
    for m in range(len(logits)):
        odds = exponential(load(logits, m * LANES, PANEL) + load(fields, 0, PANEL))
        factors = filled(0, PANEL)
        for site in range(sites):
            lanes = load(lanes_of, site * LANES, PANEL)
            factors += weights[m] / total(odds * lanes) * lanes
        store(logits, m * LANES, odds * factors)
        for site in range(sites):
            logits[m, observed[m, site]] -= weights[m]
