import streamlit as st

from phylocore.analysis.tables import scored_mutant_table, substitutions
from phylocore.figures.mutations import energy_map, energy_scatter, measurement_scatter
from phylocore.report.findings import mutation_finding
from phylocore.ui import controls, display, shell, work
from phylocore.ui.navigation import onward
from phylocore.workflows.walk import prediction_steps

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
        names = controls.corrections_picker(session)
        name = controls.one_correction(session, "Whose energies to map and list.")
    work.need(session, "Score the mutants", prediction_steps(session.request, analysis))
    energies = {
        other: analysis.get(analysis.recipe(other).prediction).single_mutants for other in names
    }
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
                energy_scatter(singles["mutant"], own, f"ΔH under {name}", values), "mutant methods"
            )
    with right:
        st.subheader("Single mutants", anchor=False)
        display.table(singles, f"mutations_{name}.csv", height=330)

    st.subheader("Your mutants", anchor=False)
    models = [analysis.recipe(other).model for other in names]
    left, right = st.columns(2, gap="large")
    with left, shell.reporting():
        example = ":".join(singles["mutant"][:: max(len(singles["mutant"]) // 2, 1)][:2])
        typed = st.text_input(
            "Type a mutant", placeholder=example, help="Join several substitutions with a colon."
        )
        if typed and work.ready(session, "Fit the models", models):
            for column, other in zip(st.columns(len(names)), names, strict=True):
                column.metric(f"ΔH, {other}", f"{analysis.score_mutant(typed, other):+.2f}")
    with right, shell.reporting():
        upload = st.file_uploader(
            "Or upload a table",
            help="A column of mutants such as K50R, and one of measurements if you have them.",
        )
        if upload and st.button("Score this table", type="primary"):
            session.revise(mutants=session.keep(upload), measurement=None)
            st.rerun()
    if (table := family.mutants) and work.ready(session, "Score the table", models):
        predicted = {other: analysis.table_energies(other) for other in names}
        left, right = st.columns(2, gap="large")
        with left:
            controls.bound(
                session,
                "measurement",
                st.selectbox,
                "Measurement",
                shown=table.measurement,
                options=table.header,
                help="The column to compare with.",
            )
            controls.bound(
                session,
                "lower_is_fitter",
                st.toggle,
                "Low values are fitter",
                help="As for ΔΔG of folding.",
            )
            if table.measurement:
                display.chart(measurement_scatter(family, predicted), "mutant measurements")
        with right:
            display.table(scored_mutant_table(table, predicted), "mutants_scored.csv")
    display.equations("mutations")
    onward("export", "Take the tables, figures and models with you.")
