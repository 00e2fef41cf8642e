"""Everything about an analysis that a user can choose. Imports nothing heavy."""

import math
from dataclasses import dataclass, fields

from phylocore.domain.errors import InputError

DEFAULT_CORRECTIONS = ("reweighted", "tree")
CHOICES = {
    "score": ("frobenius", "di", "mi"),
    "tree_search": ("quick", "thorough"),
    "tree_program": ("auto", "veryfasttree", "fasttree", "neighbour-joining"),
    "solver": ("em", "search"),
    "contact_atoms": ("heavy", "beta"),
}
RANGES = {
    "regularisation": (1e-3, 1e3),
    "identity": (0.0, 1.0),
    "mu": (1e-30, 1e30),
    "pair_steps": (1, 100),
    "pair_rows": (2, math.inf),
    "null_runs": (1, 100),
    "contact_cutoff": (1, 100),
    "separation": (1, math.inf),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class Settings:
    """
    inference: a method from `phylocore.dca.methods.METHODS`.
    regularisation: multiplies the method's default penalty, ridge or pseudocount.
    score: the Frobenius norm of the couplings, direct information or mutual information.
    apc: whether scores get the average product correction.
    neighbours: whether, in `tree`'s ranking of a protein, a pair gains from those next to it.
    identity: the share of columns at which `reweighted` counts two sequences as one.
    mu: the mutation rate per unit of branch length, in place of the fitted one.
    tree_search, tree_program: how a tree is inferred when none is given.
    solver: EM, or the paper's far slower stochastic search.
    pair_steps: the most EM steps of the pair correction; 1 is the quick preview.
    pair_rows: the size of a subsample on which to correct pairs.
    null_runs: simulated families behind the noise floor.
    seed: for annealing, sampling and the noise floor.
    contact_atoms, contact_cutoff: residues touch when their closest heavy atoms, or their Cβ
        atoms, lie within this many Å.
    separation: pairs count when this many columns apart; by default 6, and 1 in simulated data.
    between_chains: count only the pairs between two joined chains.
    """

    inference: str = "plm"
    regularisation: float = 1.0
    score: str = "frobenius"
    apc: bool = True
    neighbours: bool = True
    identity: float = 0.8
    mu: float | None = None
    tree_search: str = "quick"
    tree_program: str = "auto"
    solver: str = "em"
    pair_steps: int | None = None
    pair_rows: int | None = None
    null_runs: int = 4
    seed: int = 0
    contact_atoms: str = "heavy"
    contact_cutoff: float = 8.0
    separation: int | None = None
    between_chains: bool = False

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self)):
            value = getattr(self, name)
            if name in CHOICES:
                check_choice(name.replace("_", " "), value, CHOICES[name])
            elif name in RANGES and value is not None:
                lowest, highest = RANGES[name]
                if not lowest <= value <= highest:
                    raise InputError(f"{name} is {value}. Choose from {lowest:g} to {highest:g}.")


def check_choice(kind: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise InputError(f"There is no {kind} {value!r}. Choose from {', '.join(choices)}.")
