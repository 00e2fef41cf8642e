"""Results that a page needs, and what it shows until they are there."""

import contextlib
from collections.abc import Sequence
from typing import Any

import streamlit as st

from phylocore.analysis.step import Step
from phylocore.domain.errors import PhylocoreError
from phylocore.jobs.queue import Job, State
from phylocore.report.findings import duration
from phylocore.ui.session import READ, Session, board
from phylocore.ui.text import literal

# Work this short starts unasked, and the page waits a moment for it before showing a bar.
_STARTS_UNASKED, _PATIENCE = 3.0, 1.2


def start(session: Session, title: str, steps: Sequence[Step[Any]]) -> Job:
    return board().start(session.workspace.owner, title, steps, session.runner)


def need(session: Session, title: str, steps: Sequence[Step[Any]]) -> None:
    """End the page here until the steps are done."""
    if not ready(session, title, steps):
        st.stop()


def finish_opening(session: Session) -> None:
    """End the page here while a large family is being read, and then make it the current one.

    If reading fails or is cancelled, the family that was on screen stays.
    """
    assert session.opening
    title, request = session.opening.title, session.opening.request
    steps = [session.reading(request)]
    if session.must_wait_for(request):
        job = board().covering(session.workspace.owner, steps) or start(session, READ, steps)
        if job.state not in (State.FAILED, State.CANCELLED):
            _watch(session, READ, steps, job)
            st.stop()
        session.workspace.write(opening=())
        raise PhylocoreError(job.message or f"Reading {title} was cancelled.")
    session.workspace.write(opening=())
    session.show(title, request)
    st.rerun()


def ready(session: Session, title: str, steps: Sequence[Step[Any]], *, ask: bool = False) -> bool:
    """Whether the steps are done. If not, show their progress or offer to run them.

    `title` is a verb phrase, such as "Correct the pairs". With `ask`, never start unasked.
    """
    pending = _pending(session, steps)
    if not pending:
        return True
    job = board().covering(session.workspace.owner, pending)
    seconds = session.runner.estimate(steps)
    if not job and not ask and seconds <= _STARTS_UNASKED:
        job = start(session, title, steps)
        if job.finished.wait(_PATIENCE) and not _pending(session, steps):
            return True
    if job and job.state not in (State.FAILED, State.CANCELLED):
        _watch(session, title, steps, job)
        return False
    with st.container(border=True):
        if job and job.state is State.FAILED:
            st.error(literal(job.message))
        elif job:
            st.info("Cancelled. The steps that had finished are kept.")
        st.write(
            "This is not computed yet for the current data and settings. It takes "
            f"{duration(seconds)}."
        )
        if st.button(title, type="primary", icon=":material/play_arrow:", key=f"run {title}"):
            start(session, title, steps)
            st.rerun()
    return False


def show_job(job: Job, key: str) -> None:
    if job.state is State.QUEUED:
        st.progress(
            0, f"{literal(job.title)}: number {board().queue.position(job) or 1} in the queue"
        )
    elif now := job.progress:
        st.progress(min(now.job_done, 1.0), f"{now.title}, {duration(now.seconds_left)} left")
    else:
        st.progress(0, f"{literal(job.title)}: starting")
    st.button("Cancel", key=key, on_click=board().queue.cancel, args=(job,))


@st.fragment(run_every=0.3)
def _watch(session: Session, title: str, steps: Sequence[Step[Any]], job: Job) -> None:
    if not job.is_active or not session.runner.pending(steps):
        st.rerun()
    with st.container(border=True):
        show_job(job, f"cancel {title}")
        st.caption("This goes on if you switch pages or refresh.")


def _pending(session: Session, steps: Sequence[Step[Any]]) -> list[Step[Any]]:
    """Reading the results first throws out any that are damaged."""
    for step in steps:
        if step.title and step.key in session.workspace.store:
            with contextlib.suppress(KeyError):
                session.runner.recall(step)
    return session.runner.pending(steps)
