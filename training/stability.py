"""The stability network in PyTorch. phylocore/predict/mutant_effects.py runs the same in numpy."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout, huber_loss, silu

from phylocore.domain.arrays import Floats
from training.scans import Scan

_WIDTH, _STEPS, _RATE, _DECAY, _NOISE = 64, 700, 0.004, 0.5, 0.3
_SCANS_A_STEP, _COLUMNS_A_SCAN = 6, 24
# How much of a scan's mean error counts. The order of its mutants matters more.
_OFFSET_SHARE = 0.3


class StabilityNetwork(nn.Module):
    """A small network that predicts ΔΔG. A column's features shift and scale each change's."""

    def __init__(self, column_inputs: int, change_inputs: int) -> None:
        super().__init__()
        self.place = nn.Linear(column_inputs, _WIDTH)
        self.mix = nn.Linear(_WIDTH, 2 * _WIDTH)
        self.change = nn.Linear(change_inputs, 2 * _WIDTH)
        self.letters = nn.Parameter(torch.zeros(21, 2 * _WIDTH))
        self.hidden = nn.Linear(_WIDTH, _WIDTH)
        self.out = nn.Linear(_WIDTH, 1)

    def forward(self, columns: Tensor, changes: Tensor) -> Tensor:
        """The (n, q) ΔΔG in kcal/mol, from (n, inputs) `columns` and (n, q, inputs) `changes`."""
        place = dropout(silu(self.place(columns)), 0.1, self.training)
        offset, gain = self.mix(place)[:, None].chunk(2, -1)
        own, scaled = (self.change(changes) + self.letters).chunk(2, -1)
        hidden = silu(offset + own + gain * scaled)
        return self.out(hidden + silu(self.hidden(hidden)))[..., 0]


def fit_stability(scans: Sequence[Scan], chances: Floats, seed: int) -> dict[str, Floats]:
    """Train a network on scans drawn by their `chances`, and return its weights by name.

    The structure is hidden half of the time, so that one network works with or without one.
    """
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    random, tables = np.random.default_rng(seed), list(map(_tables, scans))
    columns, changes, _ = tables[0]
    network = StabilityNetwork(columns.shape[-1], changes.shape[-1])
    optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, _RATE, _STEPS, pct_start=0.1)
    own_inputs = scans[0].features.columns.shape[1]
    for _ in range(_STEPS):
        batch = []
        for drawn in random.choice(len(tables), _SCANS_A_STEP, p=chances):
            shown = random.integers(len(tables[drawn][0]), size=_COLUMNS_A_SCAN)
            columns, changes, ddg = (table[shown] for table in tables[drawn])
            # Noise keeps the network from knowing each column of so few proteins by heart.
            columns[:, :-1] += _NOISE * torch.randn_like(columns[:, :-1])
            columns[:, own_inputs:] *= columns[:, -1:] * (random.random() < 0.5)
            batch.append((columns, changes, ddg))
        optimiser.zero_grad()
        _loss(network, *map(torch.cat, zip(*batch, strict=True))).backward()
        optimiser.step()
        schedule.step()
    return {name: weight.numpy() for name, weight in network.state_dict().items()}


def _tables(scan: Scan) -> tuple[Tensor, ...]:
    """A scan's inputs for columns and for changes, and its (L, q) ΔΔG, NaN where unmeasured."""
    ddg = np.full(scan.features.changes.shape[:2], np.nan, np.float32)
    ddg[scan.columns, scan.letters] = scan.harm
    return tuple(map(torch.from_numpy, (scan.features.of_columns(), scan.features.changes, ddg)))


def _loss(network: StabilityNetwork, columns: Tensor, changes: Tensor, ddg: Tensor) -> Tensor:
    known = ~ddg.isnan().view(_SCANS_A_STEP, -1)
    errors = (network(columns, changes) - ddg.nan_to_num()).view(_SCANS_A_STEP, -1) * known
    offsets = errors.sum(1, keepdim=True) / known.sum(1, keepdim=True).clamp(min=1)
    errors = (errors - (1 - _OFFSET_SHARE) * offsets) * known
    return huber_loss(errors, torch.zeros_like(errors), delta=0.5)
