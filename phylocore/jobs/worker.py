"""The worker process of a `JobQueue`.

Pickled tasks arrive on standard input, and replies leave on standard output. The worker ends when
its input closes, so it never outlives its parent.
"""

import os
import pickle
import queue
import signal
import threading
import traceback
from typing import Any, BinaryIO

import phylocore.analysis.api  # noqa: F401  (so that the first task does not wait for imports)
from phylocore.domain.errors import AmbiguityError, explain
from phylocore.jobs.processes import descendants, kill_all


def main() -> None:
    """Run tasks one after another, until standard input closes.

    A task replies with any number of `Progress` values, and then with (result, ""). If it raises,
    the last reply is instead (its `Question` or None, the message for the user).
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    requests, replies = _take_standard_streams()
    tasks: queue.SimpleQueue[Any] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests, tasks), daemon=True).start()

    def reply(message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    while True:
        try:
            reply((tasks.get()(reply), ""))
        except Exception as error:
            reply((error.question if isinstance(error, AmbiguityError) else None, explain(error)))


def _take_standard_streams() -> tuple[BinaryIO, BinaryIO]:
    """Move the two pipes to descriptors that nothing else knows of.

    A stray print would garble a reply. And on Windows, a library that is being loaded asks
    about standard input, which waits for ever while another thread is reading from it.
    """
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return requests, replies


def _listen(stream: BinaryIO, tasks: queue.SimpleQueue[Any]) -> None:
    try:
        while True:
            tasks.put(pickle.load(stream))
    except EOFError:
        pass
    except Exception:
        traceback.print_exc()
    kill_all(descendants(os.getpid()))
    os._exit(0)


if __name__ == "__main__":
    main()
