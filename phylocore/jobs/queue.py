"""Background work in separate processes, shared fairly between its owners.

A process, unlike a thread, can be cancelled, and can run out of memory without taking the
server with it. Workers are reused, so that a job does not wait for imports.
"""

import enum
import math
import pickle
import subprocess
import sys
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from phylocore.analysis.runner import Progress
from phylocore.jobs.processes import descendants, kill_all
from phylocore.locations import child_environment

# A picklable function, which is given a function to report its progress to.
type Task = Callable[[Callable[[Progress], None]], Any]
# A job that is expected to take more than this many seconds is long.
_LONG_JOB = 30.0
# A job of up to this many seconds is brief: starting it again costs next to nothing.
BRIEF_JOB = 3.0
# A watcher who has not been heard from for this many seconds has left.
_PATIENCE = 15.0


class State(enum.Enum):
    """The stage that a job has reached. DROPPED is for a brief job that nobody waited for."""

    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    DROPPED = "dropped"


@dataclass(eq=False)
class Job:
    """A task in a `JobQueue`, with its state and its outcome.

    `estimate` is in seconds. If the job fails, `message` says why, and `result` is the `Question`
    about an ambiguous file if that was the cause.

    `watchers` maps each waiting browser tab to the `time.monotonic()` at which it counts as gone.
    By default a job has one nameless watcher, who never leaves.
    """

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
    watchers: dict[str, float] = field(default_factory=lambda: {"": math.inf})

    @property
    def is_active(self) -> bool:
        """Whether the job is queued or running."""
        return self.state in (State.QUEUED, State.RUNNING)

    @property
    def has_stopped_short(self) -> bool:
        """Whether the job failed or was cancelled."""
        return self.state in (State.FAILED, State.CANCELLED)

    @property
    def is_long(self) -> bool:
        """Whether the job is a batch or is expected to be slow, and so yields to short ones."""
        return self.is_batch or self.estimate > _LONG_JOB

    @property
    def is_awaited(self) -> bool:
        """Whether any watcher is still waiting for the job."""
        return max(self.watchers.values(), default=-math.inf) > time.monotonic()


class JobQueue:
    """A pool of worker processes, and the jobs that wait for them.

    Short jobs go ahead of long ones and batches, and owners take turns. Long jobs leave `reserved`
    of the workers free for short ones.

    A queued job that nobody waits for is dropped if it is brief. Otherwise it runs when no awaited
    job is left, and goes back into the queue if its worker is needed. Its finished steps are kept.
    """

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

    def submit(self, job: Job, watcher: str = "") -> Job:
        """Queue a job and return it. A named `watcher` must keep calling `watch` to wait for it."""
        with self._changed:
            if watcher:
                job.watchers = {watcher: time.monotonic() + _PATIENCE}
            self._waiting.append(job)
            self._make_room()
        return job

    def watch(self, watcher: str, jobs: Collection[Job]) -> None:
        """Record that `watcher` waits for these jobs and no others, for the next few seconds."""
        with self._changed:
            for job in [*self._waiting, *self._running]:
                job.watchers.pop(watcher, None)
                if job in jobs:
                    job.watchers[watcher] = time.monotonic() + _PATIENCE
            self._make_room()

    def position(self, job: Job) -> int:
        """The job's place in the queue, counted from 1, or 0 if it is not waiting there."""
        with self._changed:
            return self._in_order().index(job) + 1 if job in self._waiting else 0

    def cancel(self, job: Job) -> None:
        """Cancel a job, killing its worker if it is running. A finished job stays as it is."""
        with self._changed:
            if job in self._waiting:
                self._waiting.remove(job)
            elif job.is_active:
                self._running[job].kill()
            self._finish(job, State.CANCELLED)

    def close(self) -> None:
        """Cancel every job, and wait for the workers to end."""
        with self._changed:
            self._closed = True
            for job in [*self._waiting, *self._running]:
                self.cancel(job)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _in_order(self) -> list[Job]:
        """The waiting jobs in the order of service: awaited first, then short, then by turns."""
        turns = Counter((job.owner, job.is_long) for job in self._running)

        def priority(job: Job) -> tuple[bool, bool, int, float]:
            kind = job.owner, job.is_long
            turns[kind] += job.is_awaited
            return not job.is_awaited, job.is_long, turns[kind], self._last_served.get(job.owner, 0)

        return sorted(self._waiting, key=priority)

    def _fits(self, job: Job, beside: Collection[Job]) -> bool:
        """Whether a worker that may run `job` is free while the jobs `beside` it run."""
        long_jobs = sum(other.is_long for other in beside)
        has_slot = not job.is_long or long_jobs < self._long_slots
        return has_slot and len(beside) < len(self._threads)

    def _next(self) -> Job | None:
        is_idle = not any(job.is_awaited for job in [*self._waiting, *self._running])
        wanted = (job for job in self._in_order() if job.is_awaited or is_idle)
        return next((job for job in wanted if self._fits(job, self._running)), None)

    def _make_room(self) -> None:
        """Drop brief jobs that nobody awaits, and requeue such jobs if they block awaited ones."""
        for job in [job for job in self._waiting if not job.is_awaited]:
            if not job.is_long and job.estimate <= BRIEF_JOB:
                self._waiting.remove(job)
                self._finish(job, State.DROPPED)
        busy = {job for job in self._running if job.state is State.RUNNING}
        for job in (job for job in self._in_order() if job.is_awaited):
            for other in [other for other in busy if not other.is_awaited]:
                if not self._fits(job, busy) and self._fits(job, busy - {other}):
                    busy.remove(other)
                    other.state = State.QUEUED
                    self._running[other].kill()
            if self._fits(job, busy):
                busy.add(job)
        self._changed.notify_all()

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
                if job.state is State.QUEUED:  # `_make_room` stopped it for an awaited job.
                    job.progress, job.message = None, ""
                    self._waiting.append(job)
                    self._changed.notify_all()
                else:
                    self._finish(job, state)

    def _finish(self, job: Job, state: State) -> None:
        if job.is_active:
            job.state, job.task = state, None
            job.finished.set()
        self._changed.notify_all()


class _Worker:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "phylocore.jobs.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=child_environment(),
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
        except OSError, EOFError, pickle.UnpicklingError:
            self.kill()
            job.message = "The worker stopped, perhaps for want of memory. Finished steps are kept."
            return State.FAILED
        job.result, job.message = reply
        return State.FAILED if job.message else State.DONE

    def kill(self) -> None:
        """Kill the worker, and any program that it has started, such as a tree search."""
        if self.is_alive:
            started = descendants(self._process.pid)
            self._process.kill()
            kill_all(started)
        self._process.wait()
