"""A small family with its features and PyTorch's answer, kept beside the tests.

From it the tests can tell, without PyTorch, that the package still computes the features that the
weights were trained on, and that its numpy network agrees with the trained one.
"""

from dataclasses import asdict
from pathlib import Path

import numpy as np
import torch

import phylocore
from phylocore.analysis.api import Analysis
from phylocore.domain.family import Family
from phylocore.predict.layers import load_ensemble
from training.fit import inputs
from training.network import ContactNetwork

PROBE = Path(__file__).parents[1] / "tests" / "predict" / "contacts_probe.npz"


def write_probe(weights: Path) -> None:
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
    np.savez_compressed(PROBE, codes=alignment.codes, logits=logits, **asdict(features))
