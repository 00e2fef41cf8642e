"""Whether two chains coevolve more than random pairings of the same sequences do."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, upper
from phylocore.domain.numbering import Numbering

BEST_PAIRS = 4
# Shuffled pairings differ from one another by about a tenth, so this is far outside them.
_CLEAR_RATIO = 1.5


@dataclass(frozen=True, eq=False)
class Interaction:
    """The mean score of the best few pairs between chains, as paired and for each shuffle."""

    score: float
    shuffled: Floats

    @property
    def ratio(self) -> float:
        return self.score / max(float(self.shuffled.mean()), 1e-12)

    @property
    def is_clear(self) -> bool:
        return self.ratio >= _CLEAR_RATIO and self.score > self.shuffled.max()

    def sentence(self) -> str:
        finding = "coevolve" if self.is_clear else "show no clear coevolution"
        return (
            f"The chains {finding}: their best {BEST_PAIRS} pairs score {self.ratio:.1f} times "
            "what they do when the sequences are paired at random."
        )


def interaction(scores: Floats, shuffled: tuple[Floats, ...], numbering: Numbering) -> Interaction:
    between = upper(numbering.between_chains())
    means = [np.sort(upper(run)[between])[-BEST_PAIRS:].mean() for run in (scores, *shuffled)]
    return Interaction(float(means[0]), np.array(means[1:]))
