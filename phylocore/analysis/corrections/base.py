"""What a correction is: a way to make training data, and nothing after that."""

import math
from abc import ABC, abstractmethod
from typing import Any, ClassVar

from phylocore.analysis.family_steps import FamilySteps
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.corrections.annealing import Annealed
from phylocore.dca.methods import Method
from phylocore.domain.arrays import Floats
from phylocore.domain.training import Frequencies, History, Profile, WeightedSequences


class Correction(ABC):
    """The steps that make each form of training data from one family.

    Only the form that the method takes is ever computed. A subclass has a `title`, which is the
    name that users type, and a `summary`. Of the corrections that a user compares, the one with
    the lowest `rank` is recommended; ranks follow the accuracy benchmark on real proteins. The
    report cites `source`.
    """

    title: ClassVar[str]
    summary: ClassVar[str]
    rank: ClassVar[float] = math.inf
    source: ClassVar[str] = ""
    uses_tree: ClassVar[bool] = True

    def __init__(self, steps: FamilySteps) -> None:
        self.steps, self.settings = steps, steps.settings

    @property
    @abstractmethod
    def profile(self) -> Step[Profile]: ...

    @property
    @abstractmethod
    def frequencies(self) -> Step[Frequencies]: ...

    @property
    @abstractmethod
    def sequences(self) -> Step[WeightedSequences]: ...

    @property
    def weights(self) -> Step[Floats] | None:
        """Of the family's own rows, if those are the `sequences`."""
        return None

    @property
    def annealed(self) -> Step[Annealed] | None:
        """The artificial alignment, if that is where the `sequences` come from."""
        return None

    @property
    def history(self) -> Step[History] | None:
        """Of the `sequences`, if a method that can use it is to be told of it."""
        return None

    @property
    def fair_profile(self) -> Step[Profile] | None:
        """The family's true site frequencies, if the training data do not have them. The model's
        fields are then set to give these, and its couplings stay as they were fitted."""
        return None

    def description(self, method: Method) -> str:
        """What it did under these settings, for the report's methods paragraph."""
        return self.summary

    def titled(self, step: Step[Any], title: str, cost: Cost) -> Step[Any]:
        return step.stored(f"{title} ({self.title})", cost)
