"""How much more memory this process may take."""

import contextlib
from pathlib import Path

import psutil


def available_memory() -> float:
    """Bytes, under the machine's, the container's and the process's own limits."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(limit - used.vms)
    with contextlib.suppress(OSError, ValueError):  # no control group, or no limit on it
        room.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return min(room)
