import subprocess
import sys
import time
from functools import partial

import psutil
import pytest

from phylocore.jobs.queue import Job, JobQueue, State
from tests import tasks


@pytest.fixture
def queue():
    yield (queue := JobQueue(2, reserved=1))
    queue.close()


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.02)
    return False


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def hold(queue, gate, owner="a", **more):
    """A running job that lasts until `gate` exists, and its process ids."""
    job = queue.submit(Job(owner, "held", partial(tasks.wait_for, gate), **more))
    assert eventually(lambda: job.progress)
    return job, [int(pid) for pid in job.progress.title.split()]


def quick(queue, owner="a", **more):
    return queue.submit(Job(owner, "quick", partial(tasks.answer, 42), **more))


def outcome(job):
    assert job.finished.wait(60)
    return job.state, job.result, job.message


def test_results_and_messages_come_back(queue):
    assert outcome(quick(queue)) == (State.DONE, 42, "")
    assert outcome(queue.submit(Job("a", "bad", tasks.refuse))) == (
        State.FAILED,
        None,
        "No. Try another.",
    )


def test_cancel_stops_one_job_with_its_programs_and_no_other(queue, tmp_path):
    (ours, pids), (theirs, _) = hold(queue, tmp_path / "go"), hold(queue, tmp_path / "go", "b")
    queue.cancel(ours)
    assert eventually(lambda: all(map(is_gone, pids)))
    assert outcome(quick(queue))[0] is State.DONE
    assert (ours.state, theirs.state) == (State.CANCELLED, State.RUNNING)


def test_a_killed_worker_fails_its_job_and_is_replaced(queue, tmp_path):
    job, pids = hold(queue, tmp_path / "go")
    hold(queue, tmp_path / "go", "b")
    for pid in pids:
        psutil.Process(pid).kill()
    assert outcome(job)[0] is State.FAILED
    assert "worker stopped" in job.message
    assert outcome(quick(queue))[0] is State.DONE


def test_short_jobs_go_first_and_owners_take_turns(queue, tmp_path):
    hold(queue, tmp_path / "go", "teacher", is_batch=True)
    batch = quick(queue, "teacher", is_batch=True)
    assert outcome(quick(queue, "first"))[0] is State.DONE
    assert batch.state is State.QUEUED
    hold(queue, tmp_path / "go", "first")
    greedy = [quick(queue, "greedy") for _ in range(3)]
    modest = quick(queue, "modest")
    assert [queue.position(job) for job in (*greedy, modest, batch)] == [1, 3, 4, 2, 5]
    (tmp_path / "go").touch()
    assert outcome(batch)[0] is State.DONE


def test_workers_do_not_outlive_their_server(tmp_path):
    code = (
        "import os, pathlib; from tests.jobs.test_queue import *; "
        f"print(*hold(JobQueue(1), pathlib.Path({str(tmp_path / 'never')!r}))[1], flush=True); "
        "os._exit(1)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stdout=subprocess.PIPE) as server:
        pids = [int(pid) for pid in server.stdout.readline().split()]
    assert len(pids) == 2
    assert eventually(lambda: all(map(is_gone, pids)))


def test_jobs_that_nobody_waits_for_give_way_and_then_go_on(queue, tmp_path):
    held = [hold(queue, tmp_path / "go", estimate=10)[0] for _ in range(2)]
    brief, wanted = quick(queue), quick(queue, estimate=10)
    queue.watch("", [held[0], wanted])
    assert outcome(wanted)[0] is State.DONE
    assert [job.state for job in (*held, brief)] == [State.RUNNING, State.QUEUED, State.DROPPED]
    (tmp_path / "go").touch()
    assert outcome(held[1]) == (State.DONE, None, "")


def test_a_watcher_who_falls_silent_has_left(queue, tmp_path, monkeypatch):
    monkeypatch.setattr("phylocore.jobs.queue._PATIENCE", 0)
    left = queue.submit(Job("a", "held", partial(tasks.wait_for, tmp_path / "go"), 99), "a tab")
    assert eventually(lambda: left.progress)
    assert outcome(quick(queue, "b", estimate=99))[0] is State.DONE
    assert left.is_active
