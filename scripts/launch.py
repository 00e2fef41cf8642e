"""What `scripts/run` and `scripts/test` do, on every system: make .venv, install, and start.

It uses the standard library alone, and no recent syntax, so that an old Python can still say
that it is too old.
"""

import hashlib
import os
import platform
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
WANTED = (ROOT / ".python-version").read_text("ascii").strip()


def prepare(target: str) -> None:
    """Install `target` into .venv, unless that was done for these requirements."""
    recipe = "".join(
        (ROOT / name).read_text("utf-8")
        for name in ("requirements.txt", "pyproject.toml", ".python-version")
    )
    recipe += target + os.environ.get("PIP_CONSTRAINT", "")
    stamp = ENVIRONMENT / f"installed-{hashlib.sha256(recipe.encode()).hexdigest()[:16]}"
    if stamp.exists() and PYTHON.exists():
        return
    if not is_recent(sys.executable):
        sys.exit(f"phylocore needs Python {WANTED}. Install it, or give its path in PYTHON.")
    if (sys.platform, platform.machine()) == ("darwin", "x86_64"):
        sys.exit("pip has no numba for Intel Macs. See 'Systems' in README.md for another way.")
    if not (PYTHON.exists() and is_recent(PYTHON)):
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    print("Installing into .venv; this takes a few minutes.", file=sys.stderr)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "--editable", target], cwd=ROOT):
        sys.exit("The installation failed; pip's message is above.")
    # pip does this for an ordinary install, but not for an editable one.
    subprocess.call([PYTHON, "-m", "compileall", "-q", ROOT / "phylocore"])
    stamp.touch()


def is_recent(python: object) -> bool:
    """Whether the interpreter at this path is at least the version in .python-version."""
    test = f"import sys; sys.exit(sys.version_info < ({WANTED.replace('.', ', ')}))"
    return subprocess.call([str(python), "-c", test]) == 0


def start(*arguments: str) -> None:
    """Hand over to the environment's Python."""
    command = [str(PYTHON), *arguments]
    if os.name != "nt":
        os.execv(PYTHON, command)
    # Windows cannot replace a process. Ctrl-C reaches the child too, and is left to it.
    signal.signal(signal.SIGINT, lambda number, frame: None)
    sys.exit(subprocess.call(command))


def main(task: str, *arguments: str) -> None:
    """Start the app if `task` is "run", and the tests otherwise, with these `arguments`."""
    if task == "run":
        prepare(".")
        start("-P", "-m", "phylocore", "app", *arguments)
    else:
        prepare(".[dev]")
        os.chdir(ROOT)
        # The tests run two at a time, so more threads would only fight each other.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        chosen = [] if "--all" in arguments else ["-m", "not browser"]
        chosen += [word for word in arguments if word != "--all"]
        start("-m", "pytest", "--numprocesses", "2", "--dist", "loadfile", *chosen)


if __name__ == "__main__":
    main(*sys.argv[1:])
