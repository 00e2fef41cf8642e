"""The contact network in PyTorch. phylocore/predict/contact_network.py runs the same in numpy."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from phylocore.predict.contact_network import COLUMN_DILATIONS, DILATIONS, PATHS

# The atoms (0 for Cβ, 1 for the closest heavy atoms) and the cut-off in Å of each output.
OUTPUTS = ((0, 8.0), (0, 13.0), (0, 6.0), (0, 10.0), (0, 16.0), (0, 20.0), (1, 4.5), (1, 8.0))


def _silent(inputs: int, outputs: int) -> nn.Linear:
    """A layer that starts at zero, so that its residual block starts as the identity."""
    layer = nn.Linear(inputs, outputs)
    nn.init.zeros_(layer.weight)
    nn.init.zeros_(layer.bias)
    return layer


def _convolve(x: Tensor, weight: Tensor, bias: Tensor | None, dilation: int) -> Tensor:
    """`x` is (rows, columns, inputs), and `weight` (outputs, rows, columns, inputs)."""
    padding = [dilation * (side // 2) for side in weight.shape[1:3]]
    image, kernel = x[None].permute(0, 3, 1, 2), weight.permute(0, 3, 1, 2)
    return functional.conv2d(image, kernel, bias, 1, padding, dilation).permute(0, 2, 3, 1)[0]


class Convolution(torch.autograd.Function):
    """A dilated convolution with a backward pass of its own.

    On a CPU, PyTorch's gradient for dilated weights takes three times as long.
    """

    @staticmethod
    def forward(saved: Any, x: Tensor, weight: Tensor, bias: Tensor, dilation: int) -> Tensor:
        """Convolve as `_convolve` does, and keep what the backward pass needs in `saved`."""
        saved.save_for_backward(x, weight)
        saved.dilation = dilation
        return _convolve(x, weight, bias, dilation)

    @staticmethod
    def backward(saved: Any, slope: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        """The gradients for `x`, `weight` and `bias`, from the output's gradient `slope`."""
        (x, weight), step = saved.saved_tensors, saved.dilation
        rows, columns = weight.shape[1:3]
        above, beside = step * (rows // 2), step * (columns // 2)
        # With both arrays padded to one width and flattened, each tap is one matrix product.
        inputs = functional.pad(x, (0, 0, beside, beside, above, above + 1)).flatten(0, 1)
        slopes = functional.pad(slope, (0, 0, 0, 2 * beside)).flatten(0, 1)
        width = x.shape[1] + 2 * beside
        starts = [step * (row * width + column) for row in range(rows) for column in range(columns)]
        taps = [slopes.T @ inputs[start : start + len(slopes)] for start in starts]
        of_x = _convolve(slope, weight.flip(1, 2).permute(3, 1, 2, 0).contiguous(), None, step)
        return of_x, torch.stack(taps, 1).view_as(weight), slope.sum((0, 1)), None


class Block(nn.Module):
    """A residual convolution along the chain (kernel 1 × 5) or over the map (3 × 3)."""

    def __init__(self, width: int, kernel: tuple[int, int], dilation: int, dropout: float) -> None:
        super().__init__()
        self.kernel, self.dilation, self.dropout = kernel, dilation, dropout
        self.near = nn.Linear(kernel[0] * kernel[1] * width, width)
        self.out = _silent(width, width)

    def forward(self, x: Tensor) -> Tensor:
        """The (rows, columns, width) array `x` plus its convolution."""
        width = x.shape[-1]
        weight = self.near.weight.view(width, *self.kernel, width)
        hidden = Convolution.apply(x.relu(), weight, self.near.bias, self.dilation).relu()
        # Dropping whole channels is the same as dropping their weights, which is far cheaper.
        kept = functional.dropout(torch.ones(width), self.dropout, self.training)
        return x + functional.linear(hidden, self.out.weight * kept, self.out.bias)


class SecondLook(nn.Module):
    """A layer that feeds the map predicted so far back into the next stage.

    It tells each pair which neighbours its two residues share, and how many contacts each has
    already. Every sum is over likely neighbours only, so that none grows with the chain's length.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = nn.Linear(width, 2 * PATHS)
        self.paths = _silent(PATHS + len(OUTPUTS), width)
        self.mirror = _silent(width, width)
        self.totals = _silent(2 * PATHS + len(OUTPUTS), 2 * width)

    def forward(self, x: Tensor, logits: Tensor) -> Tensor:
        """The (n, n, width) map `x`, plus what is read from the last stage's `logits`."""
        chances = logits.sigmoid()
        links = self.gates(x).sigmoid() * chances[..., :2].repeat(1, 1, PATHS)
        first, second = links.permute(2, 0, 1).contiguous().split(PATHS)
        shared = (first @ second.transpose(1, 2)).permute(1, 2, 0).log1p()
        totals = torch.cat([links.sum(1), chances.sum(1)], -1).log1p() - 1.5
        of_i, of_j = self.totals(totals).chunk(2, -1)
        paths = self.paths(torch.cat([shared, chances], -1))
        return x + paths + self.mirror(x.relu()).transpose(0, 1) + (of_i[:, None] + of_j)


class ContactNetwork(nn.Module):
    """Convolutions along the chain, and then stages of convolutions over the map of pairs.

    Each stage predicts all the `OUTPUTS`, and a `SecondLook` passes its answer to the next. The
    numpy version finds the weights by these attributes' names.
    """

    def __init__(
        self, column_inputs: int, pair_inputs: int, width: int = 32, dropout: float = 0.1
    ) -> None:
        super().__init__()
        self.columns = nn.Linear(column_inputs, width)
        self.chain = nn.Sequential(*(Block(width, (1, 5), d, 0.25) for d in COLUMN_DILATIONS))
        self.spread = nn.Linear(width, 4 * width)
        self.pairs = nn.Linear(pair_inputs, width)
        self.backwards = nn.Parameter(torch.zeros(width))
        self.stages = nn.ModuleList(
            nn.Sequential(*(Block(width, (3, 3), d, dropout) for d in stage)) for stage in DILATIONS
        )
        self.heads = nn.ModuleList(nn.Linear(width, len(OUTPUTS)) for _ in DILATIONS)
        self.looks = nn.ModuleList(SecondLook(width) for _ in DILATIONS[1:])
        for head in self.heads:
            nn.init.constant_(head.bias, -2.0)

    def forward(
        self, columns: Tensor, pairs: Tensor, shown: Tensor, backwards: bool = False
    ) -> list[Tensor]:
        """Each stage's (n, n, outputs) logits, for the n columns whose indices are `shown`.

        `columns` covers the whole chain, and `pairs` only the shown columns. A map read `backwards`
        looks nearly as natural as the map itself, so reading both ways doubles the data.
        """
        along = self.chain(self.columns(columns)[None])[0, shown].relu()
        along = functional.dropout(along, 0.1, self.training)
        of_i, of_j, times_i, times_j = self.spread(along).chunk(4, -1)
        x = self.pairs(pairs) + of_i[:, None] + of_j + times_i[:, None] * times_j
        if backwards:
            x = (x + self.backwards).flip(0, 1)
        outputs: list[Tensor] = []
        for number, (stage, head) in enumerate(zip(self.stages, self.heads, strict=True)):
            x = stage(self.looks[number - 1](x, outputs[-1]) if number else x)
            logits = head(x.relu())
            outputs.append(logits + logits.transpose(0, 1))
        return [logits.flip(0, 1) if backwards else logits for logits in outputs]
