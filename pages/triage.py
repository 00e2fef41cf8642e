"""The Triage page: analyse many families, and rank those that deserve a closer look."""

import streamlit as st

from phylocore.figures.triage import triage_figure
from phylocore.ui import display, shell
from phylocore.ui.navigation import go_to
from phylocore.ui.triage import ASKS, Triage
from phylocore.workflows.triage import leader_finding, ranked, triage_table

with shell.page("triage", needs_family=False) as session:
    triage = Triage(session)
    headline = st.container()
    st.write(
        "Upload many alignments, or list accessions, to learn which families deserve a closer "
        "look. Trees and structures with an alignment's file stem are picked up too. "
        "Proteins are ranked by **expected precision**: the "
        "share of their best L long-range pairs that the prediction expects to be contacts. Other "
        "families follow by **signal**: how many times higher their best L pairs score than they "
        "would through phylogeny alone."
    )
    triage.uploader()
    rows = ranked(triage.rows())
    triage.show_progress(len(rows))
    if not rows:
        raise display.EndOfPage

    for row in rows:
        if row.status == ASKS:
            display.warning(f"{row.message} To answer, press Open in the row of {row.family}.")
        elif row.status != "ok":
            display.error(f"{row.family} failed: {row.message}")
    finished = [row for row in rows if row.status == "ok"]
    table = triage_table(rows)
    if finished:
        with headline:
            has_none = not any(row.pairs_above_floor for row in finished)
            display.finding(leader_finding(rows), is_bad=has_none)
        display.chart(triage_figure(table), "triage")
    st.caption("Click a column's title to sort, and Open to see a family on the other pages.")
    triage.table(rows, table)
    if warned := [row for row in finished if row.message]:
        with st.expander(f"Warnings for {len(warned)} of the families", icon=":material/warning:"):
            for row in warned:
                display.warning(f"{row.family}: {row.message}")
    if triage.opened():
        go_to("evidence")
