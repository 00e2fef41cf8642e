"""Families whose true model and tree are known."""

from dataclasses import dataclass, replace

import numpy as np

from phylocore.compute.work import SERIAL, Work
from phylocore.dca.gibbs import evolve, sample_sequences
from phylocore.domain.alignment import Alignment
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.potts import PottsModel
from phylocore.domain.tree import Tree
from phylocore.simulate.design import Simulation
from phylocore.simulate.toy import toy_model
from phylocore.simulate.trees import draw_tree

# Stands for an infinite branch in the tree: a column survives it with probability 2e-9.
_ENDLESS_BRANCH = 20.0


@dataclass(frozen=True, eq=False)
class SimulatedFamily:
    """An alignment, with the tree and the model that it evolved under.

    A branch's length is the number of times that a column is expected to be redrawn along it, so
    the true μ is 1.
    """

    alignment: Alignment
    tree: Tree
    model: PottsModel

    def as_family(self) -> Family:
        """A `Family` to analyse, with the true tree as its tree and the model as its truth."""
        return Family.of(self.alignment, tree=self.tree, truth=self.model)


def simulate(
    design: Simulation,
    *,
    model: PottsModel | None = None,
    tree: Tree | None = None,
    work: Work = SERIAL,
) -> SimulatedFamily:
    """Evolve a family from a model along a tree.

    A given `model` or `tree` replaces the design's own. The tree is rescaled to the design's
    mutations per branch, so `InputError` is raised if all its branches have length zero.
    """
    tree_seed, sequence_seed = np.random.SeedSequence(design.seed).generate_state(2).tolist()
    model = model or toy_model(design)
    tree = tree or draw_tree(design.tree_shape, design.leaves, tree_seed)
    design = replace(design, leaves=len(tree.leaves))  # Checks a given tree against the limits.
    if design.is_independent:
        tree = replace(tree, length=np.where(tree.parent < 0, 0, _ENDLESS_BRANCH))
        codes = sample_sequences(model, design.leaves, sequence_seed, work)
    else:
        tree = _with_mean_branch(tree, design.mutations_per_branch / model.length)
        codes = evolve(model, tree, sequence_seed)
        work.report(1)
    names = tuple(f"seq{number}" for number in range(1, design.leaves + 1))
    return SimulatedFamily(Alignment(names, codes, model.alphabet), tree, model)


def _with_mean_branch(tree: Tree, mean: float) -> Tree:
    if not tree.length.any():
        raise InputError("Every branch of the tree has length zero. Choose another tree.")
    return replace(tree, length=tree.length * (mean / tree.length[1:].mean()))
