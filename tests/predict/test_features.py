"""The package still computes what the weights were trained on. training/probe.py wrote the file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import phylocore
from phylocore.analysis.api import Analysis
from phylocore.compute.work import Work
from phylocore.domain.alphabet import PROTEIN
from phylocore.predict.contact_features import ContactFeatures
from phylocore.predict.contact_network import CONTACT_WEIGHTS, contact_logits
from phylocore.predict.layers import load_ensemble
from phylocore.predict.mutant_effects import STABILITY_WEIGHTS, stability
from phylocore.predict.mutant_features import MutantFeatures
from tests.stock import family_of

PROBE = dict(np.load(Path(__file__).with_name("contacts_probe.npz")))
TRAINED_ON = ContactFeatures(*(PROBE[name] for name in ("columns", "scores", "blocks", "place")))
MUTANTS = dict(np.load(Path(__file__).with_name("mutants_probe.npz")))
MUTANTS_TRAINED_ON = MutantFeatures(
    *(MUTANTS[name] for name in ("columns", "changes", "structure"))
)


@pytest.mark.parametrize("backwards", [False, True])
def test_numpy_gives_what_pytorch_gave(backwards):
    columns = np.arange(len(TRAINED_ON.place))
    for weights, expected in zip(load_ensemble(CONTACT_WEIGHTS), PROBE["logits"], strict=True):
        found = contact_logits(weights, TRAINED_ON, columns, backwards)
        np.testing.assert_allclose(found, expected[int(backwards)], atol=2e-3)


def test_a_block_is_a_plain_convolution_on_a_map_of_odd_width():
    weights = load_ensemble(CONTACT_WEIGHTS)[0]
    x = np.random.default_rng(0).normal(size=(150, 31, 32)).astype(np.float32)
    padded = np.pad(np.maximum(x, 0), ((4, 4), (4, 4), (0, 0)))
    window = np.dstack([padded[a : a + 150, b : b + 31] for a in (0, 4, 8) for b in (0, 4, 8)])
    own = {name[11:]: value for name, value in weights.arrays.items() if "stages.0.2" in name}
    hidden = np.maximum(window @ own["near.weight"].T + own["near.bias"], 0)
    expected = x + hidden @ own["out.weight"].T + own["out.bias"]
    weights.add_block("stages.0.2", x, (3, 3), 4, Work(2))
    np.testing.assert_allclose(x, expected, atol=1e-4)


def test_the_features_are_those_of_training():
    """If this fails after a change to a fit or a feature, undo the change or train again."""
    analysis = Analysis(family_of(PROBE["codes"], PROTEIN))
    now = analysis.get(analysis.prediction.contact_features)
    for name in ("columns", "scores", "blocks"):
        moved = getattr(now, name).astype(float) - getattr(TRAINED_ON, name)
        # Each input has a spread of about 0.5.
        assert np.sqrt((moved**2).mean(axis=0)).max() < 0.03, name


def test_numpy_gives_the_ddg_that_pytorch_gave():
    found = [stability(weights, MUTANTS_TRAINED_ON) for weights in load_ensemble(STABILITY_WEIGHTS)]
    np.testing.assert_allclose(found, MUTANTS["ddg"], atol=1e-4)


def test_the_mutant_features_are_those_of_training():
    whole = phylocore.sample("rhomboid").family
    alignment = whole.alignment.take_rows(np.arange(0, whole.alignment.depth, 14))
    analysis = Analysis(replace(whole, alignment=alignment, tree=None))
    for name, now in vars(analysis.get(analysis.prediction.mutant_features)).items():
        moved = np.nan_to_num(now[::5]) - np.nan_to_num(MUTANTS[name])
        assert np.sqrt((moved.reshape(-1, moved.shape[-1]) ** 2).mean(axis=0)).max() < 0.03, name
