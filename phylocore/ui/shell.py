"""What surrounds every page: its title, the sidebar and the handling of bad input.

Streamlit finds the scripts in `pages/` by itself and each calls `page`, so a link straight
to one works on a server that has only just started.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

import streamlit as st

from phylocore.ui import display, progress, work
from phylocore.ui.navigation import PAGES, link
from phylocore.ui.questions import ask
from phylocore.ui.session import READ, Session, board
from phylocore.ui.sidebar import sidebar
from phylocore.workflows.samples import SAMPLES, WORKED_EXAMPLE

_STYLE = """<style>
[data-testid="stMainBlockContainer"] { padding: 3rem 3rem 2rem; max-width: 90rem }
[data-testid="stSidebarHeader"] { height: 2rem; margin-bottom: 0 }
[data-testid="stMain"] [data-testid="stPageLink"] * { white-space: normal }
[data-testid="stPlotlyChart"] { border-radius: .5rem; overflow: hidden }
/* A chart whose width is not a whole number of pixels is measured, and drawn, a second time. */
[data-testid="stFullScreenFrame"]:has(.stPlotlyChart) { max-width: round(down, 100%, 1px) }
/* Streamlit would leave a square map smaller after each visit to full screen. Zoom still works. */
[class*="st-key-contact-"] .modebar-btn[data-title="Fullscreen"] { display: none }
:has(> .st-key-ticker-place) { display: none }
</style>"""


@contextlib.contextmanager
def page(name: str, *, needs_family: bool = True) -> Iterator[Session]:
    """Draw the title and sidebar of the page `name`, and give its `Session` to the block.

    A `PhylocoreError` in the block is shown as a message, and `display.EndOfPage` ends the block
    quietly. The block is skipped while new files are being read or asked about, and if the page
    `needs_family` and none is ready.
    """
    title = "phylocore" if name == "home" else PAGES[name].title
    # A Material icon here would be fetched from Google.
    st.set_page_config(title, "🌳", layout="wide")
    st.html(_STYLE)
    ticker_place = progress.begin_page()
    st.title(title, anchor=False)
    board()
    session = is_open = None
    with contextlib.suppress(display.EndOfPage), display.reporting():
        session = Session()
        _prepare(session, needs_family)
        is_open = True
        yield session
    if session:
        progress.end_page(ticker_place, session.tab)
    if not is_open:  # Only `st.stop` can skip the body of the caller's `with`.
        st.stop()


def _prepare(session: Session, needs_family: bool) -> None:
    with display.reporting():
        session.finish_opening()
    with st.sidebar:
        sidebar(session)
    if session.contents.notice:
        display.warning(session.contents.notice)
        st.button("Dismiss", on_click=session.change, args=(lambda now: replace(now, notice=""),))
    if session.has_lost_its_study:
        display.warning("The family at this address has been deleted, or is someone else's.")
    if study := session.study:
        # Files are read again if they have changed, or if the stored results are gone.
        request = study.opening or study.request
        question = session.question
        if question or study.opening or session.must_wait_for(request):
            if question:
                ask(session, question)
            elif work.ready(session, READ, [session.reading(request)]):
                st.rerun()
            if needs_family or study.opening:
                raise display.EndOfPage
            session.study = None
    elif needs_family:
        _offer_data(session)
        raise display.EndOfPage


def _offer_data(session: Session) -> None:
    st.info("No family is loaded yet. Load your own, or try a sample.")
    link("data", "Load a family" + ", or open earlier work" * bool(session.contents.listed))
    if st.button(f"Try the {SAMPLES[WORKED_EXAMPLE].title.lower()}", type="primary"):
        session.open_sample(WORKED_EXAMPLE)
        st.rerun()
