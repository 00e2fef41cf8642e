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

    It holds no data, so the same value can be run on a family and on its null twins. The
    pipelines of a comparison differ in their correction alone.
    """

    correction: str
    method: str
    score: str
    apc: bool

    def __post_init__(self) -> None:
        check_choice("correction", self.correction, CORRECTIONS)

    @classmethod
    def of(cls, correction: str, settings: Settings) -> Pipeline:
        return cls(correction, settings.inference, settings.score, settings.apc)

    @property
    def ranks_pairs(self) -> bool:
        """A score that reads couplings has nothing to rank if the method fits none."""
        return METHODS[self.method].has_couplings or PottsModel not in SCORES[self.score].takes
