"""Threads and progress, passed explicitly to whatever runs for long."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass


def available_threads() -> int:
    """The number of cores that this process may use."""
    return os.process_cpu_count() or 1


def _ignore(fraction: float) -> None:
    pass


@dataclass(frozen=True)
class Work:
    """The number of threads that a computation may use, and where it reports its progress.

    `report` is told the fraction done, from 0 to 1, on the calling thread.
    """

    threads: int = 1
    report: Callable[[float], None] = _ignore

    def part(self, start: float, stop: float) -> Work:
        """A `Work` for a subtask, whose progress is reported as `start` to `stop` of this one's."""
        return Work(self.threads, lambda done: self.report(start + done * (stop - start)))

    def silent(self) -> Work:
        """A `Work` with the same threads that reports no progress."""
        return Work(self.threads)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """The results of `function` on each item, in order, computed on the threads.

        Progress is reported after each item. Split work into items without regard to `threads`, so
        that the results do not depend on the thread count.
        """
        todo = list(items)
        results = []
        with ThreadPoolExecutor(self.threads) as pool:
            for result in (pool.map if self.threads > 1 else map)(function, todo):
                results.append(result)
                self.report(len(results) / len(todo))
        return results


SERIAL = Work()


def blocks(count: int, size: int) -> list[slice]:
    """Consecutive slices of at most `size` that cover `count` items."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
