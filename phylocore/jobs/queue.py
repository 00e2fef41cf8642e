"""Background work in separate processes, shared fairly between its owners.

A process, unlike a thread, can be cancelled, and can run out of memory without taking the
server with it. Workers are reused, so that a job does not wait for imports.
"""

import contextlib
import enum
import os
import pickle
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import psutil

from phylocore.analysis.runner import Progress
from phylocore.locations import PACKAGE

# A picklable function, which is given a function to report its progress to.
Task: TypeAlias = Callable[[Callable[[Progress], None]], Any]
_LONG_JOB = 30.0


class State(enum.Enum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


@dataclass(eq=False)
class Job:
    """`estimate` is in seconds. `message` says why a job failed."""

    owner: str
    title: str
    task: Task | None
    estimate: float = 0.0
    is_batch: bool = False
    state: State = State.QUEUED
    progress: Progress | None = None
    result: Any = None
    message: str = ""
    finished: threading.Event = field(default_factory=threading.Event)

    @property
    def is_active(self) -> bool:
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def is_long(self) -> bool:
        return self.is_batch or self.estimate > _LONG_JOB


class JobQueue:
    """Short jobs go ahead of long ones and batches, and owners take turns. Long jobs leave
    `reserved` of the workers free for short ones."""

    def __init__(self, workers: int, *, reserved: int = 0) -> None:
        self._long_slots = workers - reserved
        self._changed = threading.Condition()
        self._waiting: list[Job] = []
        self._running: dict[Job, _Worker] = {}
        self._last_served: dict[str, float] = {}
        self._closed = False
        self._threads = [threading.Thread(target=self._serve, daemon=True) for _ in range(workers)]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job) -> Job:
        with self._changed:
            self._waiting.append(job)
            self._changed.notify_all()
        return job

    def position(self, job: Job) -> int:
        """The place of a queued job, from 1; else 0."""
        with self._changed:
            return self._in_order().index(job) + 1 if job in self._waiting else 0

    def cancel(self, job: Job) -> None:
        with self._changed:
            if job in self._waiting:
                self._waiting.remove(job)
            elif job.is_active:
                self._running[job].kill()
            self._finish(job, State.CANCELLED)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in [*self._waiting, *self._running]:
                self.cancel(job)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _in_order(self) -> list[Job]:
        turns = Counter((job.owner, job.is_long) for job in self._running)

        def priority(job: Job) -> tuple[bool, int, float]:
            turns[job.owner, job.is_long] += 1
            return job.is_long, turns[job.owner, job.is_long], self._last_served.get(job.owner, 0)

        return sorted(self._waiting, key=priority)

    def _next(self) -> Job | None:
        long_jobs = sum(job.is_long for job in self._running)
        allowed = (
            job for job in self._in_order() if not job.is_long or long_jobs < self._long_slots
        )
        return next(allowed, None)

    def _serve(self) -> None:
        worker = _Worker()
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._closed or self._next())
                if not (job := self._next()):
                    worker.kill()
                    return
                if not worker.is_alive:
                    worker = _Worker()
                self._waiting.remove(job)
                self._running[job], self._last_served[job.owner] = worker, time.monotonic()
                job.state, task = State.RUNNING, job.task
            state = worker.run(task, job)
            with self._changed:
                del self._running[job]
                self._finish(job, state)

    def _finish(self, job: Job, state: State) -> None:
        if job.is_active:
            job.state, job.task = state, None
            job.finished.set()
        self._changed.notify_all()


class _Worker:
    def __init__(self) -> None:
        # The package's parent is on the path so that a checkout works without being installed.
        search_path = filter(None, [str(PACKAGE.parent), os.environ.get("PYTHONPATH")])
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "phylocore.jobs.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
        )

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, task: Task | None, job: Job) -> State:
        assert self._process.stdin and self._process.stdout
        try:
            pickle.dump(task, self._process.stdin)
            self._process.stdin.flush()
            while isinstance(reply := pickle.load(self._process.stdout), Progress):
                job.progress = reply
        except (OSError, EOFError, pickle.UnpicklingError):
            self.kill()
            job.message = "The worker stopped, perhaps for want of memory. Finished steps are kept."
            return State.FAILED
        job.result, job.message = reply
        return State.FAILED if job.message else State.DONE

    def kill(self) -> None:
        """With any tree program that it has started."""
        if self.is_alive:
            with contextlib.suppress(psutil.NoSuchProcess):
                children = psutil.Process(self._process.pid).children(recursive=True)
                self._process.kill()
                for child in children:
                    child.kill()
        self._process.wait()
