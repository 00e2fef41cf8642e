"""What surrounds every page: its title, the sidebar and the handling of bad input.

Streamlit finds the scripts in `pages/` by itself and each calls `page`, so a link straight
to one works on a server that has only just started.
"""

import contextlib
from collections.abc import Iterator

import streamlit as st

from phylocore.domain.errors import PhylocoreError
from phylocore.ui import work
from phylocore.ui.controls import expert_settings
from phylocore.ui.navigation import GROUPS, PAGES, WALK, finished_pages, link
from phylocore.ui.session import READ, Session, board
from phylocore.ui.text import literal
from phylocore.workflows.samples import SAMPLES, WORKED_EXAMPLE

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3rem 3rem 2rem; max-width: 90rem }
[data-testid="stSidebarHeader"] { height: 2rem; margin-bottom: 0 }
[data-testid="stMain"] [data-testid="stPageLink"] * { white-space: normal }
</style>"""


@contextlib.contextmanager
def page(name: str, *, needs_family: bool = True) -> Iterator[Session]:
    title = "phylocore" if name == "home" else PAGES[name].title
    # A Material icon here would be fetched from Google.
    st.set_page_config(title, "🌳", layout="wide")
    st.html(_STYLE)
    st.title(title, anchor=False)
    board()
    with reporting():
        session = Session()
        with st.sidebar:
            _sidebar(session)
        if session.notice:
            st.warning(literal(session.notice), icon=":material/warning:")
            st.button("Dismiss", on_click=session.workspace.write, kwargs={"notice": ""})
        _wait_for_files(session, needs_family)
        if needs_family and not session.study:
            _offer_data(session)
        with reporting():
            yield session
        return
    st.stop()


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Show a problem with the input as a message, and go on with the rest of the page."""
    try:
        yield
    except PhylocoreError as error:
        st.error(literal(str(error)))


def _wait_for_files(session: Session, needs_family: bool) -> None:
    if session.opening:
        with reporting():
            work.finish_opening(session)
    if session.study and session.must_wait_for(session.request):
        # A large family whose stored results are gone. Pages that can do without it go on.
        if work.ready(session, READ, [session.reading(session.request)]):
            st.rerun()
        if needs_family:
            st.stop()
        session.study = None


def _offer_data(session: Session) -> None:
    st.info("No family is loaded yet. Load your own, or try a sample.")
    link("data", "Load a family")
    if st.button(f"Try the {SAMPLES[WORKED_EXAMPLE].title.lower()}", type="primary"):
        session.open_sample(WORKED_EXAMPLE)
        st.rerun()
    st.stop()


def _sidebar(session: Session) -> None:
    done: set[str] = set()
    with st.container(border=True, gap=None):
        if session.study:
            st.markdown(f"**{literal(session.study.title)}**")
            with contextlib.suppress(PhylocoreError):  # the page itself says what is wrong
                if not session.must_wait_for(session.request):
                    size = session.analysis.steps.size
                    st.caption(f"{size.depth:,} sequences × {size.length} columns")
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
    if board().active(session.workspace.owner):
        _jobs(session)
    if session.study:
        with st.expander("Expert settings", icon=":material/tune:"), reporting():
            expert_settings(session)


@st.fragment(run_every=2)
def _jobs(session: Session) -> None:
    if jobs := board().active(session.workspace.owner):
        with st.container(border=True):
            work.show_job(jobs[0], "cancel in sidebar")
            if len(jobs) > 1:
                st.caption(f"and {len(jobs) - 1} more")
