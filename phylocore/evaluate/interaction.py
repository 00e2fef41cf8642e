"""Whether two chains coevolve more than sharing a tree explains."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, upper
from phylocore.domain.numbering import Numbering
from phylocore.evaluate.noise import has_too_little_data

BEST_PAIRS = 4
# Null runs differ from one another by about a tenth, so chance does not reach this ratio.
_CLEAR_RATIO = 1.5


@dataclass(frozen=True, eq=False)
class Interaction:
    """The evidence that two chains coevolve.

    `score` is the mean score of the `BEST_PAIRS` best pairs between chains. `nulls` holds the same
    mean for each null run: a simulated family with the same tree and no couplings.
    """

    score: float
    nulls: Floats
    too_little_data: bool

    @property
    def ratio(self) -> float:
        """The real score over the null runs' mean, or 0 if that mean is not positive."""
        noise = float(self.nulls.mean())
        return self.score / noise if noise > 0 else 0.0

    @property
    def is_clear(self) -> bool:
        """Whether there is enough data, and the score is well above those of the null runs."""
        stands_out = self.ratio >= _CLEAR_RATIO and self.score > self.nulls.max()
        return bool(stands_out and not self.too_little_data)

    def sentence(self) -> str:
        """The finding, in one sentence for the user."""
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
    """Compare the best `scores` between chains with those of the null runs.

    `scores` and each null run are (L, L). `weights` are the sequences', and sum to Meff.
    """
    between = upper(numbering.between_chains())
    means = [np.sort(upper(run)[between])[-BEST_PAIRS:].mean() for run in (scores, *null_runs)]
    return Interaction(
        float(means[0]), np.array(means[1:]), has_too_little_data(float(weights.sum()))
    )
