"""Adding families to Triage by their accessions."""

from functools import partial

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.family.inputs import Inputs
from phylocore.jobs.queue import State
from phylocore.sources.accessions import words_of
from phylocore.ui import progress
from phylocore.ui.session import Session, board
from phylocore.workflows.accession_lists import distinct, fetch_family
from phylocore.workspace.studies import Contents, Study


def start_downloads(session: Session, text: str, remarks: list[str]) -> None:
    """Start a download for each accession in `text`. One already listed adds to `remarks`."""
    errands = board().errands
    listed = {study.title for study in session.contents.triage}
    listed |= {each.found.title for each in errands.of(session.workspace.owner, for_triage=True)}
    for word in distinct(words_of(text)):
        if word in listed:
            remarks.append(f"{word} is in the list already.")
        else:
            errand = session.new_errand(word, for_triage=True)
            errands.run(errand, word, partial(fetch_family, word), is_long=True)


def show_downloads(session: Session, remarks: list[str]) -> None:
    """Add finished downloads to the Triage list, and draw a bar for the rest.

    Each download that failed adds a message to `remarks`.
    """
    errands = board().errands
    everything = errands.of(session.workspace.owner, for_triage=True)
    ended = [each for each in everything if not each.is_active]
    for errand in ended:
        with errands.ending(errand) as is_ours:
            if is_ours and errand.found.sources:
                request = Request(Inputs(**session.workspace.adopt(errand.found.sources)))
                study = Study(errand.found.title, request, in_triage=True, is_listed=False)
                session.change(partial(Contents.added, study=study))
            elif is_ours and errand.job and errand.job.state is State.FAILED:
                remarks.append(f"Left out {errand.found.title}. {errand.job.message}")
    if ended:
        st.rerun()
    if jobs := [each.job for each in everything if each.job]:

        def read() -> tuple[float, str] | None:
            now = progress.of_errand(jobs[0]) if all(job.is_active for job in jobs) else None
            return now and (now[0], f"Downloads left: {len(jobs)}. Now {now[1]}")

        progress.bar(read, jobs)
        st.button("Cancel the downloads", on_click=errands.end, args=tuple(everything))
