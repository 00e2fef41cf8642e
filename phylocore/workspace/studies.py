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

    `opening` is a request whose files are still being read, and replaces `request` once they have
    been. For a new study the two are equal until then.

    `in_triage` puts the study on the Triage page, and `is_listed` among the visitor's earlier work.
    A study that came through Triage is listed only once it has been opened. `simulation` says how
    it was simulated, if it was. `created` is in seconds since 1970, or 0 if not known.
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
    """A simulation that a visitor has asked for.

    `tree_of` and `model_of` are the ids of studies whose tree or fitted model is to be used.
    """

    design: Simulation
    tree_of: str | None = None
    model_of: str | None = None


@dataclass(frozen=True)
class Contents:
    """A workspace's studies, and the rest of what the app remembers for its visitor.

    `studies` start with the one opened last. `design` is what the simulation's controls show, and
    `simulating` is a simulation that is not finished. `notice` is a message that the visitor has
    yet to see. The methods that edit return a copy.
    """

    studies: tuple[Study, ...] = ()
    design: Simulation = field(default_factory=Simulation)
    simulating: SimulationOrder | None = None
    notice: str = ""

    @property
    def listed(self) -> list[Study]:
        """The studies that appear among the visitor's earlier work."""
        return [study for study in self.studies if study.is_listed]

    @property
    def triage(self) -> list[Study]:
        """The studies on the Triage page."""
        return [study for study in self.studies if study.in_triage]

    def find(self, id: str | None) -> Study | None:
        """The study with this id, or None."""
        return next((study for study in self.studies if study.id == id), None)

    def added(self, study: Study) -> Contents:
        """A copy with `study` at the end, unless its id is there. A taken title gets a number."""
        if self.find(study.id):
            return self
        new = replace(study, title=self._free_title(study.title))
        return replace(self, studies=(*self.studies, new))

    def changed(self, id: str, **changes: Any) -> Contents:
        """A copy with these fields of one study changed. A taken title gets a number."""
        if "title" in changes:
            changes["title"] = self.without(id)._free_title(changes["title"])
        studies = (replace(study, **changes) if study.id == id else study for study in self.studies)
        return replace(self, studies=tuple(studies))

    def opened(self, id: str) -> Contents:
        """A copy in which this study is listed and comes first."""
        studies = sorted(self.changed(id, is_listed=True).studies, key=lambda study: study.id != id)
        return replace(self, studies=tuple(studies))

    def without(self, *ids: str) -> Contents:
        """A copy without the studies that have these ids."""
        return replace(self, studies=tuple(study for study in self.studies if study.id not in ids))

    def _free_title(self, title: str) -> str:
        taken = {study.title for study in self.studies}
        numbered = (f"{title} ({number})" for number in itertools.count(2))
        return next(free for free in itertools.chain([title], numbered) if free not in taken)
