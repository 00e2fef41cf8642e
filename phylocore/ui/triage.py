"""The Triage page's list of families, and their jobs."""

import functools
from dataclasses import replace
from typing import Any

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.analysis.tables import Table
from phylocore.domain.errors import Question
from phylocore.jobs.queue import Job, State
from phylocore.locations import is_offline
from phylocore.ui import display, progress, tables
from phylocore.ui.session import Session, board
from phylocore.ui.triage_downloads import show_downloads, start_downloads
from phylocore.workflows.triage import TriageRow, triage_step
from phylocore.workflows.triage_list import emptied, with_uploads
from phylocore.workspace.studies import Study

ASKS = "needs an answer"
_REMARKS = "triage remarks"
_TITLES = {
    "family": "Family",
    "expected_precision": "Expected precision",
    "signal": "Signal",
    "headline": "Verdict",
    "pairs_above_floor": "Above the floor",
    "precision": "Precision of tree",
    "skipped_pairs": "Skipped",
    "columns": "Columns",
    "effective_sequences": "Meff",
}


class Triage:
    """The parts of the Triage page, made anew for each run of it.

    Call `rows` before `show_progress`, which relies on the jobs that `rows` finds.
    """

    def __init__(self, session: Session) -> None:
        self._session, self._owner = session, session.workspace.owner
        self._studies = session.contents.triage
        self._active: list[Job] = []
        self._unfinished: list[Study] = []

    def uploader(self) -> None:
        """Draw the form that adds files and accessions, its downloads, and remarks on them."""
        with st.form("triage files", clear_on_submit=True):
            uploads = st.file_uploader(
                "Alignments, trees and structures",
                accept_multiple_files=True,
                help="For example kinase.a3m with kinase.pdb, which may also come later.",
            )
            text = (
                ""
                if is_offline()
                else st.text_area(
                    "Accessions",
                    height=68,
                    placeholder="UniProt, Pfam or Rfam. Each is sent to its public database.",
                )
            )
            is_started = st.form_submit_button(
                "Start", type="primary", icon=":material/play_arrow:"
            )
        if is_started and (uploads or text.strip()):
            remarks: list[str] = []
            st.session_state[_REMARKS] = remarks
            with self._session.receiving() as keep:
                sources = [keep(upload.name, upload) for upload in uploads]
                self._session.change(lambda contents: with_uploads(contents, sources, remarks))
            start_downloads(self._session, text, remarks)
            st.rerun()
        with st.container():
            show_downloads(self._session, st.session_state.setdefault(_REMARKS, []))
        for remark in st.session_state.get(_REMARKS, ()):
            display.warning(remark)

    def rows(self) -> list[TriageRow]:
        """A row for each family that has finished or failed. Starts any that has no job yet."""
        rows = []
        for study in self._studies:
            step = _step(study.request, self._owner)
            try:
                rows.append(replace(self._session.runner.recall(step), family=study.title))
            except KeyError:
                job = board().covering(self._owner, [step]) or self._start(study)
                if job.state is State.FAILED:
                    row = TriageRow.failed(study.title, job.message)
                    if isinstance(job.result, Question):
                        row = replace(row, status=ASKS, message=job.result.text)
                    rows.append(row)
                if job.has_stopped_short:
                    self._unfinished.append(study)
                else:
                    self._active.append(job)
        return rows

    def show_progress(self, done: int) -> None:
        """Show how many families are `done`, with buttons to cancel, retry or empty the list."""
        jobs, total = self._active, len(self._studies)
        text = f"{done} of {total} families are done. This goes on if you leave the page."
        if jobs:
            progress.bar(
                lambda: (done / total, text) if all(job.is_active for job in jobs) else None, jobs
            )
        with st.container(horizontal=True):
            if jobs and st.button("Cancel the rest"):
                for job in reversed(jobs):
                    board().queue.cancel(job)
                st.rerun()
            if self._unfinished and st.button(f"Retry the {len(self._unfinished)} unfinished"):
                for study in self._unfinished:
                    self._start(study)
                st.rerun()
            if self._studies and not jobs:
                with st.popover("Empty the list"):
                    st.write("Families that you have opened stay under Earlier work.")
                    if st.button("Delete the others and their files", type="primary"):
                        self._session.change(emptied)
                        st.session_state.pop(_REMARKS, None)
                        st.rerun()

    def table(self, rows: list[TriageRow], table: Table) -> None:
        """Show the `table` that was made of `rows`, in the same order, with Open buttons."""

        def remember() -> None:
            st.session_state["triage choice"] = rows[st.session_state["triage click"].row].family

        shown: Table = {"open": ["Open"] * len(rows)}
        shown |= tables.titled(table, _TITLES)
        shown["Verdict"] = [row.headline or row.status for row in rows]
        if all(row.precision is None for row in rows):
            del shown["Precision of tree"], shown["Skipped"]
        if all(row.expected_precision is None for row in rows):
            del shown["Expected precision"]
        # The table would cut the further digits off, where the sentence above it rounds them.
        for title in {"Precision of tree", "Expected precision"} & shown.keys():
            shown[title] = [share and round(share, 2) for share in shown[title]]
        formats = {"Signal": "%.2f", "Meff": "%.0f"}
        formats |= dict.fromkeys(["Precision of tree", "Expected precision"], "percent")
        config: dict[str, Any] = {
            title: st.column_config.NumberColumn(format=each, step=0.01)
            for title, each in formats.items()
        }
        config["open"] = st.column_config.ButtonColumn(
            "", key="triage click", on_click=remember, pinned=True
        )
        tables.table(table, "triage.csv", shown, column_config=config)

    def opened(self) -> bool:
        """Switch to the study whose Open button was clicked, and return whether there was one."""
        chosen = st.session_state.pop("triage choice", None)
        for study in self._studies:
            if study.title == chosen:
                self._session.switch_to(study.id)
                return True
        return False

    def _start(self, study: Study) -> Job:
        session, steps = self._session, [_step(study.request, self._owner)]
        return board().start(session.tab, study.title, steps, session.runner, is_batch=True)


@functools.lru_cache(4096)
def _step(request: Request, owner: str) -> Step[TriageRow]:
    """The step that makes a family's row. It is cached, since its key hashes the files."""
    return triage_step(replace(request, evidence=True), owner)
