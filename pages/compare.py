import streamlit as st

from phylocore.figures import contacts
from phylocore.report.findings import contact_finding
from phylocore.ui import controls, display, shell, work
from phylocore.ui.navigation import onward
from phylocore.workflows.walk import prediction_steps

with shell.page("compare") as session:
    analysis = session.analysis
    family, reference = analysis.family, analysis.reference
    headline = st.container()
    st.write(
        "DCA fits a model to each correction's data and ranks pairs of columns by the strength of "
        "their coupling. "
        + (
            f"The curves show what share of the top-ranked pairs are {reference.kind}; higher is "
            "better."
            if reference
            else "With no structure loaded, the plots show where the corrections agree and differ."
        )
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = controls.corrections_picker(session)
        controls.contact_definition(session)
    work.need(session, "Rank the pairs", prediction_steps(session.request, analysis))
    scores = {name: analysis.scores(name) for name in names}
    best = session.request.recommended
    with headline:
        display.finding(contact_finding(analysis, names))

    if reference:
        display.chart(contacts.ppv_figure(scores, reference), "precision")
    elif others := [name for name in names if name != best]:
        for column, name in zip(st.columns(len(others)), others, strict=True):
            with column:
                pair = {best: scores[best], name: scores[name]}
                display.chart(
                    contacts.rank_scatter(family, pair, analysis.counted), f"ranks {name}"
                )

    st.subheader("Contact maps", anchor=False)
    most = 3 * family.alignment.length
    count = st.slider(
        "Pairs shown",
        1,
        most,
        min(analysis.top_count, most),
        help="The best pairs of each ranking.",
    )
    columns = st.columns(2 if len(names) == 4 else min(len(names), 3))
    for place, name in enumerate(names):
        with columns[place % len(columns)]:
            st.markdown(
                f"**{name}**"
                + (f": {analysis.precision(name, count):.0%} hits" if reference else "")
            )
            figure = contacts.contact_map(
                family,
                name,
                scores[name],
                analysis.counted,
                reference,
                count=count,
                height=400 if len(columns) == 3 else 520,
            )
            display.chart(figure, f"contact map {name}")

    st.subheader("Ranked pairs", anchor=False)
    name = controls.one_correction(session, "Whose ranking to list.")
    has_floor = analysis.has(analysis.recipe(name).noise_floor) and analysis.has(
        analysis.steps.changes
    )
    display.table(
        analysis.contact_table(name, evidence=has_floor),
        f"contacts_{name}.csv",
        hide=("column_", "structure_chain"),
    )
    display.equations("compare")
    onward("evidence", "Find out which of these pairs to believe.")
