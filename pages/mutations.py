import streamlit as st

from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.request import CHOICES
from phylocore.analysis.tables import scored_mutant_table, substitutions
from phylocore.figures.mutations import energy_map, energy_scatter, measurement_scatter
from phylocore.report.findings import mutation_finding
from phylocore.ui import controls, display, shell, work
from phylocore.ui.navigation import onward

with shell.page("mutations") as session:
    analysis = session.analysis
    family = analysis.family
    headline = st.container()
    st.write(
        "A model gives every sequence an energy, and a mutation that raises it should harm the "
        "protein. Each cell is one substitution in the query: red is damaging, white is neutral. "
        "The order of the mutants means more than the values do."
    )
    with st.container(horizontal=True, gap="large"):
        answers = analysis.answers(controls.corrections_picker(session))
        names = answers.with_energies
        name = controls.one_of(names, answers.for_mutants, "Whose values to map and list.")
    if answers.predicts_mutants:
        st.caption(
            "Each correction gives its model's plain energies. The **prediction** is no "
            "correction: it adds to those of `tree` what is known of rates, contacts and "
            "amino acids."
        )
    work.need(session, "Score the mutants", session.request.mutant_steps(analysis))
    energies = {other: analysis.energies(other).singles for other in names}
    singles, possible = analysis.mutation_table(name), substitutions(family)
    with headline:
        display.finding(mutation_finding(family, name, energies[name]))
    display.chart(energy_map(family, energies[name]), "mutant energies")

    left, right = st.columns(2, gap="large")
    with left:
        values = {other: table[possible] for other, table in energies.items()}
        if family.truth:
            st.subheader("Against the truth", anchor=False)
            true = family.truth.single_mutant_energies(family.query)[possible]
            display.chart(
                energy_scatter(singles["mutant"], true, "True ΔH", values), "mutant truth"
            )
        if len(names) > 1:
            st.subheader("Against each other", anchor=False)
            own = values.pop(name)
            display.chart(
                energy_scatter(singles["mutant"], own, f"ΔH, {name}", values), "mutant methods"
            )
    with right:
        st.subheader("Single mutants", anchor=False)
        file_name = "mutations.csv" if name == PREDICTION else f"mutations_{name}.csv"
        display.table(singles, file_name, height=330)

    st.subheader("Your mutants", anchor=False)
    models = [analysis.answer(other).model for other in names]
    left, right = st.columns(2, gap="large")
    with left, shell.reporting():
        example = ":".join(singles["mutant"][:: max(len(singles["mutant"]) // 2, 1)][:2])
        typed = st.text_input(
            "Type a mutant", placeholder=example, help="Join several substitutions with a colon."
        )
        if typed and work.ready(session, "Fit the models", models):
            for column, other in zip(st.columns(len(names)), names, strict=True):
                label = "Prediction" if other == PREDICTION else f"ΔH, {other}"
                column.metric(label, f"{analysis.score_mutant(typed, other):+.2f}")
    with right, shell.reporting():
        upload = st.file_uploader("Or upload a table", help=CHOICES["mutants"].about.help)
        if upload and st.button("Score this table", type="primary"):
            session.revise(mutants=session.keep(upload), measurement=None)
            st.rerun()
    if (table := family.mutants) and work.ready(session, "Score the table", models):
        predicted = {other: analysis.table_energies(other) for other in names}
        left, right = st.columns(2, gap="large")
        with left:
            controls.control(session, "measurement", among=table.header, shown=table.measurement)
            controls.control(session, "lower_is_fitter")
            if table.measurement:
                display.chart(measurement_scatter(family, predicted), "mutant measurements")
        with right:
            display.table(scored_mutant_table(table, predicted), "mutants_scored.csv")
    display.equations("mutations")
    onward("export", "Take the tables, figures and models with you.")
