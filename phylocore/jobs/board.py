"""The app's jobs, by owner. They belong to the server, and so outlast a page or a refresh."""

import operator
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Progress, Runner
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.compute.work import available_threads
from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.family import Family
from phylocore.jobs.errands import Errands
from phylocore.jobs.queue import Job, JobQueue, State
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate

# The number of finished jobs that are remembered for each owner.
_REMEMBERED = 500


@dataclass(frozen=True)
class Tab:
    """A browser tab of the workspace `owner`. `name` tells it from other tabs.

    `subject` stands for the data and settings that the tab shows.
    """

    owner: str
    name: str
    subject: Hashable


@dataclass(frozen=True)
class _Purpose:
    """Why a job was started: the keys of the steps it computes, and the tab's subject then."""

    keys: set[str]
    subject: Hashable


class JobBoard:
    """The server's record of which job computes which steps for whom.

    `queue` runs the analyses, and `errands` has the downloads and searches.
    """

    def __init__(self) -> None:
        self.queue = JobQueue(max(2, available_threads() // 4), reserved=1)
        self.errands = Errands()
        self._jobs: dict[str, dict[Job, _Purpose]] = defaultdict(dict)
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Compile the kernels while the first visitor reads the home page.

        The first two jobs need different kernels, so two workers do not compile the same ones.
        """
        for result in ("reweighted.scores", "steps.history", "scores", "pair"):
            self.queue.submit(Job("", "Compiling", partial(_rehearse_protein, result)))
        self.queue.submit(Job("", "Compiling", _rehearse_simulation, is_batch=True))

    def start(
        self,
        tab: Tab,
        title: str,
        steps: Sequence[Step[Any]],
        runner: Runner,
        *,
        is_batch: bool = False,
    ) -> Job:
        """Queue a job for the steps that `runner`'s store lacks, with `tab` waiting for it.

        Raises LimitError if a step would not fit in memory.
        """
        task = partial(_run_steps, runner.store, steps)
        job = Job(tab.owner, title, task, runner.estimate(steps), is_batch)
        with self._lock:
            jobs = self._jobs[tab.owner]
            jobs[job] = _Purpose({step.key for step in runner.pending(steps)}, tab.subject)
            for old in [old for old in jobs if not old.is_active][:-_REMEMBERED]:
                del jobs[old]
        return self.queue.submit(job, tab.name)

    def watch(self, tab: Tab, shown: Iterable[Job]) -> None:
        """Tell the queue which jobs a tab still waits for.

        They are those `shown` on its page, and those that were started for its subject. If several
        of the latter share a title, as when a page is run again with other numbers, only the last
        counts.
        """
        with self._lock:
            jobs = self._jobs[tab.owner].items()
            own = {job.title: job for job, purpose in jobs if purpose.subject == tab.subject}
        self.queue.watch(tab.name, {*shown, *own.values()})

    def covering(self, owner: str, pending: Sequence[Step[Any]]) -> Job | None:
        """The owner's queued or running job that computes all the `pending` steps.

        Failing that, it is the latest job for them if that failed or was cancelled, and else None.
        """
        keys = {step.key for step in pending}
        with self._lock:
            found = [job for job, purpose in self._jobs[owner].items() if keys <= purpose.keys]
        active = next((job for job in found if job.is_active), None)
        return active or next((job for job in found[-1:] if job.has_stopped_short), None)

    def active(self, owner: str) -> list[Job]:
        """The owner's unfinished jobs, with those that are running first."""
        with self._lock:
            jobs = [job for job in self._jobs[owner] if job.is_active]
        return sorted(jobs, key=lambda job: job.state is not State.RUNNING)


def _run_steps(
    store: Store | None, steps: Sequence[Step[Any]], watch: Callable[[Progress], None]
) -> None:
    Runner(store, watch=watch).run(steps)


def _rehearse_protein(result: str, watch: Any) -> None:
    """Analyse a tiny family, so that the kernels it needs are compiled.

    `result` names a step of the prediction, or is "pair" for that correction's scores.
    """
    codes = np.random.default_rng(0).integers(1, PROTEIN.size, size=(8, 8), dtype=np.uint8)
    analysis = Analysis(Family.of(Alignment(tuple("abcdefgh"), codes, PROTEIN)))
    if result == "pair":
        analysis.scores("pair")
    else:
        analysis.get(operator.attrgetter(result)(analysis.prediction))


def _rehearse_simulation(watch: Any) -> None:
    Analysis(simulate(Simulation(leaves=8)).as_family()).scores("pair")
