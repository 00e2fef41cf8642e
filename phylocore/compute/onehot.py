"""Products with the one-hot matrix Z of an alignment, which has M rows and Lq columns.

Z multiplies *panels*: float32 arrays `LANES` wide, so that one row of a panel is a few vector
registers and both products are sums of rows. Each column's commonest letter is left out of the sums
and restored afterwards, which saves about 40% of them on proteins.

Reading memory limits the speed, so the panel is rounded to 16-bit integers, which halves the reads.
A `coarse` product stops there, which is precise enough for an optimiser. Otherwise a second pass
sums what was rounded off.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import (
    aligned_empty,
    aligned_zeros,
    filled,
    larger,
    load,
    store,
    store_packed,
    sum_packed_rows,
    width_for,
)
from phylocore.compute.work import Work, blocks

Array = np.ndarray[Any, Any]
LANES = 64
_HALF = LANES // 2
PANEL = width_for(LANES)
# Rows of a panel that are summed from at one time: few enough to stay in the L2 cache.
_TILE = 4096


def new_panel(rows: int) -> Array:
    """A float32 (rows, `LANES`) array of zeros that starts on a cache line."""
    return aligned_zeros((rows, LANES))


class OneHot:
    """The one-hot matrix Z of the (M, L) `codes`, held as lists of its entries.

    Its Lq columns are called features. Letter a of column i is feature i·q + a.
    """

    def __init__(self, codes: Array, letters: int) -> None:
        self.codes, self.letters = codes, letters
        self.depth, self.length = codes.shape
        self.features = self.length * letters
        self._common = np.array([np.bincount(column).argmax() for column in codes.T])
        self._by_row = _sum_lists(codes, letters, self._common, False)
        self._by_feature = _sum_lists(codes, letters, self._common, True)

    def times(self, panel: Array, out: Array, *, coarse: bool = False) -> None:
        """Set `out` (M rows) to Z·panel. Overwrites `panel` (Lq rows)."""
        base = np.empty(LANES, np.float32)
        _subtract_common(panel, self.letters, self._common, base)
        _sum_rows(panel, self._by_row, base, out, coarse)

    def transposed_times(self, panel: Array, out: Array, *, coarse: bool = False) -> None:
        """Set `out` (Lq rows) to Zᵀ·panel, for a `panel` of M rows."""
        totals = _sum_rows(panel, self._by_feature, np.zeros(LANES, np.float32), out, coarse)
        _restore_common(totals, self.letters, self._common, out)

    def gram(self, weigh: Callable[[Array], Array], work: Work) -> Array:
        """The float32 (Lq, Lq) matrix Zᵀ·W·Z, for a symmetric M × M matrix W.

        `weigh(panel)` returns W·panel, and may overwrite the panel.
        """
        result = np.empty((self.features, self.features), np.float32)

        def fill(features: slice) -> None:
            panel, product = new_panel(self.depth), new_panel(self.features)
            chosen = np.arange(features.start, features.stop)
            panel[:, : len(chosen)] = self.codes[:, chosen // self.letters] == chosen % self.letters
            self.transposed_times(weigh(panel), product)
            result[features] = product[:, : len(chosen)].T

        work.map(fill, blocks(self.features, LANES))
        return result


def _sum_rows(
    panel: Array, lists: tuple[Array, Array], base: Array, out: Array, coarse: bool
) -> Array:
    """Set each row of `out` to `base` plus the rows of `panel` in its list.

    Returns the sum of all the panel's rows, which costs nothing while it is being read.
    """
    units, totals, unused = np.empty((3, LANES), np.float32)
    words = aligned_empty((len(panel), _HALF), np.int32)
    remainder = panel if coarse else panel.copy()
    _pack(remainder, units, totals, words, not coarse)
    _add_packed_rows(words, units, *lists, base, True, out)
    if not coarse:
        _pack(remainder, units, unused, words, False)
        _add_packed_rows(words, units, *lists, base, False, out)
    return totals


@kernel
def _pack(panel: Array, units: Array, totals: Array, words: Array, leave_remainder: bool) -> None:
    """Round each lane to multiples of a unit of its own, laid out for `sum_packed_rows`."""
    largest, everything = filled(1e-20, PANEL), filled(0, PANEL)
    for start in range(0, len(panel), 64):  # in runs, to limit rounding error
        run = filled(0, PANEL)
        for row in range(start, min(start + 64, len(panel))):
            values = load(panel, row * LANES, PANEL)
            largest = larger(larger(values, 0 - values), largest)
            run += values
        everything += run
    unit, scale = largest / 32_000, 32_000 / largest
    store(units, 0, unit)
    store(totals, 0, everything)
    for row in range(len(panel)):
        values = load(panel, row * LANES, PANEL)
        rounded = store_packed(words, row * _HALF, values * scale)
        if leave_remainder:
            store(panel, row * LANES, values - rounded * unit)


@kernel
def _add_packed_rows(
    words: Array, units: Array, bounds: Array, rows: Array, base: Array, afresh: bool, out: Array
) -> None:
    """Add the listed rows to `out` or, if `afresh`, to `base`."""
    for tile in range((len(bounds) - 1) // len(out)):
        for target in range(len(out)):
            slot, at = tile * len(out) + target, target * LANES
            sums = sum_packed_rows(
                words, tile * _TILE * _HALF, rows, bounds[slot], bounds[slot + 1]
            )
            before = load(base, 0, PANEL) if afresh and tile == 0 else load(out, at, PANEL)
            store(out, at, before + sums * load(units, 0, PANEL))


def _sum_lists(codes: Array, letters: int, common: Array, transposed: bool) -> tuple[Array, Array]:
    """For each tile of the source panel and each target row, the source rows to add."""
    shape = (len(codes), codes.shape[1] * letters)
    targets, sources = shape[::-1] if transposed else shape
    bounds = np.zeros(-(-sources // _TILE) * targets + 1, np.int64)
    rows = np.empty(np.count_nonzero(codes != common.astype(np.uint8)), np.uint16)
    _fill_sum_lists(codes, letters, common, transposed, targets, bounds, rows)
    return bounds, rows


@kernel
def _fill_sum_lists(
    codes: Array,
    letters: int,
    common: Array,
    transposed: bool,
    targets: int,
    bounds: Array,
    rows: Array,
) -> None:
    for counting in (True, False):
        for m in range(codes.shape[0]):
            for i in range(codes.shape[1]):
                if codes[m, i] != common[i]:
                    feature = i * letters + codes[m, i]
                    target, source = (feature, m) if transposed else (m, feature)
                    slot = source // _TILE * targets + target + 1
                    if not counting:
                        rows[bounds[slot]] = source % _TILE
                    bounds[slot] += 1
        if counting:
            start = 0
            for slot in range(1, len(bounds)):
                start, bounds[slot] = start + bounds[slot], start


@kernel
def _subtract_common(panel: Array, letters: int, common: Array, base: Array) -> None:
    """Make each commonest letter's row zero, and set `base` to the sum of what they held."""
    taken = filled(0, PANEL)
    for i in range(len(common)):
        reference = load(panel, (i * letters + common[i]) * LANES, PANEL)
        taken += reference
        for feature in range(i * letters, (i + 1) * letters):
            store(panel, feature * LANES, load(panel, feature * LANES, PANEL) - reference)
    store(base, 0, taken)


@kernel
def _restore_common(totals: Array, letters: int, common: Array, out: Array) -> None:
    """Fill in each commonest letter's row: `totals`, less the column's other letters' rows."""
    for i in range(len(common)):
        rest = load(totals, 0, PANEL)
        for feature in range(i * letters, (i + 1) * letters):
            rest -= load(out, feature * LANES, PANEL)
        store(out, (i * letters + common[i]) * LANES, rest)
