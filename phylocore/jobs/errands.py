"""Downloads and searches for the app's visitors. Each has a folder, until its files are taken.

They have a queue of their own, since they mostly wait, and would hold up the analyses.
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
    """`start` is what it had before its `job`, which is None until there is one to run.

    `study` is the id of the study that was on screen when it was asked for.
    """

    owner: str
    folder: Path
    start: Fetched
    for_triage: bool = False
    study: str | None = None
    job: Job | None = None

    @property
    def is_active(self) -> bool:
        return bool(self.job and self.job.is_active)

    @property
    def found(self) -> Fetched:
        return self.job.result if self.job and self.job.state is State.DONE else self.start


class Errands:
    def __init__(self) -> None:
        self._by_owner: dict[str, list[Errand]] = defaultdict(list)
        self._lock = threading.RLock()

    @cached_property
    def queue(self) -> JobQueue:
        """Long errands run one at a time, so a whole class sends ColabFold one query at a time."""
        return JobQueue(2, reserved=1)

    def add(self, owner: str, within: Path, title: str, **more: Any) -> Errand:
        """A new errand, with an empty folder `within` another."""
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
        with self._lock:
            errand.start = errand.found
            job = Job(errand.owner, title, partial(_run, task, errand.folder), is_batch=is_long)
            errand.job = self.queue.submit(job)

    def of(self, owner: str, *, for_triage: bool = False) -> list[Errand]:
        with self._lock:
            return [each for each in self._by_owner[owner] if each.for_triage == for_triage]

    @contextlib.contextmanager
    def ending(self, errand: Errand) -> Iterator[bool]:
        """Stop it, and delete its folder after the block. Gives false if another tab was first."""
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
        for errand in reversed(errands):  # The last first, so that none starts in between.
            with self.ending(errand):
                pass


def _run(task: ErrandTask, folder: Path, watch: Callable[[Progress], None]) -> Fetched:
    return task(folder, Work(available_threads(), lambda done: watch(Progress("", done, 0))))
