"""The sidebar: the current family, the way to each page, running work and expert settings."""

import contextlib

import streamlit as st

from phylocore.domain.errors import PhylocoreError
from phylocore.jobs.board import Tab
from phylocore.report.findings import tree_origin
from phylocore.ui import display, progress
from phylocore.ui.controls import changed_expert_settings, expert_settings
from phylocore.ui.navigation import GROUPS, WALK, finished_pages, link
from phylocore.ui.session import Session, board
from phylocore.ui.text import literal


def sidebar(session: Session) -> None:
    """Draw the sidebar's contents. Call it inside `with st.sidebar`."""
    done: set[str] = set()
    with st.container(border=True, gap=None):
        if session.study:
            st.markdown(f"**{literal(session.study.title)}**")
            with contextlib.suppress(PhylocoreError):  # The page itself says what is wrong.
                if not session.must_wait_for(session.request):
                    size = session.analysis.steps.size
                    st.caption(f"{size.depth:,} sequences × {size.length} columns")
                    st.caption(tree_origin(session.analysis))
                    done = finished_pages(session.analysis, session.request)
        else:
            st.caption("No family is loaded.")
    with st.container(gap="xsmall"):
        link("home")
        for name, entry in WALK.items():
            link(name, entry.title + " :green[:material/check:]" * (name in done))
    for group, pages in GROUPS.items():
        with st.container(gap="xsmall"):
            st.caption(group)
            for name in pages:
                link(name)
    with st.container():  # Always there, so the expert settings keep their place and stay open.
        _running_work(session.tab)
    if session.study and not session.study.opening:
        # So many controls would slow every page, so they are drawn only while the box is open.
        # Setting the state anew keeps Streamlit from forgetting it on the next page.
        st.session_state["expert"] = st.session_state.get("expert", False)
        box = st.expander(
            "Expert settings", icon=":material/tune:", key="expert", on_change="rerun"
        )
        if changed := changed_expert_settings(session):
            st.caption(f"Not at the default: {'; '.join(changed)}.")
        if box.open:
            with box, display.reporting():
                expert_settings(session)


def _running_work(tab: Tab) -> None:
    def read() -> tuple[float, str] | None:
        if not (jobs := board().active(tab.owner)):
            return None
        done, text = progress.of_job(jobs[0])
        if tab.name not in jobs[0].watchers:
            text = f"For another family or other settings: {text}"
        return done, text + f" (and {len(jobs) - 1} more)" * (len(jobs) > 1)

    def cancel() -> None:
        for job in board().active(tab.owner)[:1]:
            board().queue.cancel(job)

    if board().active(tab.owner):
        with st.container(border=True):
            progress.bar(read)
            st.button("Cancel", key="cancel in sidebar", on_click=cancel)
