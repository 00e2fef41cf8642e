"""The settings of a simulation, with the labels and ranges that the app and the commands show."""

import math
from dataclasses import dataclass
from typing import Annotated

from phylocore.domain.choices import About, check_fields
from phylocore.domain.errors import LimitError

TREE_SHAPES = {shape: shape for shape in ("balanced", "coalescent", "ladder")}
MAX_MUTATIONS = 50_000_000
_ANY = (0, math.inf)


@dataclass(frozen=True)
class Simulation:
    """A toy model (Eq. 18 to 20) and a tree to evolve it on. The defaults are the paper's.

    Each pair of columns is linked, or coupled, with probability `degree / length`. A value outside
    its range is refused, and a tree with over `MAX_MUTATIONS` mutations raises `LimitError`.
    """

    length: Annotated[int, About("Columns, L", "The number of columns.", (2, 500))] = 25
    letters: Annotated[
        int, About("Letters, q", "The number of letters that a column can hold.", (2, 21))
    ] = 4
    degree: Annotated[
        float,
        About(
            "Links of a column",
            "The mean number of other columns that a column is coupled to.",
            _ANY,
        ),
    ] = 3.0
    coupling: Annotated[
        float,
        About(
            "Coupling strength",
            "The mean strength of a link. At 0 the columns are independent.",
            (0, 10),
        ),
    ] = 0.8
    tree_shape: Annotated[
        str,
        About(
            "Tree",
            "The tree's shape. The paper's tree is balanced; real ones are more like a coalescent.",
            titles=TREE_SHAPES,
        ),
    ] = "balanced"
    leaves: Annotated[
        int,
        About(
            "Sequences",
            "The number of sequences, M, which are the leaves of the tree.",
            (2, 100_000),
        ),
    ] = 4096
    mutations_per_branch: Annotated[
        float,
        About(
            "Mutations per branch",
            "The mean number of mutations on a branch, μLΔt. At inf the sequences are unrelated.",
            (1e-9, math.inf),
        ),
    ] = 3.0
    model_seed: Annotated[
        int, About("Model's seed", "The random seed for the model's fields and couplings.", _ANY)
    ] = 0
    seed: Annotated[int, About("Seed", "The random seed for the tree and the sequences.", _ANY)] = 0

    def __post_init__(self) -> None:
        check_fields(self)
        mutations = 2 * (self.leaves - 1) * self.mutations_per_branch
        if not self.is_independent and mutations > MAX_MUTATIONS:
            raise LimitError(
                f"The tree would hold about {mutations:.2g} mutations; the limit is "
                f"{MAX_MUTATIONS:,}. Use fewer leaves or mutations per branch, or infinite "
                "branches for independent sequences."
            )

    @property
    def is_independent(self) -> bool:
        """Whether the branches are infinitely long, so that the sequences are unrelated."""
        return math.isinf(self.mutations_per_branch)
