"""Results that a page needs, and what it shows until they are there."""

import contextlib
from collections.abc import Sequence
from typing import Any

import streamlit as st

from phylocore.analysis.step import Step
from phylocore.jobs.queue import BRIEF_JOB, Job, State
from phylocore.report.findings import duration
from phylocore.ui import display, progress
from phylocore.ui.session import Session, board

# The page waits this many seconds for brief work before it shows a bar.
_PATIENCE = 1.2


def start(session: Session, title: str, steps: Sequence[Step[Any]]) -> Job:
    """Queue a background job, called `title`, for those of the steps that are not yet done."""
    return board().start(session.tab, title, steps, session.runner)


def need(session: Session, title: str, steps: Sequence[Step[Any]]) -> None:
    """Do as `ready` does, but end the page here if the steps are not done."""
    if not ready(session, title, steps):
        raise display.EndOfPage


def ready(session: Session, title: str, steps: Sequence[Step[Any]], *, ask: bool = False) -> bool:
    """Whether the steps are done. If not, show their progress or offer to run them.

    `title` is a verb phrase, such as "Correct the pairs". Brief work starts unasked, unless `ask`.
    """
    pending = _pending(session, steps)
    if not pending:
        return True
    job = board().covering(session.workspace.owner, pending)
    seconds = session.runner.estimate(steps)
    if not job and not ask and seconds <= BRIEF_JOB:
        job = start(session, title, steps)
        if job.finished.wait(_PATIENCE) and not _pending(session, steps):
            return True
    with st.container(border=True):
        if job and not job.has_stopped_short:
            _watch(session, title, steps, job)
            return False
        if job and job.state is State.FAILED:
            display.error(job.message)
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


def _watch(session: Session, title: str, steps: Sequence[Step[Any]], job: Job) -> None:
    runner = session.runner
    progress.bar(
        lambda: progress.of_job(job) if job.is_active and runner.pending(steps) else None, [job]
    )
    st.button("Cancel", key=f"cancel {title}", on_click=board().queue.cancel, args=(job,))
    st.caption("This goes on if you switch pages or refresh.")


def _pending(session: Session, steps: Sequence[Step[Any]]) -> list[Step[Any]]:
    """The steps still to be computed. Stored results are read first, to drop damaged ones."""
    for step in steps:
        if step.title and step.key in session.workspace.store:
            with contextlib.suppress(KeyError):
                session.runner.recall(step)
    return session.runner.pending(steps)
