"""The layers of our networks, in numpy. Their weights are named as PyTorch names them."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phylocore.compute.work import Work, blocks
from phylocore.domain.arrays import Floats

WEIGHTS_FOLDER = Path(__file__).with_name("weights")
# A tile of about this many cells, unrolled for a convolution, stays in the processor's cache.
_TILE_CELLS = 1024


@dataclass(frozen=True, eq=False)
class Weights:
    """One trained network's float32 arrays, by name."""

    arrays: Mapping[str, Floats]

    def linear(self, name: str, x: Floats) -> Floats:
        """Applied along the last axis."""
        result = x.reshape(-1, x.shape[-1]) @ self.arrays[f"{name}.weight"].T
        result += self.arrays[f"{name}.bias"]
        return result.reshape(*x.shape[:-1], -1)

    def add_block(
        self, name: str, x: Floats, kernel: tuple[int, int], dilation: int, work: Work
    ) -> None:
        """Add a residual convolution of the (rows, columns, channels) array `x` to it in place."""
        above, beside = (dilation * (side // 2) for side in kernel)
        padded = np.zeros((len(x) + 2 * above, x.shape[1] + 2 * beside, x.shape[2]), np.float32)
        np.maximum(x, 0, out=padded[above : above + len(x), beside : beside + x.shape[1]])
        windows = sliding_window_view(padded, (2 * above + 1, 2 * beside + 1), axis=(0, 1))
        taps = windows[..., ::dilation, ::dilation].transpose(0, 1, 3, 4, 2)

        def add(rows: slice) -> None:
            unrolled = taps[rows].reshape(-1, x.shape[1], taps[0, 0].size)
            x[rows] += self.linear(f"{name}.out", relu(self.linear(f"{name}.near", unrolled)))

        work.silent().map(add, row_tiles(x))


@functools.cache
def load_ensemble(path: Path) -> tuple[Weights, ...]:
    """Each array of the file stacks that weight of every network along its first axis."""
    with np.load(path, allow_pickle=False) as file:
        stacks = {name: file[name].astype(np.float32) for name in file.files}
    members = zip(*stacks.values(), strict=True)
    return tuple(Weights(dict(zip(stacks, arrays, strict=True))) for arrays in members)


def row_tiles(x: Floats) -> list[slice]:
    return blocks(len(x), max(_TILE_CELLS // x.shape[1], 1))


def relu(x: Floats) -> Floats:
    return np.maximum(x, 0)


def sigmoid(x: Floats) -> Floats:
    """By way of tanh, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(0.5 * x)
