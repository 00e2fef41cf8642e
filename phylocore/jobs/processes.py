"""Ending a worker together with the programs that it started."""

import contextlib

import psutil

_SECONDS_TO_DIE = 5


def descendants(pid: int) -> list[psutil.Process]:
    """The children of process `pid`, and theirs at any depth; none if it has ended."""
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).children(recursive=True)
    return []


def kill_all(processes: list[psutil.Process]) -> None:
    """Kill the processes. On Windows, also wait until they have let go of their files."""
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess, psutil.AccessDenied):
            process.kill()
    if psutil.WINDOWS:
        psutil.wait_procs(processes, _SECONDS_TO_DIE)
