"""The ways to load a family, on the Data page."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from phylocore.analysis.request import CHOICES, Request
from phylocore.family.inputs import Inputs, ReadOptions, field_of, residue_range
from phylocore.ui import fetching
from phylocore.ui.controls import bind, blank_control, control
from phylocore.ui.display import reporting, warning
from phylocore.ui.earlier_work import earlier_work
from phylocore.ui.session import FIRST_CORRECTIONS, Session
from phylocore.ui.text import literal
from phylocore.workflows.samples import SAMPLES
from phylocore.workspace.studies import Study

_MAIN_FILES = ("alignment", "tree", "structure")
_FURTHER_FILES = ("partner", "query_sequence", "weights")
_READING = (
    "alphabet",
    "first_residue",
    "residues",
    "drop_query_gaps",
    "min_row_coverage",
    "max_column_gaps",
)
_ANSWERS = ("entry", "dots", "sheet", "mutant_column", "weights_column")
_MOST_LISTED = 2000


def loaders(session: Session) -> None:
    """Draw every way to load a family: the accession box, uploads, samples and earlier work."""
    with st.container(), reporting():
        fetching.box(session)
    own, samples, earlier = st.tabs(["Your files", "Samples", "Earlier work"])
    with own, reporting():
        _upload_form(session)
    with samples, reporting():
        for column, (name, sample) in zip(st.columns(len(SAMPLES)), SAMPLES.items(), strict=True):
            if column.button(sample.title, width="stretch"):
                session.open_sample(name)
                st.rerun()
            column.caption(sample.summary)
    with earlier, reporting():
        earlier_work(session)


def _upload_form(session: Session) -> None:
    def uploaders(roles: Sequence[str]) -> dict[str, Any]:
        found = {}
        for column, role in zip(st.columns(len(roles)), roles, strict=True):
            about = CHOICES[role].about
            label = about.label + " (optional)" * (role in _MAIN_FILES[1:])
            found[role] = column.file_uploader(
                label, help=about.help, key=f"{role} {round_}", accept_multiple_files=about.many
            )
        return found

    round_ = st.session_state.get("uploads taken", 0)
    uploads, options = uploaders(_MAIN_FILES), {}
    with st.expander("More files, and how to read a new alignment"):
        uploads |= uploaders(_FURTHER_FILES)
        columns = [*st.columns(4), *st.columns(3, vertical_alignment="bottom")]
        for column, name in zip(columns, ("query", *_READING), strict=True):
            with column:
                options[name] = blank_control(name, f"new {name} {round_}")
    uploads = {role: upload for role, upload in uploads.items() if upload}
    is_new = "alignment" in uploads or not session.study
    label = "Load" if is_new or not uploads else "Add to the current family"
    if not is_new:
        warn_of_replacing(session, uploads.keys() - {"structure"})
    if st.button(
        label, type="primary", disabled=not uploads or (is_new and "alignment" not in uploads)
    ):
        with session.receiving() as keep:
            structures = [keep(each.name, each) for each in uploads.pop("structure", ())]
            sources: dict[str, Any] = {
                role: keep(each.name, each) for role, each in uploads.items()
            }
            if structures:
                sources["structure"] = [
                    *(() if is_new else session.request.inputs.structures),
                    *structures,
                ]
            if is_new:
                request = Request(
                    Inputs(**sources), ReadOptions(**options), corrections=FIRST_CORRECTIONS
                )
                session.add(Study(Path(sources["alignment"].name).name, request))
            else:
                session.revise(**sources)
        st.session_state["uploads taken"] = round_ + 1  # New keys empty the boxes.
        st.rerun()


def warn_of_replacing(session: Session, roles: Iterable[str]) -> None:
    """Warn if new files in these roles, such as "tree", would replace the current family's."""
    own = session.request.sources
    if replaced := [own[role].name for role in roles if role in own]:
        warning(f"This will take the place of {' and '.join(replaced)} in this family.")


def reading_options(session: Session) -> None:
    """Draw the controls for the current family's query, numbering, filters and optional files."""
    family = session.analysis.family
    names = family.alignment.names
    listed = dict.fromkeys([family.query_name, *names[:_MOST_LISTED]])
    help = f"{CHOICES['query'].about.help} Type to search"
    help += (
        f" the first {_MOST_LISTED:,} names, or enter any other."
        if len(names) > _MOST_LISTED
        else "."
    )
    if sequence := session.request.inputs.query_sequence:
        help += f" The query comes from {literal(sequence.name)}. Choosing a row drops that file."
    query, filters = st.columns([3, 1], vertical_alignment="bottom")
    with query:
        control(
            session,
            "query",
            among=list(
                dict.fromkeys([session.request.options.query or family.query_name, *listed])
            ),
            shown=family.query_name,
            accept_new_options=True,
            help=help,
            clears=["query_sequence"],
        )
    with filters.popover("Numbering and filters", width="stretch"):
        for name in _READING:
            control(session, name)
        if answered := [name for name in _ANSWERS if session.request.value(name) is not None]:
            st.button(
                "Forget my answers on how to read the files",
                on_click=session.revise,
                kwargs=dict.fromkeys(answered),
            )
        if family.structure:
            control(session, "plddt", shown=any(each.has_doubts for each in family.structures))
        structures = session.request.inputs.structures
        for role, source in sorted(session.request.sources.items()):
            name, label = field_of(role), CHOICES[field_of(role)].about.label.lower()
            others = [each for each in structures if name == "structure" and each != source]
            label += f" {literal(source.name)}" * bool(others)
            if role != "alignment" and st.button(f"Leave out the {label}", key=f"leave out {role}"):
                session.revise(**{name: others or None})
                st.rerun()


def residue_slider(session: Session) -> tuple[int, int] | None:
    """Draw the slider for the range of residues. Returns the first and last, if a range is set."""
    numbers, text = session.analysis.family.coverage.residue, session.request.options.residues
    whole, chosen = (int(numbers.min()), int(numbers.max())), residue_range(text) if text else None
    low, high = np.clip(chosen or whole, *whole).tolist()

    def as_choice(ends: Sequence[int]) -> str | None:
        return None if tuple(ends) == whole else "{}-{}".format(*ends)

    if whole[0] < whole[1]:
        slider = partial(st.slider, min_value=whole[0], max_value=whole[1])
        bind(session, "residues", slider, (low, high), key="residue slider", as_choice=as_choice)
    return chosen
