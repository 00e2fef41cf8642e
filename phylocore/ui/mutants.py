"""The user's own mutants on the Mutations page: one that is typed, or a table of them."""

from collections.abc import Sequence

import streamlit as st

from phylocore.analysis.mutants import CLASS
from phylocore.analysis.prediction import DAMAGE, DDG, Answers
from phylocore.analysis.request import CHOICES
from phylocore.analysis.tables import Table, distinct, scored_mutant_table
from phylocore.domain.mutants import Mutant, MutantBatch
from phylocore.family.inputs import NO_MEASUREMENT
from phylocore.family.matching.mutants import readings_of
from phylocore.family.residue_numbers import BY_TABLE
from phylocore.figures.measured import agreement_figure, measured_figure
from phylocore.figures.mutations import column_letters, measure_title
from phylocore.report import mutant_findings
from phylocore.ui import controls, display, loading, tables, work
from phylocore.ui.session import Session, remembered
from phylocore.ui.text import in_app_words, literal

_MOST_EXPLAINED = 4


def typed_mutant(session: Session, answers: Answers, text: str) -> None:
    """Show the scores of the mutant in `text`, and the reasons behind the predicted ones.

    If a table of mutants has its own numbering, the text is scored in each numbering that it fits.
    """
    analysis, family = session.analysis, session.analysis.family
    readings = readings_of(text, family)
    is_multiple = any(len(mutant.columns) > 1 for mutant in readings.values())
    if is_multiple and not _has_models(session, answers, "Fit the models"):
        return
    for whose, mutant in readings.items():
        if family.mutants and family.mutants.numbering:
            st.caption(
                f"Read in {whose} numbering: the map's {literal(*family.names_of([mutant]))}."
            )
        scored = analysis.scored(MutantBatch.of([mutant]))
        with st.container(horizontal=True, gap="medium"):
            if answers.predicts_mutants:
                st.metric("Class", scored.predicted[CLASS][0], width="content")
            for name in _best_first(answers.measures):
                value = scored.values(name)[0]
                st.metric(
                    measure_title(name),
                    f"{value:.2f}" if name == DAMAGE else f"{value:+.2f}",
                    width="content",
                )
        if answers.predicts_mutants:
            _explain(session, mutant, whose)


def _best_first(measures: Sequence[str]) -> list[str]:
    return sorted(measures, key=lambda name: name not in (DAMAGE, DDG))


def _explain(session: Session, mutant: Mutant, key: str) -> None:
    analysis = session.analysis
    if len(mutant.columns) > 1:
        st.caption(
            "For several changes, ΔΔG is their sum, and the mutant is taken to work only if each "
            "change does. Only ΔH includes the couplings between them."
        )
    for column, letter in list(zip(mutant.columns, mutant.letters, strict=True))[:_MOST_EXPLAINED]:
        name = analysis.family.names_of([Mutant((column,), (letter,))])[0]
        words, plot = st.columns(2, gap="large")
        reasons = "".join(
            f"\n- {literal(each)}" for each in mutant_findings.reasons(analysis, column, letter)
        )
        words.markdown(f"**Why {literal(name)} scores as it does**\n{reasons}")
        with plot:
            display.chart(column_letters(analysis, column, letter), f"letters of {name}, {key}")
    if len(mutant.columns) > _MOST_EXPLAINED:
        st.caption(f"These are the first {_MOST_EXPLAINED} changes. Type any other by itself.")


def table_uploader(session: Session) -> None:
    """Draw the uploader that gives the current family a table of mutants."""
    taken = st.session_state.get("tables taken", 0)
    help = CHOICES["mutants"].about.help
    if upload := st.file_uploader(
        "Or upload a table", help=help, key=session.key(f"table {taken}")
    ):
        loading.warn_of_replacing(session, ["mutants"])
        if st.button("Score this table", type="primary"):
            with session.receiving() as keep:
                session.revise(mutants=keep(upload.name, upload))
            st.session_state["tables taken"] = taken + 1  # A new key empties the box.
            st.rerun()


def scored_table(session: Session, answers: Answers, shown: str) -> None:
    """Show the family's table of mutants, if any, with scores and their fit to its measurements.

    `shown` is the measure that is plotted against the measurements.
    """
    analysis, table = session.analysis, session.analysis.family.mutants
    if not (table and _has_models(session, answers, "Score the table")):
        return
    st.subheader("Your table", anchor=False)
    st.caption(in_app_words(" ".join(table.notes)))
    if table.numbering:
        st.info(
            "Your table numbers the residues differently from the query, so each of its "
            "mutants is given both names below. You can type a mutant in either numbering."
        )
    elif numbered := [note for note in analysis.family.notes if BY_TABLE in note]:
        st.info(in_app_words(" ".join(numbered)) + " Every page now uses these numbers.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        among, chosen = [*table.measurable, NO_MEASUREMENT], table.measurement or NO_MEASUREMENT
        controls.control(session, "measurement", among=among, shown=chosen, width=320)
        if table.measurement:
            controls.control(session, "lower_is_fitter", shown=table.lower_is_fitter)
    if found := mutant_findings.agreements(analysis, answers.measures):
        if doubt := mutant_findings.direction_warning(analysis, answers.best_measure):
            display.warning(doubt)
        st.write(mutant_findings.agreement_finding(analysis, answers.measures))
        left, right = st.columns([3, 2], gap="large")
        with left:
            display.chart(measured_figure(analysis, answers.measures, shown), "mutant measurements")
        with right:
            display.chart(agreement_figure(found), "mutant agreement")

    def make() -> Table:
        return scored_mutant_table(analysis.family, analysis.scored_table.columns(answers.measures))

    scored = remembered("scored mutants", (analysis, answers), make)
    added = ["On the map"] * bool(table.numbering) + list(map(measure_title, answers.measures))
    added += ["Class"] * answers.predicts_mutants + ["Why not scored"]
    titles = distinct([*table.header, *added])
    tables.table(scored, "mutants_scored.csv", dict(zip(titles, scored.values(), strict=True)))


def _has_models(session: Session, answers: Answers, title: str) -> bool:
    """Whether the models are fitted, as multiple mutants need. If not, start or offer that work."""
    return work.ready(
        session, title, [session.analysis.recipe(name).model for name in answers.corrections]
    )
