"""The layers of our networks, in numpy and numba. Their weights are named as PyTorch names them."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import Width, aligned_empty, load, store, width_for
from phylocore.compute.work import Work, blocks
from phylocore.domain.arrays import Floats, Ints

WEIGHTS_FOLDER = Path(__file__).with_name("weights")
# Threads take tiles of about this many cells: few enough for the processor's cache.
_TILE_CELLS = 4096


@dataclass(frozen=True, eq=False)
class Weights:
    """One trained network's float32 arrays, by name."""

    arrays: Mapping[str, Floats]

    def linear(self, name: str, x: Floats) -> Floats:
        """Apply the dense layer `name` along the last axis of `x`."""
        result = x.reshape(-1, x.shape[-1]) @ self.arrays[f"{name}.weight"].T
        result += self.arrays[f"{name}.bias"]
        return result.reshape(*x.shape[:-1], -1)

    def add_block(
        self, name: str, x: Floats, shape: tuple[int, int], dilation: int, work: Work
    ) -> None:
        """Add a residual convolution of the (rows, columns, channels) array `x` to it in place.

        `shape` is the rows and columns of the convolution's window.
        """
        height, length, channels = x.shape
        above, beside = (dilation * (side // 2) for side in shape)
        # The kernel works on two cells at once, and so may read one past the end of a row.
        padded = np.zeros((height + 2 * above, length + 2 * beside + 1, channels), np.float32)
        inside, tiles = padded[above : above + height, beside : beside + length], row_tiles(x)
        work.silent().map(lambda rows: np.maximum(x[rows], 0, out=inside[rows]), tiles)
        taps = [dilation * (a * padded.shape[1] + b) * channels for a, b in np.ndindex(shape)]
        near, out = (self._stacked(f"{name}.{layer}") for layer in ("near", "out"))

        def add(rows: slice) -> None:
            window = (padded[rows.start :].ravel(), padded.shape[1], np.array(taps), np.array([0]))
            hidden = np.empty(2 * channels, np.float32)
            _add_rows(x[rows], *window, near, out, hidden, width_for(channels))

        work.silent().map(add, tiles)

    def _stacked(self, name: str) -> Floats:
        """The layer `name` as the kernel reads it: a row of weights for each input, then biases."""
        weight, bias = self.arrays[f"{name}.weight"], self.arrays[f"{name}.bias"]
        stacked = aligned_empty((weight.shape[1] + 1, len(bias)))
        stacked[:-1], stacked[-1] = weight.T, bias
        return stacked


@kernel
def _add_rows(
    x: Floats,
    source: Floats,
    stride: int,
    taps: Ints,
    itself: Ints,
    near: Floats,
    out: Floats,
    hidden: Floats,
    width: Width,
) -> None:
    """`source` is the padded input, flat, with `stride` cells in a row. `taps` are the offsets of a
    cell's window in it, and `itself` is a window of one cell. Two cells share each row of weights
    that is loaded; a third would not fit in AVX2's registers."""
    channels = len(width)
    for row in range(x.shape[0]):
        for cell in range(0, x.shape[1], 2):
            start = (row * stride + cell) * channels
            _two_cells(source, start, taps, near, hidden, width)
            for at in range(2 * channels):
                hidden[at] = max(hidden[at], 0)
            # A literal 0 would make numba compile the function a second time.
            _two_cells(hidden, 0 * start, itself, out, hidden, width)
            for other in range(min(2, x.shape[1] - cell)):
                here = (row * x.shape[1] + cell + other) * channels
                store(x, here, load(x, here, width) + load(hidden, other * channels, width))


@kernel
def _two_cells(
    source: Floats, start: int, taps: Ints, weights: Floats, result: Floats, width: Width
) -> None:
    channels = len(width)
    first = second = load(weights, weights.size - channels, width)
    for number in range(len(taps)):
        at = start + taps[number]  # Unsigned indices below spare numba's check for negative ones.
        for channel in range(channels):
            own = load(weights, (number * channels + channel) * channels, width)
            first += own * source[np.uint64(at + channel)]
            second += own * source[np.uint64(at + channels + channel)]
    store(result, 0, first)
    store(result, channels, second)


@functools.cache
def load_ensemble(path: Path) -> tuple[Weights, ...]:
    """The networks stored in an .npz file. They are cached, so callers must not change them.

    Each array of the file stacks one named weight of every network along its first axis.
    """
    with np.load(path, allow_pickle=False) as file:
        stacks = {name: file[name].astype(np.float32) for name in file.files}
    members = zip(*stacks.values(), strict=True)
    return tuple(Weights(dict(zip(stacks, arrays, strict=True))) for arrays in members)


def row_tiles(x: Floats) -> list[slice]:
    """Slices of the rows of the map `x`, each small enough for the processor's cache."""
    return blocks(len(x), max(_TILE_CELLS // x.shape[1], 1))


def relu(x: Floats) -> Floats:
    """A copy of `x` with its negative entries set to 0."""
    return np.maximum(x, 0)


def sigmoid(x: Floats) -> Floats:
    """The logistic function 1 / (1 + exp(−x)), computed through tanh so that it cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * x)
