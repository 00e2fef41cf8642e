"""Errands: the downloads and homologue searches that the app runs for its visitors.

Each has a folder, which lasts until a workspace takes its files. Errands have a queue of their own,
since they mostly wait, and would hold up the analyses.
"""

import contextlib
import secrets
import shutil
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from phylocore.analysis.runner import Progress
from phylocore.compute.work import Work, available_threads
from phylocore.jobs.queue import Job, JobQueue, State
from phylocore.sources.downloads import Fetched

# A picklable function that is given a folder to write in.
type ErrandTask = Callable[[Path, Work], Fetched]
_ABANDONED_AFTER = 24 * 3600


@dataclass(eq=False)
class Errand:
    """One visitor's download or search, which may take several jobs in turn.

    `job` is the latest, or None before the first. `start` is what had been found before that job.
    `for_triage` says that the files are for the Triage page. `study` is the id of the study that
    was on screen when the errand was asked for.
    """

    owner: str
    folder: Path
    start: Fetched
    for_triage: bool = False
    study: str | None = None
    job: Job | None = None

    @property
    def is_active(self) -> bool:
        """Whether its job is queued or running."""
        return bool(self.job and self.job.is_active)

    @property
    def found(self) -> Fetched:
        """The files found so far: the job's result if it succeeded, and otherwise `start`."""
        return self.job.result if self.job and self.job.state is State.DONE else self.start


class Errands:
    """All visitors' errands, by owner, and the queue that runs them."""

    def __init__(self) -> None:
        self._by_owner: dict[str, list[Errand]] = defaultdict(list)
        self._lock = threading.RLock()

    @cached_property
    def queue(self) -> JobQueue:
        """The errands' own queue, whose workers start on first use.

        Long errands run one at a time, so even a whole class sends ColabFold one query at a time.
        """
        return JobQueue(2, reserved=1)

    def add(self, owner: str, within: Path, title: str, **more: Any) -> Errand:
        """A new errand with no job yet, and an empty folder of its own inside `within`.

        `more` sets other fields of `Errand`. Folders in `within` that belong to no errand are
        deleted once they are a day old.
        """
        errand = Errand(owner, within / secrets.token_hex(8), Fetched(title), **more)
        with self._lock:
            self._by_owner[owner].append(errand)
            in_use = {each.folder for each in self._by_owner[owner]}
        for folder in set(within.glob("*")) - in_use:  # A server that was stopped leaves these.
            with contextlib.suppress(OSError):
                if time.time() - folder.stat().st_mtime > _ABANDONED_AFTER:
                    shutil.rmtree(folder)
        errand.folder.mkdir(parents=True)
        return errand

    def run(self, errand: Errand, title: str, task: ErrandTask, *, is_long: bool = False) -> None:
        """Queue `task` as the errand's next job. What the errand has found so far is kept."""
        with self._lock:
            errand.start = errand.found
            job = Job(errand.owner, title, partial(_run, task, errand.folder), is_batch=is_long)
            errand.job = self.queue.submit(job)

    def of(self, owner: str, *, for_triage: bool = False) -> list[Errand]:
        """The owner's errands, oldest first: those for the Triage page, or else the others."""
        with self._lock:
            return [each for each in self._by_owner[owner] if each.for_triage == for_triage]

    @contextlib.contextmanager
    def ending(self, errand: Errand) -> Iterator[bool]:
        """Cancel and forget an errand, and delete its folder after the `with` block.

        The block can still take the files. It is given False if another tab ended the errand first.
        """
        with self._lock:
            if is_ours := errand in self._by_owner[errand.owner]:
                self._by_owner[errand.owner].remove(errand)
        if errand.job:
            self.queue.cancel(errand.job)
        try:
            yield is_ours
        finally:
            if is_ours:
                shutil.rmtree(errand.folder, ignore_errors=True)

    def end(self, *errands: Errand) -> None:
        """Cancel and forget these errands, and delete their folders."""
        for errand in reversed(errands):  # Last first, or ending one would let the next start.
            with self.ending(errand):
                pass


def _run(task: ErrandTask, folder: Path, watch: Callable[[Progress], None]) -> Fetched:
    return task(folder, Work(available_threads(), lambda done: watch(Progress("", done, 0))))
