"""The base class of corrections, which make training data and choose nothing after that."""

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
    def profile(self) -> Step[Profile]:
        """The (L, q) site frequencies, for methods and scores that take a `Profile`."""

    @property
    @abstractmethod
    def frequencies(self) -> Step[Frequencies]:
        """The site and pair frequencies, for methods and scores that take `Frequencies`."""

    @property
    @abstractmethod
    def sequences(self) -> Step[WeightedSequences]:
        """The weighted rows, for methods and scores that take `WeightedSequences`."""

    @property
    def weights(self) -> Step[Floats] | None:
        """The (M,) weights of the family's own rows, or None if the `sequences` are artificial."""
        return None

    @property
    def annealed(self) -> Step[Annealed] | None:
        """The artificial alignment behind the `sequences`, or None if they are the real rows."""
        return None

    @property
    def history(self) -> Step[History] | None:
        """What the tree tells a method about the `sequences`, or None if it is told nothing."""
        return None

    @property
    def fair_profile(self) -> Step[Profile] | None:
        """An estimate of the true site frequencies, or None if the training data have those.

        If there is one, the model's fields are set to reproduce it, and the couplings stay as they
        were fitted.
        """
        return None

    def description(self, method: Method) -> str:
        """Sentences for the report's methods paragraph, on what was done under these settings."""
        return self.summary

    def titled(self, step: Step[Any], title: str, cost: Cost) -> Step[Any]:
        """Make `step` a stored step, with this correction's name after its title."""
        return step.stored(f"{title} ({self.title})", cost)
