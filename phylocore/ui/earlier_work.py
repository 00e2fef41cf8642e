"""The list of a visitor's studies (families with their settings), to open, rename or delete."""

import time
from functools import partial

import streamlit as st

from phylocore.analysis.request import CHOICES
from phylocore.report.repeat import changed_choices
from phylocore.ui.session import Session
from phylocore.ui.text import literal
from phylocore.workspace.studies import Contents, Study

_MOST_SHOWN = 10


def earlier_work(session: Session) -> None:
    """Draw the list of studies, the last opened first, and an uploader for a saved analysis."""
    studies = session.contents.listed
    if len(studies) > _MOST_SHOWN:
        wanted = st.text_input(f"Search your {len(studies)} families").casefold()
        studies = [each for each in studies if wanted in f"{each.title} {_about(each)}".casefold()]
    for study in studies[:_MOST_SHOWN]:
        _row(session, study)
    if len(studies) > _MOST_SHOWN:
        st.caption(f"These are the {_MOST_SHOWN} opened last. Search for the others.")
    if not session.contents.listed:
        st.caption("The families that you load or simulate will be listed here.")
    upload = st.file_uploader(
        "A saved analysis", help="A .phylocore file, from the Export page or the command line."
    )
    if upload and st.button("Open the saved analysis", type="primary"):
        with session.receiving() as keep:
            session.open_saved(keep(upload.name, upload))
        st.rerun()


def _row(session: Session, study: Study) -> None:
    def rename() -> None:
        if title := " ".join(st.session_state[title_key].split()):
            session.change(partial(Contents.changed, id=study.id, title=title))

    is_current = bool(session.study and session.study.id == study.id)
    title_key = f"title {study.id} {study.title}"
    with st.container(
        border=True, horizontal=True, vertical_alignment="center", key=f"study {study.id}"
    ):
        with st.container(gap=None):
            st.markdown(f"**{literal(study.title)}**" + " :green-badge[on screen]" * is_current)
            made = time.strftime("%d %b %Y, %H:%M · ", time.localtime(study.created))
            st.caption(made * bool(study.created) + literal(_about(study)))
        st.button(
            "Open",
            key=f"open {study.id}",
            disabled=is_current,
            on_click=session.switch_to,
            args=(study.id,),
        )
        with st.popover("Rename", key=f"rename {study.id}"):
            st.text_input("Name", study.title, max_chars=100, key=title_key, on_change=rename)
        with st.popover("Delete", key=f"delete {study.id}"):
            st.button(
                "Delete it and its files",
                key=f"really delete {study.id}",
                type="primary",
                on_click=session.change,
                args=(lambda contents: contents.without(study.id),),
            )


def _about(study: Study) -> str:
    """A line that tells a study from the others: its files or simulation, and changed choices."""
    files = ", ".join(source.name for source in study.request.sources.values())
    choices = [
        f"{CHOICES[name].about.label}: {_worded(value)}"
        for name, value in changed_choices(study.request).items()
    ]
    return " · ".join([study.simulation or files, *choices])


def _worded(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)
