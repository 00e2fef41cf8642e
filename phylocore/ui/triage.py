"""The Triage page's list of families, and their jobs."""

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.analysis.tables import Table
from phylocore.family.inputs import Inputs
from phylocore.jobs.queue import Job, State
from phylocore.ui import display
from phylocore.ui.session import Session, board, remembered
from phylocore.ui.text import literal
from phylocore.workflows.discovery import group_files
from phylocore.workflows.triage import TriageRow, triage_step
from phylocore.workspace.workspace import Study


class Triage:
    def __init__(self, session: Session) -> None:
        self._session, self._owner = session, session.workspace.owner
        self._studies = studies = session.workspace.read().triage
        self._steps = remembered(
            "triage steps",
            studies,
            lambda: [triage_step(study.title, study.request, self._owner) for study in studies],
        )
        self._active: list[Job] = []
        self._unfinished: list[int] = []

    def uploader(self) -> None:
        with st.form("triage files", clear_on_submit=True):
            uploads = st.file_uploader(
                "Alignments, trees and structures",
                accept_multiple_files=True,
                help="For example kinase.a3m with kinase.pdb.",
            )
            if (
                st.form_submit_button("Start", type="primary", icon=":material/play_arrow:")
                and uploads
            ):
                families, skipped = group_files(map(self._session.keep, uploads))
                new = {
                    found.name: Study(found.name, Request(Inputs(**found.sources), evidence=True))
                    for found in families
                    if not found.problem
                }
                kept = (study for study in self._studies if study.title not in new)
                self._session.workspace.write(triage=(*kept, *new.values()))
                remarks = [f"{found.name}: {found.problem}" for found in families if found.problem]
                st.session_state["triage remarks"] = remarks + [
                    f"Skipped, as part of no family: {', '.join(skipped)}"
                ] * bool(skipped)
                st.rerun()
        for remark in st.session_state.get("triage remarks", ()):
            st.warning(literal(remark))

    def rows(self) -> list[TriageRow]:
        """Of the families that have finished or failed. Any that has no job gets one."""
        rows = []
        for number, (study, step) in enumerate(zip(self._studies, self._steps, strict=True)):
            try:
                rows.append(self._session.runner.recall(step))
            except KeyError:
                job = board().covering(self._owner, [step]) or self._start(number)
                if job.state is State.FAILED:
                    rows.append(TriageRow.failed(study.title, job.message))
                if job.state in (State.FAILED, State.CANCELLED):
                    self._unfinished.append(number)
                else:
                    self._active.append(job)
        return rows

    def show_progress(self, done: int) -> None:
        if self._active:
            _watch(self._active, done, len(self._studies))
        with st.container(horizontal=True):
            if self._unfinished and st.button(f"Retry the {len(self._unfinished)} unfinished"):
                for number in self._unfinished:
                    self._start(number)
                st.rerun()
            if self._studies and not self._active and st.button("Empty the list"):
                self._session.workspace.write(triage=())
                st.session_state.pop("triage remarks", None)
                st.rerun()

    def table(self, rows: list[TriageRow], table: Table) -> None:
        def remember() -> None:
            st.session_state["triage choice"] = rows[st.session_state["triage click"].row].family

        buttons = {"open": ["Open" if row.status == "ok" else None for row in rows]}
        column = st.column_config.ButtonColumn(
            "", key="triage click", on_click=remember, pinned=True
        )
        display.table(table, "triage.csv", leading=buttons, column_config={"open": column})

    def opened(self) -> bool:
        """Make the family whose button was clicked the current one."""
        chosen = st.session_state.pop("triage choice", None)
        for study in self._studies:
            if study.title == chosen:
                self._session.show(study.title, study.request)
                return True
        return False

    def _start(self, number: int) -> Job:
        title, steps = self._studies[number].title, [self._steps[number]]
        return board().start(self._owner, title, steps, self._session.runner, is_batch=True)


@st.fragment(run_every=1)
def _watch(jobs: list[Job], done: int, total: int) -> None:
    if not all(job.is_active for job in jobs):
        st.rerun()
    st.progress(
        done / total, f"{done} of {total} families are done. This goes on if you leave the page."
    )
    if st.button("Cancel the rest"):
        for job in reversed(jobs):
            board().queue.cancel(job)
        st.rerun()
