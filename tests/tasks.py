"""Tasks for worker processes, which import them by name."""

import os
import subprocess
import sys
import time

from phylocore.analysis.runner import Progress
from phylocore.domain.errors import InputError


def answer(value, watch):
    print("a stray line")
    return value


def wait_for(path, watch):
    """Reports the ids of the worker and of a program that it has started."""
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"])
    watch(Progress(f"{os.getpid()} {child.pid}", 0, 1))
    for _ in range(6000):
        if path.exists():
            break
        time.sleep(0.02)
    child.kill()


def refuse(watch):
    raise InputError("No. Try another.")
