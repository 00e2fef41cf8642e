import math

import numpy as np
import pytest

from phylocore.domain.errors import InputError, LimitError
from phylocore.domain.tree import Tree
from phylocore.simulate.design import TREE_SHAPES, Simulation
from phylocore.simulate.family import simulate
from phylocore.simulate.toy import toy_model
from phylocore.simulate.trees import draw_tree
from tests.enumeration import random_model


def test_the_toy_model_has_the_papers_parameters():
    model = toy_model(Simulation(length=400))
    strengths = model.couplings[:, 0, 0] - model.couplings[:, 0, 1]
    links = strengths[strengths != 0]
    assert model.alphabet.letters == "ABCD"
    assert 2 * len(links) / 400 == pytest.approx(3, abs=0.3)
    assert (links.mean(), links.std()) == pytest.approx((0.8, 0.2), abs=0.03)
    assert model.fields.std() == pytest.approx(0.6 * math.sqrt(3 / 4), abs=0.03)


def test_couplings_can_be_switched_off():
    assert not toy_model(Simulation(coupling=0)).couplings.any()
    assert not toy_model(Simulation(degree=0)).couplings.any()


@pytest.mark.parametrize("shape", TREE_SHAPES)
@pytest.mark.parametrize("leaves", [2, 37])
def test_trees_are_binary_with_the_requested_mean_branch(shape, leaves):
    family = simulate(Simulation(tree_shape=shape, leaves=leaves))
    tree = family.tree
    assert family.alignment.codes.shape == (leaves, 25)
    assert tree.row[tree.leaves].tolist() == list(range(leaves))
    assert set(np.bincount(tree.parent[1:])) <= {0, 2}
    assert 25 * tree.length[1:].mean() == pytest.approx(3)


def test_each_shape_has_its_own_leaf_depths():
    def depths(shape, seed=0):
        tree = draw_tree(shape, 16, seed)
        return tree.depths()[tree.leaves]

    assert depths("balanced").tolist() == [4] * 16
    assert depths("ladder").tolist() == [*range(1, 16), 15]
    assert np.ptp(depths("coalescent")) < 1e-12
    heights = [depths("coalescent", seed)[0] for seed in range(400)]
    assert np.mean(heights) == pytest.approx(2 * (1 - 1 / 16), abs=0.15)


def test_sisters_are_alike_unless_branches_are_infinite():
    def excess_identity(mutations):
        codes = simulate(Simulation(mutations_per_branch=mutations)).alignment.codes
        return np.mean(codes[::2] == codes[1::2]) - np.mean(codes[:2048] == codes[2048:])

    assert excess_identity(3) > 0.4
    assert abs(excess_identity(math.inf)) < 0.01


def test_the_two_seeds_are_separate():
    first, again, other = (simulate(Simulation(leaves=64, seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first.alignment.codes, again.alignment.codes)
    assert not np.array_equal(first.alignment.codes, other.alignment.codes)
    assert np.array_equal(first.model.couplings, other.model.couplings)


def test_a_given_model_and_tree_replace_the_drawn_ones():
    model = random_model(40, 5, strength=0.05)
    twins_and_stranger = Tree(
        np.array([-1, 0, 1, 1, 0]), np.array([0, 9.0, 0, 0, 9]), np.array([-1, -1, 2, 0, 1])
    )
    family = simulate(Simulation(mutations_per_branch=20), model=model, tree=twins_and_stranger)
    codes = family.alignment.codes
    assert family.model is model
    assert family.tree.length.tolist() == pytest.approx([0, 1, 0, 0, 1])
    assert np.array_equal(codes[0], codes[2])
    assert not np.array_equal(codes[0], codes[1])


@pytest.mark.parametrize(
    ("change", "error", "words"),
    [
        ({"length": 1}, InputError, "length is 1. Choose from 2"),
        ({"coupling": math.nan}, InputError, "coupling"),
        ({"seed": -1}, InputError, "seed"),
        ({"tree_shape": "star"}, InputError, "balanced, coalescent, ladder"),
        ({"mutations_per_branch": 0}, InputError, "mutations_per_branch is 0"),
        ({"leaves": 10**7}, InputError, "to 100000"),
        ({"mutations_per_branch": 1e9}, LimitError, "infinite"),
    ],
)
def test_bad_designs_are_refused(change, error, words):
    with pytest.raises(error, match=words):
        Simulation(**change)
