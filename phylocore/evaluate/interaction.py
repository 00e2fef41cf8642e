"""Whether two chains coevolve more than sharing a tree explains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, upper
from phylocore.domain.numbering import Numbering
from phylocore.evaluate.noise import has_too_little_data

BEST_PAIRS = 4
# Null runs differ from one another by about a tenth, so this is far outside them.
_CLEAR_RATIO = 1.5


@dataclass(frozen=True, eq=False)
class Interaction:
    """The mean score of the best few pairs between chains: really, and in each null run, whose
    columns have the same ancestry and no couplings."""

    score: float
    nulls: Floats
    too_little_data: bool

    @property
    def ratio(self) -> float:
        noise = float(self.nulls.mean())
        return self.score / noise if noise > 0 else 0.0

    @property
    def is_clear(self) -> bool:
        stands_out = self.ratio >= _CLEAR_RATIO and self.score > self.nulls.max()
        return bool(stands_out and not self.too_little_data)

    def sentence(self) -> str:
        if self.too_little_data:
            return "There is too little data to tell whether the chains coevolve."
        finding = "coevolve" if self.is_clear else "show no clear coevolution"
        return (
            f"The chains {finding}: their best {BEST_PAIRS} pairs score {self.ratio:.1f} times "
            "what chains that only share this tree would."
        )


def interaction(
    scores: Floats, null_runs: Sequence[Floats], numbering: Numbering, weights: Floats
) -> Interaction:
    """`weights` sum to Meff."""
    between = upper(numbering.between_chains())
    means = [np.sort(upper(run)[between])[-BEST_PAIRS:].mean() for run in (scores, *null_runs)]
    return Interaction(
        float(means[0]), np.array(means[1:]), has_too_little_data(float(weights.sum()))
    )
