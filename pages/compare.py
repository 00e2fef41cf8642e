"""The Compare DCA page: each correction's ranked pairs, under the same method and score."""

import streamlit as st

from phylocore.domain.potts import PottsModel
from phylocore.figures import contacts
from phylocore.figures.maps import contact_map
from phylocore.formats.letters import is_nucleic
from phylocore.report.findings import contact_finding, data_caution, hits_phrase
from phylocore.ui import controls, display, shell, structures, tables, work
from phylocore.ui.navigation import onward

with shell.page("compare") as session:
    analysis = session.analysis
    family, reference = analysis.family, analysis.reference
    headline = st.container()
    recipe = analysis.recipe(session.request.recommended)
    uses_model = PottsModel in recipe.score.takes
    method = f"method ({recipe.method.title}) and the same " if uses_model else ""
    st.write(
        f"Each correction is followed by the same {method}score ({recipe.score.title}), so any "
        "difference here is the correction's own. "
        + (
            f"The curves show what share of the top-ranked pairs are {reference.kind}; higher is "
            "better."
            if reference
            else "With no structure loaded, the plots show where the corrections agree and differ."
        )
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        answers = analysis.answers(controls.corrections_picker(session))
        controls.contact_definition(session)
    names, best = answers.compared, answers.recommended
    work.need(
        session,
        "Rank the pairs",
        [analysis.steps.identity_weights, *(analysis.recipe(name).scores for name in names)],
    )
    with headline:
        caution = data_caution(analysis)
        display.finding(
            caution or contact_finding(analysis, answers.corrections), is_bad=bool(caution)
        )

    def show_map(name: str, count: int, height: int) -> None:
        """Draw one correction's contact map, under its name and its share of hits."""
        hits = f": {hits_phrase(analysis.check(name, count))}" if reference else ""
        st.markdown(f"**{name}**{hits}")
        scores = analysis.scores(name)
        unexplained = analysis.unexplained_pairs(name, count) if family.structure else None
        figure = contact_map(
            family,
            name,
            scores,
            analysis.counted,
            reference,
            count=count,
            unexplained=unexplained,
            height=height,
        )
        display.chart(figure, f"contact map {name}")

    if names:
        scores = {name: analysis.scores(name) for name in names}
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
            key=session.key(f"pairs shown, to {most}"),
            help="How many of the best pairs to draw for each ranking. Pairs that the structure "
            "cannot judge are drawn as well, and are not counted.",
        )
        columns = st.columns(2 if len(names) == 4 else min(len(names), 3))
        for place, name in enumerate(names):
            with columns[place % len(columns)]:
                show_map(name, count, 400 if len(columns) == 3 else 520)

        st.subheader("Ranked pairs", anchor=False)
        name = controls.one_of(names, best, "Whose ranking to list.")
        tables.pair_table(session, name, is_wide=True)
        if is_nucleic(family.alignment.alphabet):
            st.subheader("Base pairs", anchor=False)
            display.chart(
                contacts.arc_diagram(family, name, scores[name], analysis.counted), "arcs"
            )
        if family.structure:
            structures.unexplained(session, name, count)

    display.equations("compare")
    if answers.predicts_contacts:
        onward("contacts", "Get the best guess at the contacts, each with its probability.")
    else:
        onward("evidence", "Find out which of these pairs to believe.")
