"""The 3D view, and the pairs that the structures leave unexplained."""

import streamlit as st

from phylocore.analysis.prediction import DAMAGE
from phylocore.analysis.request import CHOICES
from phylocore.domain.alphabet import PROTEIN
from phylocore.figures.colouring import colouring_steps
from phylocore.figures.structure import structure_figure
from phylocore.report.findings import patch_finding
from phylocore.ui import controls, display, tables, work
from phylocore.ui.session import Session
from phylocore.ui.text import literal

_TITLES = {
    "patch": "Patch",
    "residue_i": "Residue",
    "residue_j": "With",
    "rank": "Rank",
    "distance": "Å apart",
}


def view(session: Session, name: str, count: int, selected: tuple[int, int]) -> None:
    """Show the best `count` pairs of the ranking `name` in 3D, with the `selected` one marked."""
    analysis, titles = session.analysis, CHOICES["colour_by"].options()
    names = [structure.name for structure in analysis.family.structures]
    offered = [each for each in titles if each != DAMAGE or analysis.steps.alphabet == PROTEIN]
    which = 0
    with st.container(horizontal=True, vertical_alignment="bottom"):
        controls.control(session, "colour_by", among=offered, format_func=titles.get, width=200)
        if len(names) > 1:
            key = session.key(f"structure of {names}")
            which = st.selectbox(
                "Structure", range(len(names)), format_func=names.__getitem__, key=key, width=300
            )
        st.caption("Drag to turn it, and scroll to zoom. Click a kind of pair to hide it.")
    if not analysis.family.structures[which].mapped[[*selected]].all():
        st.caption("This structure lacks a residue of the selected pair.")
    if work.ready(session, "Colour the structure", colouring_steps(analysis)):
        figure = structure_figure(analysis, name, count=count, which=which, selected=selected)
        display.chart(figure, "structure", image="png")


def unexplained(session: Session, name: str, count: int) -> None:
    """Show those of a ranking's best `count` pairs that no structure explains."""
    analysis = session.analysis
    st.subheader("What the structure does not explain", anchor=False)
    said = literal(patch_finding(analysis, name, count))
    if analysis.unexplained_pairs(name, count).patch_count:
        said += (
            " The boxes on the map have these numbers. To test a patch, add another structure or "
            "the assembly on the Data page."
        )
    st.write(said)
    table = analysis.unexplained_table([name], count)
    if rows := len(table["rank"]):
        height = min(35 * rows + 38, 280)
        tables.table(table, f"unexplained_{name}.csv", tables.titled(table, _TITLES), height=height)
