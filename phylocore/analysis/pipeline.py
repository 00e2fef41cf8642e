"""The three stages between an alignment and a ranking of its pairs."""

from dataclasses import dataclass

from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.settings import Settings
from phylocore.dca.methods import METHODS
from phylocore.dca.scores import SCORES
from phylocore.domain.choices import check_choice
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True)
class Pipeline:
    """One entry from each of the tables `CORRECTIONS`, `METHODS` and `SCORES`, by name.

    `apc` adds the average product correction to the score. A pipeline holds no data, so the same
    one can be run on a family and on the simulated families of its noise floor. The pipelines of a
    comparison differ in their correction alone.
    """

    correction: str
    method: str
    score: str
    apc: bool

    def __post_init__(self) -> None:
        check_choice("correction", self.correction, CORRECTIONS)

    @classmethod
    def of(cls, correction: str, settings: Settings) -> Pipeline:
        """The pipeline of this correction, with the method and score of the settings."""
        return cls(correction, settings.inference, settings.score, settings.apc)

    @property
    def ranks_pairs(self) -> bool:
        """Whether it gives pair scores. It does not if the score needs couplings and none are
        fitted.
        """
        return METHODS[self.method].has_couplings or PottsModel not in SCORES[self.score].takes
