"""What a workspace holds. These are plain values; `Workspace` keeps them on disk."""

import itertools
import secrets
import time
from dataclasses import dataclass, field, replace
from typing import Any

from phylocore.analysis.request import Request
from phylocore.simulate.design import Simulation


@dataclass(frozen=True)
class Study:
    """A family as a visitor has set it up. `id` stays the same whatever else is changed.

    `opening` takes the place of `request` once its files have been read; the two are equal
    while a new study's are being read. A study that came through Triage `is_listed` among the
    earlier work only once it has been opened. `simulation` says how it was simulated, if it was.
    `created` is in seconds since 1970, and 0 if it is not known.
    """

    title: str
    request: Request
    opening: Request | None = None
    in_triage: bool = False
    is_listed: bool = True
    simulation: str = ""
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    created: float = field(default_factory=time.time)


@dataclass(frozen=True)
class SimulationOrder:
    """`tree_of` and `model_of` are the ids of studies whose tree or fitted model is to be used."""

    design: Simulation
    tree_of: str | None = None
    model_of: str | None = None


@dataclass(frozen=True)
class Contents:
    """`studies` start with the one opened last. `design` is what the lab's controls show, and
    `simulating` a simulation that is not finished. `notice` has yet to be told to the visitor."""

    studies: tuple[Study, ...] = ()
    design: Simulation = field(default_factory=Simulation)
    simulating: SimulationOrder | None = None
    notice: str = ""

    @property
    def listed(self) -> list[Study]:
        return [study for study in self.studies if study.is_listed]

    @property
    def triage(self) -> list[Study]:
        return [study for study in self.studies if study.in_triage]

    def find(self, id: str | None) -> Study | None:
        return next((study for study in self.studies if study.id == id), None)

    def added(self, study: Study) -> Contents:
        """With one more study, whose title gets a number if it is taken."""
        if self.find(study.id):
            return self
        new = replace(study, title=self._free_title(study.title))
        return replace(self, studies=(*self.studies, new))

    def changed(self, id: str, **changes: Any) -> Contents:
        if "title" in changes:
            changes["title"] = self.without(id)._free_title(changes["title"])
        studies = (replace(study, **changes) if study.id == id else study for study in self.studies)
        return replace(self, studies=tuple(studies))

    def opened(self, id: str) -> Contents:
        studies = sorted(self.changed(id, is_listed=True).studies, key=lambda study: study.id != id)
        return replace(self, studies=tuple(studies))

    def without(self, *ids: str) -> Contents:
        return replace(self, studies=tuple(study for study in self.studies if study.id not in ids))

    def _free_title(self, title: str) -> str:
        taken = {study.title for study in self.studies}
        numbered = (f"{title} ({number})" for number in itertools.count(2))
        return next(free for free in itertools.chain([title], numbered) if free not in taken)
