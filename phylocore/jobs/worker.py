"""The process behind a `JobQueue`: tasks arrive on standard input, and replies leave on
standard output. It ends when its input closes, so it never outlives its parent."""

import contextlib
import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

import psutil

import phylocore.analysis.api  # noqa: F401  (so that the first task does not wait for imports)
from phylocore.domain.errors import AmbiguityError, explain


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    replies = os.fdopen(os.dup(sys.stdout.fileno()), "wb")
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a stray print must not garble a reply
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(sys.stdin.buffer, tasks), daemon=True).start()

    def reply(message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    while True:
        try:
            reply((tasks.get()(reply), ""))
        except Exception as error:
            reply((error.question if isinstance(error, AmbiguityError) else None, explain(error)))


def _listen(stream: BinaryIO, tasks: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            tasks.put(pickle.load(stream))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            child.kill()
    os._exit(0)


if __name__ == "__main__":
    main()
