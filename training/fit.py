"""Training one contact network."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from phylocore.domain.arrays import Floats, Ints
from phylocore.predict.contact_features import ContactFeatures
from phylocore.predict.substitution import PROPERTIES
from training.examples import Example, Random
from training.network import OUTPUTS, ContactNetwork

# How much each output, and each stage's answer, counts in the loss.
_OUTPUT_WEIGHTS = np.array([2, 0.7, 1, 1, 0.5, 0.4, 1, 0.7])
_STAGE_WEIGHTS = (0.2, 0.3, 1.0)
# The number of scores that come before the blocks in a pair's inputs.
_PAIR_SCORES = 9


@dataclass(frozen=True)
class Recipe:
    """The hyperparameters for training one network.

    `rate` is the peak learning rate, and `decay` the weight decay of the matrices. A step shows
    `crop` columns of one example. The last `late_share` of the steps show `late_crop` columns, so
    that the network learns how many contacts a residue has in a whole chain. Without `uses_tree`,
    the inputs that come from the tree are ignored.
    """

    steps: int = 8000
    rate: float = 0.004
    decay: float = 0.05
    crop: int = 96
    late_crop: int = 220
    late_share: float = 0.12
    uses_tree: bool = True


def fit_network(
    examples: Sequence[Example],
    chances: Floats,
    recipe: Recipe,
    seed: int,
    report: Callable[[int, float], None],
) -> dict[str, Floats]:
    """Train a network, and return the moving average of its weights, by name.

    Each step draws one example by its `chances`, and then calls `report` with the step and its
    loss.
    """
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    random = np.random.default_rng(seed)
    columns, pairs, _ = inputs(examples[0].features, np.arange(2))
    network = ContactNetwork(columns.shape[-1], pairs.shape[-1])
    average = AveragedModel(
        network, multi_avg_fn=get_ema_multi_avg_fn(1 - min(15 / recipe.steps, 1))
    )
    named = dict(network.named_parameters())
    matrices = [
        named.pop(name) for name in list(named) if named[name].ndim == 2 and "heads" not in name
    ]
    optimisers = [Muon(matrices, recipe.decay), torch.optim.AdamW(named.values(), weight_decay=0)]
    for step in range(1, recipe.steps + 1):
        done = step / recipe.steps
        example = examples[random.choice(len(examples), p=chances)]
        size = recipe.crop if done < 1 - recipe.late_share else recipe.late_crop
        loss = _loss(network, example, size, random)
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        for optimiser in optimisers:
            optimiser.param_groups[0]["lr"] = recipe.rate * min(
                done / 0.03, 1, (1 - done) / 0.6 + 0.02
            )
            optimiser.step()
        if not recipe.uses_tree:
            _blind_to_tree(network)
        average.update_parameters(network)
        report(step, loss.item())
    return {name: weight.numpy() for name, weight in average.module.state_dict().items()}


@torch.no_grad()
def _blind_to_tree(network: ContactNetwork) -> None:
    """Zero the weights of every input that comes from the tree.

    In the order of `gather_features`, those are a column's first three inputs, and a pair's prior,
    next three scores and first block.
    """
    network.columns.weight[:, :3] = 0
    network.pairs.weight[:, :4] = 0
    network.pairs.weight[:, _PAIR_SCORES : _PAIR_SCORES + PROPERTIES**2] = 0


def inputs(features: ContactFeatures, shown: Ints) -> tuple[Tensor, Tensor, Tensor]:
    """The tensors for `ContactNetwork.forward`: all columns, the `shown` pairs, and `shown`."""
    columns, pairs = (
        features.of_chain(np.arange(len(features.place))),
        features.of_pairs(shown, shown),
    )
    return torch.from_numpy(columns), torch.from_numpy(pairs), torch.from_numpy(shown)


def _loss(network: ContactNetwork, example: Example, size: int, random: Random) -> Tensor:
    """The weighted cross-entropy of every stage's outputs, on a random crop of `size` columns."""
    features, shown = example.features, _crop(len(example.distances), size, random)
    if random.random() < 0.25:
        # Real alignments lack some columns, so a few are dropped here. A filter's drops leave a
        # hole in the numbering. Columns that the file never had leave none, so half of the holes
        # are closed.
        start, count = random.integers(len(shown)), random.integers(1, 5)
        if random.random() < 0.5:
            after = np.arange(len(features.place)) - shown[start]
            features = replace(features, place=features.place - np.clip(after, 0, count))
        shown = np.delete(shown, slice(start, start + count))
    atoms, cutoffs = map(list, zip(*OUTPUTS, strict=True))
    distances = example.distances[np.ix_(shown, shown)][..., atoms].astype(np.float32)
    apart = np.abs(features.place[shown, None] - features.place[shown])[..., None]
    weights = (
        ~np.isnan(distances)
        * np.select([apart >= 12, apart >= 3, apart >= 1], [1, 0.5, 0.15])
        * _OUTPUT_WEIGHTS
    )
    touch, weight = (
        torch.from_numpy(each.astype(np.float32)) for each in (distances < cutoffs, weights)
    )
    stages = network(*inputs(features, shown), backwards=random.random() < 0.5)
    losses = [
        binary_cross_entropy_with_logits(logits, touch, weight, reduction="sum")
        for logits in stages
    ]
    return torch.stack(losses) @ torch.tensor(_STAGE_WEIGHTS) / (100 * len(shown))


def _crop(length: int, size: int, random: Random) -> Ints:
    """A random `size` columns, in one stretch or in two so that distant pairs are seen too."""
    if length <= size:
        return np.arange(length)
    spare, cut = length - size, random.integers(size // 3, size - size // 3)
    # Starts are drawn beyond the ends and clipped, or the ends would seldom be seen.
    if random.random() < 0.3:
        first = second = np.clip(random.integers(-size // 4, spare + size // 4 + 1), 0, spare)
    else:
        first, second = np.sort(np.clip(random.integers(-8, spare + 9, 2), 0, spare))
    return np.r_[first : first + cut, second + cut : second + size]


class Muon(torch.optim.Optimizer):
    """The Muon optimiser: momentum, with each matrix's step made nearly orthogonal.

    It is from Jordan et al. 2024. PyTorch's own version works in bfloat16, which most processors
    only emulate, slowly.
    """

    def __init__(self, matrices: list[Tensor], decay: float) -> None:
        super().__init__(matrices, {"lr": 0.0, "decay": decay})

    @torch.no_grad()
    def step(self) -> None:
        """Update every matrix from its gradient, with Nesterov momentum and weight decay."""
        group = self.param_groups[0]
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 0.05)
            direction = _orthogonal(matrix.grad.lerp(momentum, 0.95))
            matrix.mul_(1 - group["lr"] * group["decay"])
            matrix.sub_(direction, alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonal(matrix: Tensor) -> Tensor:
    """The matrix with every singular value brought near 1, by five Newton-Schulz steps."""
    if len(matrix) > matrix.shape[1]:
        return _orthogonal(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        square = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * square @ square - 4.775 * square) @ matrix
    return matrix
