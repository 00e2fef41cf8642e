"""The Data page: load a family, choose how it is read, and see its alignment and tree."""

import streamlit as st

from phylocore.analysis.tables import partner_table
from phylocore.figures.chain import chain_tracks
from phylocore.figures.pairing import confidence_figure
from phylocore.figures.trees import alignment_figure
from phylocore.report.findings import pairing_finding
from phylocore.ui import display, fetching, loading, phylogeny, shell, tables, work
from phylocore.ui.navigation import link, onward
from phylocore.ui.text import in_app_words, literal

with shell.page("data", needs_family=False) as session:
    with st.container(), display.reporting():
        fetching.errand_in_hand(session)
    if not session.study:
        st.write("Start from an accession or a sequence, load an alignment, or try a sample.")
        loading.loaders(session)
        raise display.EndOfPage
    with st.expander(
        "Load another family, add files to this one, or open earlier work", icon=":material/upload:"
    ):
        loading.loaders(session)

    analysis = session.analysis
    family, size = analysis.family, analysis.steps.size
    warnings = st.container()
    if work.ready(session, "Weigh the sequences", [analysis.steps.identity_weights]):
        effective = analysis.effective_sequences()
        display.finding(
            f"{size.depth:,} sequences of {size.length} columns are worth {effective:,.0f} once "
            f"near copies are counted as one (Meff). That is {effective / size.length:.1f} for "
            "each column; contacts usually need more than 1, and gain up to 10 and beyond."
            + " This family is shallow: find more homologues if you can."
            * (effective < size.length),
            is_bad=effective < size.length,
        )
    with st.container(), display.reporting():
        fetching.pick_protein(session)
    loading.reading_options(session)
    st.write(
        "Each row is a sequence and each colour a letter, in the order of the tree. Bands of one "
        "colour are clades that inherited a letter: many rows, but a single event."
    )
    has_tree = work.ready(
        session, "Check the tree" if family.tree else "Infer a tree", analysis.steps.tree_steps
    )
    with warnings:
        for warning in analysis.warnings(with_tree=has_tree):
            display.warning(warning)
    display.chart(
        alignment_figure(family, phylogeny.tree_drawing(session) if has_tree else None),
        "alignment",
    )

    if pairing := family.pairing:
        st.subheader("How the rows were paired", anchor=False)
        st.write(
            f"{literal(pairing.notes[0])} The filters kept {size.depth:,} pairs. Where "
            "a species has several paralogues, those with close "
            "relatives in the same other species, and with letters that coevolve, go together. "
            f"**{pairing_finding(pairing)}** The Evidence page tests whether they interact."
        )
        left, right = st.columns(2)
        with left:
            display.chart(confidence_figure(pairing), "pairing")
        with right:
            pairs = partner_table(pairing)
            titles = {
                "name_1": "Row",
                "name_2": "Partner",
                "confidence": "Confidence",
                "species": "Species",
            }
            tables.table(pairs, "partners.csv", tables.titled(pairs, titles), height=280)

    st.subheader("Along the chain", anchor=False)
    st.write(
        "A folded domain is covered by most rows and evolves slowly. Stretches that are fast "
        "throughout, or that many rows lack, are usually disordered or badly aligned. Move the "
        "slider's ends to analyse one domain alone."
    )
    chosen, own_rates = loading.residue_slider(session), analysis.steps.sites_with_rates
    has_rates = has_tree and work.ready(session, "Fit each column's rate", [own_rates])
    rates = analysis.get(own_rates).rates if has_rates else None
    display.chart(chain_tracks(family, rates, chosen), "along the chain")

    st.subheader("How the files were read", anchor=False)
    notes = analysis.notes(with_tree=has_tree and analysis.has(analysis.steps.mu))
    st.markdown("\n".join(f"- {in_app_words(note)}" for note in notes))
    onward("mutation_rate", "Measure how fast sequences drift apart on this tree.")
    link("compare", "Or go straight to the contacts.")
