"""Saving weights, and with them a probe: a small family's features and PyTorch's answers.

From a probe the tests can tell, without PyTorch, that the package still computes the features that
the weights were trained on, and that its numpy networks agree with the trained ones.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

import phylocore
from phylocore.analysis.api import Analysis
from phylocore.domain.family import Family
from phylocore.predict.layers import load_ensemble
from phylocore.predict.mutant_effects import STABILITY_WEIGHTS
from training.fit import inputs
from training.network import ContactNetwork
from training.stability import StabilityNetwork

_PROBES = Path(__file__).parents[1] / "tests" / "predict"


def save_ensemble(path: Path, members: Sequence[Mapping[str, Any]], kind: type) -> None:
    """Save each member's weights by name, with dtype `kind`, for `load_ensemble` to read."""
    stacks = {name: np.array([member[name] for member in members], kind) for name in members[0]}
    np.savez_compressed(path, **stacks)


def write_contact_probe(weights: Path) -> None:
    """Write the probe for the contact networks in the file `weights` to tests/predict.

    Its family is 28 columns of every 14th row of the rhomboid sample.
    """
    whole = phylocore.sample("rhomboid").family.alignment
    alignment = whole.take_rows(np.arange(0, whole.depth, 14)).take_columns(np.arange(50, 78))
    analysis = Analysis(Family.of(alignment))
    features = analysis.get(analysis.prediction.contact_features)
    given, logits = inputs(features, np.arange(alignment.length)), []
    network = ContactNetwork(given[0].shape[-1], given[1].shape[-1]).eval()
    for member in load_ensemble(weights):
        network.load_state_dict({name: torch.tensor(each) for name, each in member.arrays.items()})
        with torch.no_grad():
            logits.append(
                [network(*given, backwards)[-1][..., 0].numpy() for backwards in (False, True)]
            )
    np.savez_compressed(
        _PROBES / "contacts_probe.npz", codes=alignment.codes, logits=logits, **asdict(features)
    )


def write_mutant_probe() -> None:
    """Write the probe for the package's stability networks to tests/predict.

    Its family is every 14th row of the rhomboid sample, with its structure. Only every fifth column
    is stored.
    """
    whole = phylocore.sample("rhomboid").family
    alignment = whole.alignment.take_rows(np.arange(0, whole.alignment.depth, 14))
    analysis = Analysis(replace(whole, alignment=alignment, tree=None))
    features = analysis.get(analysis.prediction.mutant_features)
    columns, changes = (
        torch.from_numpy(each[::5]) for each in (features.of_columns(), features.changes)
    )
    network, ddg = StabilityNetwork(columns.shape[-1], changes.shape[-1]).eval(), []
    for member in load_ensemble(STABILITY_WEIGHTS):
        network.load_state_dict({name: torch.tensor(each) for name, each in member.arrays.items()})
        with torch.no_grad():
            ddg.append(network(columns, changes).numpy())
    thinned = {name: each[::5] for name, each in asdict(features).items()}
    np.savez_compressed(_PROBES / "mutants_probe.npz", ddg=ddg, **thinned)
