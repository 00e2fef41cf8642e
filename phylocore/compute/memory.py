"""How much more memory this process may take."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePosixPath

import psutil

# For each version of Linux's control groups: the folder that holds the groups, the file with a
# group's limit, and the lines of memory.stat that count memory which cannot be given back.
_VERSION_1 = ("sys/fs/cgroup/memory", "memory.limit_in_bytes", ("total_rss", "total_shmem"))
_VERSION_2 = ("sys/fs/cgroup", "memory.max", ("anon", "shmem"))


def available_memory() -> float:
    """The bytes left under the tightest limit of the machine, container, Slurm job and process."""
    process = psutil.Process()
    used = process.memory_info()
    room = [psutil.virtual_memory().available, *room_in_control_groups()]
    if hasattr(psutil, "RLIMIT_AS") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        room.append(limit - used.vms)
    if limit := slurm_limit(os.environ):
        room.append(limit - used.rss)
    return max(min(room), 0)


def room_in_control_groups(root: Path = Path("/")) -> Iterator[int]:
    """The bytes left in each Linux control group that limits this process.

    `root` is the root of the file system. Slurm, systemd and Kubernetes set their limit on a group
    above the process's own, so every group above it is read. A group that is hidden, as in a
    container, or has no limit is passed over.
    """
    for (mount, limit_file, counted), own_group in _memberships(root):
        for group in (own_group, *own_group.parents):
            folder = root / mount / group.relative_to("/")
            with contextlib.suppress(OSError, ValueError):
                limit = int((folder / limit_file).read_bytes())
                lines = map(str.split, (folder / "memory.stat").read_text("ascii").splitlines())
                yield limit - sum(int(size) for name, size in lines if name in counted)


def _memberships(root: Path) -> Iterator[tuple[tuple[str, str, tuple[str, str]], PurePosixPath]]:
    with contextlib.suppress(OSError):  # Only Linux has control groups.
        for line in os.fsdecode((root / "proc/self/cgroup").read_bytes()).splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or "memory" in controllers.split(","):
                yield _VERSION_1 if controllers else _VERSION_2, PurePosixPath(group)


def slurm_limit(environment: Mapping[str, str]) -> int:
    """Bytes that a Slurm job was granted on this node, or 0 if it has no limit.

    Some clusters enforce this by watching the job, with no control group.
    """

    def number(name: str) -> int:
        text = environment.get(f"SLURM_{name}", "")
        return int(text) if text.isdecimal() else 0

    return (number("MEM_PER_NODE") or number("MEM_PER_CPU") * number("CPUS_ON_NODE")) * 2**20
