"""What to simulate."""

import math
from dataclasses import dataclass

from phylocore.domain.errors import InputError, LimitError

TREE_SHAPES = ("balanced", "coalescent", "ladder")
MAX_LENGTH = 500
MAX_LETTERS = 21
MAX_LEAVES = 100_000
MAX_COUPLING = 10
MAX_MUTATIONS = 50_000_000


@dataclass(frozen=True)
class Simulation:
    """A toy model (Eq. 18 to 20) and a tree to evolve it on. The defaults are the paper's.

    Each pair of columns is linked with probability `degree / length`, and `coupling` is a
    link's mean strength. `mutations_per_branch` is the mean over branches of μLΔt; infinity
    gives independent sequences. `model_seed` draws the model, and `seed` everything else.
    """

    length: int = 25
    letters: int = 4
    degree: float = 3.0
    coupling: float = 0.8
    tree_shape: str = "balanced"
    leaves: int = 4096
    mutations_per_branch: float = 3.0
    model_seed: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        _check_range("The length", self.length, 2, MAX_LENGTH)
        _check_range("The number of letters", self.letters, 2, MAX_LETTERS)
        _check_range("The number of leaves", self.leaves, 2, MAX_LEAVES)
        _check_range("The degree", self.degree, 0, math.inf)
        _check_range("The coupling", self.coupling, 0, MAX_COUPLING)
        _check_range("The seed", self.seed, 0, math.inf)
        _check_range("The model's seed", self.model_seed, 0, math.inf)
        if self.tree_shape not in TREE_SHAPES:
            raise InputError(
                f"There is no tree shape {self.tree_shape!r}. Choose from {', '.join(TREE_SHAPES)}."
            )
        if not self.mutations_per_branch > 0:
            raise InputError(
                f"The mutations per branch must be above 0, not {self.mutations_per_branch}."
            )
        mutations = 2 * (self.leaves - 1) * self.mutations_per_branch
        if not self.is_independent and mutations > MAX_MUTATIONS:
            raise LimitError(
                f"The tree would hold about {mutations:.2g} mutations; the limit is "
                f"{MAX_MUTATIONS:,}. Use fewer leaves or mutations per branch, or infinite "
                "branches for independent sequences."
            )

    @property
    def is_independent(self) -> bool:
        return math.isinf(self.mutations_per_branch)


def _check_range(name: str, value: float, lowest: float, highest: float) -> None:
    if not value >= lowest:
        raise InputError(f"{name} must be at least {lowest}, not {value}.")
    if value > highest:
        raise LimitError(f"{name} can be at most {highest:,}, not {value:,}.")
