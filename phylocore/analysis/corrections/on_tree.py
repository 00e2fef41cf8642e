"""The correction `tree`, which is this project's own."""

from functools import cached_property

from phylocore.analysis.corrections.paper import Pair
from phylocore.analysis.corrections.weighing import Weighing
from phylocore.analysis.step import Step
from phylocore.corrections.history import PRIOR_METHOD
from phylocore.dca.methods import Method
from phylocore.dca.methods.on_tree import SCALED_BY_PRIOR
from phylocore.domain.arrays import Floats
from phylocore.domain.training import History, Profile


class OnTree(Weighing):
    """The correction `tree`: reweighting, together with what the tree shows of the sequences.

    It uses the same identity weights as `reweighted`, so that the two differ by the tree alone.
    """

    title = "tree"
    summary = (
        "This project's correction: reweighting, plus what the tree shows of inherited letters, "
        "of columns that change together, and of stretches that evolve too fast to trust."
    )
    rank = 1

    @property
    def weights(self) -> Step[Floats]:
        """The (M,) identity weights. Weights from a file are not used."""
        return self.steps.identity_weights

    @property
    def history(self) -> Step[History]:
        """The tree, the columns' rates, and the prior on each pair's couplings."""
        return self.steps.history

    @cached_property
    def fair_profile(self) -> Step[Profile]:
        """The site frequencies of `pair`, which on proteins score mutants better than `site`'s."""
        omega = Pair(self.steps).sites.part("omega")
        return Step(Profile, self.steps.alphabet, self.sequences.part("size"), omega)

    def description(self, method: Method) -> str:
        """Sentences on the weights, on how `method` uses the tree, and on the fields."""
        sentences = [self._identity_sentence()]
        if method.has_couplings:
            sentences += [
                PRIOR_METHOD,
                method.on_tree.description if method.on_tree else SCALED_BY_PRIOR,
            ]
        fields = (
            "The fields were set, by mean-field theory, to give site frequencies fitted on the tree"
        )
        speed_up = Pair(self.steps).speed_up
        return " ".join([*sentences, fields + f" at {speed_up:g} times μ" * (speed_up != 1) + "."])
