import streamlit as st

from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.request import CHOICES
from phylocore.analysis.tables import distinct, scored_mutant_table, substitutions
from phylocore.family.inputs import NO_MEASUREMENT
from phylocore.family.matching.mutants import readings_of
from phylocore.figures.mutations import energy_map, energy_scatter, measurement_scatter
from phylocore.report.findings import data_caution, direction_warning, mutation_finding
from phylocore.ui import controls, display, loading, shell, tables, work
from phylocore.ui.navigation import onward
from phylocore.ui.text import in_app_words, literal

with shell.page("mutations") as session:
    analysis = session.analysis
    family = analysis.family
    headline = st.container()
    st.write(
        "A model gives every sequence an energy, and a mutation that raises it should harm the "
        "protein. Each cell is one substitution in the query: red is damaging, white is neutral "
        "and blue is favoured. The order of the mutants means more than the values do."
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
    steps = [analysis.steps.identity_weights, *session.request.mutant_steps(analysis)]
    work.need(session, "Score the mutants", steps)
    labels = {other: "Prediction" if other == PREDICTION else f"ΔH, {other}" for other in names}
    energies = {other: analysis.energies(other).singles for other in names}
    singles, possible = analysis.mutation_table(name), substitutions(family)
    with headline:
        caution = data_caution(analysis)
        display.finding(
            caution or mutation_finding(family, name, energies[name]), is_bad=bool(caution)
        )
    display.chart(energy_map(family, name, energies[name]), "mutant energies")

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
                energy_scatter(singles["mutant"], own, labels[name], values), "mutant methods"
            )
    with right:
        st.subheader("Single mutants", anchor=False)
        file_name = "mutations.csv" if name == answers.for_mutants else f"mutations_{name}.csv"
        titles = {"mutant": "Mutant", "delta_energy": "ΔH", PREDICTION: "Prediction"}
        if name == PREDICTION:
            titles["delta_energy"] = "ΔH, tree"
        tables.table(singles, file_name, tables.titled(singles, titles), height=330)

    st.subheader("Your mutants", anchor=False)
    models, table = [analysis.answer(other).model for other in names], family.mutants
    left, right = st.columns(2, gap="large")
    with left, display.reporting():
        example = ":".join(singles["mutant"][:: max(len(singles["mutant"]) // 2, 1)][:2])
        typed = st.text_input(
            "Type a mutant",
            placeholder=example,
            help="Join several substitutions with a colon.",
            key=session.key("typed mutant"),
        )
        if typed and work.ready(session, "Fit the models", models):
            for whose, mutant in readings_of(typed, family).items():
                if table and table.numbering:
                    own_name = literal(*family.names_of([mutant]))
                    st.caption(f"Read in {whose} numbering: the map's {own_name}.")
                for column, other in zip(st.columns(len(names)), names, strict=True):
                    energy = analysis.mutant_energies([mutant], other)[0]
                    column.metric(labels[other], f"{energy:+.2f}")
    with right, display.reporting():
        upload = st.file_uploader(
            "Or upload a table",
            help=CHOICES["mutants"].about.help,
            key=session.key(f"table {st.session_state.get('tables taken', 0)}"),
        )
        if upload:
            loading.warn_of_replacing(session, ["mutants"])
        if upload and st.button("Score this table", type="primary"):
            with session.receiving() as keep:
                session.revise(mutants=keep(upload.name, upload))
            # A new key empties the box.
            st.session_state["tables taken"] = st.session_state.get("tables taken", 0) + 1
            st.rerun()
    if table and work.ready(session, "Score the table", models):
        predicted = {other: analysis.table_energies(other) for other in names}
        st.caption(in_app_words(" ".join(table.notes)))
        if table.numbering:
            st.info(
                "Your table numbers the residues differently from the query, so each of its "
                "mutants is given both names below. You can type a mutant in either numbering."
            )
        left, right = st.columns([1, 2], gap="large")
        with left:
            controls.control(
                session,
                "measurement",
                among=[*table.measurable, NO_MEASUREMENT],
                shown=table.measurement or NO_MEASUREMENT,
            )
            if table.measurement:
                controls.control(session, "lower_is_fitter", shown=table.lower_is_fitter)
        with right:
            if doubt := direction_warning(analysis, answers.for_mutants):
                display.warning(doubt)
            if table.measurement:
                display.chart(measurement_scatter(family, predicted), "mutant measurements")
        scored = scored_mutant_table(family, predicted)
        added = ["On the map"] * bool(table.numbering) + [*labels.values(), "Why not scored"]
        shown = dict(zip(distinct([*table.header, *added]), scored.values(), strict=True))
        tables.table(scored, "mutants_scored.csv", shown)
    display.equations("mutations")
    onward("export", "Take the tables, figures and models with you.")
