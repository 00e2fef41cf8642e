"""The Mutations page: the effect of every substitution, and of the visitor's own mutants."""

import streamlit as st

from phylocore.analysis.mutants import CLASS
from phylocore.analysis.prediction import DAMAGE, DDG, PREDICTION
from phylocore.analysis.tables import substitutions
from phylocore.figures.chain import position_tracks
from phylocore.figures.mutations import effect_map, energy_scatter, measure_title
from phylocore.formats.csv_text import format_csv
from phylocore.report.findings import data_caution
from phylocore.report.mutant_findings import meaning_of_effects, missing_residues, mutation_finding
from phylocore.ui import controls, display, mutants, shell, tables, work
from phylocore.ui.downloads import download
from phylocore.ui.navigation import onward

with shell.page("mutations") as session:
    analysis = session.analysis
    family = analysis.family
    headline = st.container()
    st.write(
        "Each cell is one substitution in the query, where red harms and any blue helps. For "
        "a protein, **damage** and **ddg** are the prediction, which has learned from measured "
        "mutants in published scans. The other choices give the change of energy, ΔH, in the DCA "
        "model of each correction; there the order of the mutants means more than the values do."
    )
    with st.container(horizontal=True, gap="large"):
        answers = analysis.answers(controls.corrections_picker(session))
        shown = controls.one_of(answers.measures, answers.best_measure, "Which values to map.")
    steps = [analysis.steps.identity_weights, *session.request.position_steps(analysis)]
    work.need(session, "Score the mutants", steps)
    with headline:
        caution = data_caution(analysis)
        display.finding(caution or mutation_finding(analysis, shown), is_bad=bool(caution))
    display.chart(effect_map(analysis, shown), "mutant effects")
    if missing := missing_residues(family):
        st.caption(missing)
    if answers.predicts_mutants:
        st.caption(meaning_of_effects(analysis))

    name = PREDICTION if shown in (DAMAGE, DDG) else shown
    singles = analysis.mutation_table(name)
    st.subheader("Your mutants", anchor=False)
    left, right = st.columns(2, gap="large")
    typed = left.text_input(
        "Type a mutant",
        placeholder=":".join(singles["mutant"][:: max(len(singles["mutant"]) // 2, 1)][:2]),
        help="Join several substitutions with a colon.",
        key=session.key("typed mutant"),
    )
    with right, display.reporting():
        mutants.table_uploader(session)
    with st.container(), display.reporting():
        if typed:
            mutants.typed_mutant(session, answers, typed)
    with st.container():
        mutants.scored_table(session, answers, shown)

    st.subheader("Along the sequence", anchor=False)
    positions = analysis.position_table(answers.corrections)
    display.chart(position_tracks(family, positions), "positions")
    st.caption(
        "A rate of 1 is the mean over the columns. Each dot marks the residue that is most likely "
        "to touch this one; where contacts are predicted, a darker dot is more likely."
    )
    download("Download the positions", lambda: format_csv(positions), "positions.csv")

    left, right = st.columns(2, gap="large")
    with left:
        possible = substitutions(family)
        energies = {other: analysis.singles(other)[possible] for other in answers.corrections}
        if family.truth:
            st.subheader("Against the truth", anchor=False)
            true = family.truth.single_mutant_energies(family.query)[possible]
            display.chart(
                energy_scatter(singles["mutant"], true, "True ΔH", energies), "mutant truth"
            )
        if others := {other: values for other, values in energies.items() if other != shown}:
            st.subheader("How the scores agree", anchor=False)
            own = analysis.singles(shown)[possible]
            figure = energy_scatter(singles["mutant"], own, measure_title(shown), others)
            display.chart(figure, "mutant methods")
    with right:
        st.subheader("Single mutants", anchor=False)
        file_name = "mutations.csv" if name == answers.for_mutants else f"mutations_{name}.csv"
        titles = {"mutant": "Mutant", DAMAGE: "Damage", CLASS: "Class", DDG: "ΔΔG"}
        titles["delta_energy"] = measure_title("tree" if name == PREDICTION else name)
        tables.table(singles, file_name, tables.titled(singles, titles), height=330)
    display.equations("mutations")
    onward("export", "Take the tables, figures and models with you.")
