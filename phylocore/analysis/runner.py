"""The runner, which computes each stored step once and reports its progress."""

import contextlib
import inspect
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.compute.memory import available_memory
from phylocore.compute.work import Work, available_threads
from phylocore.domain.errors import OUT_OF_MEMORY, LimitError

# A result of more bytes than this stays in memory only while consecutive steps read it. After that
# it is read back from the store.
_LARGEST_HELD = 32e6


@dataclass(frozen=True)
class Progress:
    """The running step's title, with the fraction done and the time left of the whole job."""

    title: str
    job_done: float
    seconds_left: float


class Runner:
    """Computes steps, and keeps their results in memory and in a `Store`.

    With no store, results last as long as the runner. `threads` is one a core by default. `watch`
    is called with a `Progress` as work advances. `seconds` holds, by title, the time spent on the
    steps that this runner computed.
    """

    def __init__(
        self,
        store: Store | None = None,
        *,
        threads: int | None = None,
        watch: Callable[[Progress], None] | None = None,
    ) -> None:
        self.store, self.threads = store, threads or available_threads()
        self.seconds: dict[str, float] = {}
        self._watch = watch or (lambda progress: None)
        self._held: dict[str, Any] = {}
        # The large result that `run` used last, by its key. It is None outside `run`.
        self._passing: dict[str, Any] | None = None

    def get[Result](self, step: Step[Result]) -> Result:
        """The step's result, computing whatever is missing."""
        try:
            return self.recall(step)
        except KeyError:
            self.run([step])
            return self._obtain(step, Work(self.threads))

    def recall[Result](self, step: Step[Result]) -> Result:
        """The step's result from what is already kept.

        Raises KeyError if a stored step would have to be computed.
        """
        if step.key in self._held:
            return self._held[step.key]
        if self._passing and step.key in self._passing:
            return self._passing[step.key]
        if not step.title:
            return self._call(step, self.recall, Work(self.threads))
        if self.store is None:
            raise KeyError(step.key)
        return self._hold(step, self.store.load(step.key, step.result_type))

    def pending(self, steps: Sequence[Step[Any]]) -> list[Step[Any]]:
        """The stored steps that must still be computed for `steps`, each after those it needs."""
        order: dict[str, Step[Any]] = {}

        def visit(step: Step[Any]) -> None:
            known = step.key in self._held or (self.store is not None and step.key in self.store)
            if not known and step.key not in order:
                for need in step.needs():
                    visit(need)
                order[step.key] = step

        for step in steps:
            visit(step)
        return [step for step in order.values() if step.title]

    def estimate(self, steps: Sequence[Step[Any]]) -> float:
        """The estimated seconds that `run(steps)` would take.

        Raises LimitError if a step would not fit in the free memory.
        """
        pending = self.pending(steps)
        for step in pending:
            needed = step.cost.peak(self.threads)
            if needed > _LARGEST_HELD and needed > (free := available_memory()):
                raise LimitError(
                    f"{step.title} would need about {needed / 1e9:.1f} GB of memory, and "
                    f"{free / 1e9:.1f} GB is free. Trim the alignment to one domain or to fewer "
                    "sequences, or use a larger machine."
                )
        return sum(step.cost.seconds for step in pending) / self.threads

    def run(self, steps: Sequence[Step[Any]]) -> None:
        """Compute whatever `steps` still need. Raises LimitError if memory is short."""
        expected, pending = self.estimate(steps), _readers_next(self.pending(steps))
        weights = [step.cost.seconds + 0.01 for step in pending]
        started = time.perf_counter()

        def report(index: int, done: float) -> None:
            job_done = (sum(weights[:index]) + done * weights[index]) / sum(weights)
            # The estimate gives way to the measured pace as the job goes on.
            pace = (time.perf_counter() - started + 0.1 * expected) / (job_done + 0.1)
            self._watch(Progress(pending[index].title, job_done, pace * (1 - job_done)))

        try:
            for index, step in enumerate(pending):
                if not self._passing or not self._passing.keys() & step.stored_needs():
                    self._passing = {}
                report(index, 0)
                self._obtain(step, Work(self.threads, partial(report, index)))
                report(index, 1)
        finally:
            self._passing = None

    def _obtain[Result](self, step: Step[Result], work: Work) -> Result:
        if not step.title:
            return self._call(step, lambda need: self._obtain(need, work.silent()), work)
        with contextlib.suppress(KeyError):
            return self.recall(step)
        with self.store.computing(step.key) if self.store else contextlib.nullcontext():
            with contextlib.suppress(KeyError):
                return self.recall(step)
            started = time.perf_counter()
            # Our own threads call BLAS, so any threads that BLAS added would compete with them.
            with threadpool_limits(1, "blas"):
                result = self._call(step, lambda need: self._obtain(need, work.silent()), work)
            if self.store:
                self.store.save(step.key, result)
        elapsed = time.perf_counter() - started
        self.seconds[step.title] = self.seconds.get(step.title, 0) + elapsed
        return self._hold(step, result)

    def _call[Result](
        self, step: Step[Result], fetch: Callable[[Step[Any]], Any], work: Work
    ) -> Result:
        def resolved(argument: Any) -> Any:
            if isinstance(argument, tuple):
                return tuple(map(resolved, argument))
            return fetch(argument) if isinstance(argument, Step) else argument

        options = {name: resolved(option) for name, option in step.options.items()}
        if (
            inspect.isfunction(step.function)
            and "work" in inspect.signature(step.function).parameters
        ):
            options["work"] = work
        try:
            return step.function(*resolved(step.arguments), **options)
        except MemoryError as error:
            raise LimitError(OUT_OF_MEMORY) from error

    def _hold[Result](self, step: Step[Result], result: Result) -> Result:
        """Keep a result in memory: for good if it is small, and otherwise only in passing."""
        with contextlib.suppress(FileNotFoundError):
            if self.store and self.store.path(step.key).stat().st_size > _LARGEST_HELD:
                if self._passing is not None:
                    self._passing = {step.key: result}
                return result
        self._held[step.key] = result
        return result


def _readers_next(pending: list[Step[Any]]) -> list[Step[Any]]:
    """The steps reordered so that a quick one directly follows a slower one whose result it reads.

    That result is then still in memory, however large it is.
    """
    order: list[Step[Any]] = []
    for step in pending:
        needs = step.stored_needs()
        places = [place for place, earlier in enumerate(order) if earlier.key in needs]
        if places and step.cost.seconds < order[places[-1]].cost.seconds:
            order.insert(places[-1] + 1, step)
        else:
            order.append(step)
    return order
