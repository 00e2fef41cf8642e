"""This project's correction."""

from functools import cached_property

from phylocore.analysis.corrections.weighing import Weighing
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.dca.methods import Method
from phylocore.domain.arrays import Floats
from phylocore.domain.tree import Tree
from phylocore.phylo.covariance import tree_weights

# The method takes up what relatives share, so only near copies need weighing down.
_WEIGHT_DECAY = 15.0


class OnTree(Weighing):
    title = "tree"
    summary = "This project's correction: fits the real sequences, with their relatedness as noise."
    rank = 1

    @cached_property
    def weights(self) -> Step[Floats]:
        step = Step(tree_weights, self.steps.clock, _WEIGHT_DECAY)
        return self.titled(step, "Weighing sequences", Cost(memory=2000 * self.steps.size.depth))

    @property
    def relatedness(self) -> Step[Tree]:
        return self.steps.clock

    def description(self, method: Method) -> str:
        weighing = (
            f"Each sequence had weight 1/Σ exp(−{_WEIGHT_DECAY:g}μt), summed over all sequences "
            "at their distances t on the tree."
        )
        return f"{weighing} {method.on_tree.description}" if method.on_tree else weighing
