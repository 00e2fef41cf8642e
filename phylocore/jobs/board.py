"""The app's jobs, by owner. They belong to the server, and so outlast a page or a refresh."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.runner import Progress, Runner
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.compute.work import available_threads
from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.family import Family
from phylocore.jobs.queue import Job, JobQueue, State
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate

_REMEMBERED = 500


class JobBoard:
    def __init__(self) -> None:
        self.queue = JobQueue(max(2, available_threads() // 4), reserved=1)
        self._jobs: dict[str, dict[Job, set[str]]] = defaultdict(dict)
        self._lock = threading.Lock()

    def warm_up(self) -> None:
        """Compile the kernels while the first visitor reads the home page."""
        for corrections in ((PREDICTION, "reweighted"), ("pair",)):
            self.queue.submit(Job("", "Compiling", partial(_rehearse_protein, corrections)))
        self.queue.submit(Job("", "Compiling", _rehearse_simulation, is_batch=True))

    def start(
        self,
        owner: str,
        title: str,
        steps: Sequence[Step[Any]],
        runner: Runner,
        *,
        is_batch: bool = False,
    ) -> Job:
        """Queue the steps that `runner`'s store lacks. Raises a LimitError if they cannot fit."""
        task = partial(_run_steps, runner.store, steps)
        job = Job(owner, title, task, runner.estimate(steps), is_batch)
        with self._lock:
            jobs = self._jobs[owner]
            jobs[job] = {step.key for step in runner.pending(steps)}
            for old in [old for old in jobs if not old.is_active][:-_REMEMBERED]:
                del jobs[old]
        return self.queue.submit(job)

    def covering(self, owner: str, pending: Sequence[Step[Any]]) -> Job | None:
        """The owner's job that has these steps in hand, or else the last that left them undone."""
        keys = {step.key for step in pending}
        with self._lock:
            found = [job for job, covered in self._jobs[owner].items() if keys <= covered]
        active = next((job for job in found if job.is_active), None)
        return active or next((job for job in found[-1:] if job.state is not State.DONE), None)

    def active(self, owner: str) -> list[Job]:
        with self._lock:
            return [job for job in self._jobs[owner] if job.is_active]


def _run_steps(
    store: Store | None, steps: Sequence[Step[Any]], watch: Callable[[Progress], None]
) -> None:
    Runner(store, watch=watch).run(steps)


def _rehearse_protein(corrections: Sequence[str], watch: Any) -> None:
    """Analyse a tiny family, for the sake of what that compiles."""
    codes = np.random.default_rng(0).integers(1, PROTEIN.size, size=(8, 8), dtype=np.uint8)
    analysis = Analysis(Family.of(Alignment(tuple("abcdefgh"), codes, PROTEIN)))
    analysis.runner.run([analysis.answer(name).scores for name in corrections])


def _rehearse_simulation(watch: Any) -> None:
    Analysis(simulate(Simulation(leaves=8)).as_family()).scores("pair")
