"""The Simulate page: evolve a family with known couplings, and see what DCA recovers."""

import streamlit as st

from phylocore.figures import contacts, frequencies
from phylocore.figures.maps import contact_map
from phylocore.report.findings import contact_finding, uncoupled_finding
from phylocore.ui import display, lab, shell, work
from phylocore.ui.navigation import onward
from phylocore.ui.text import literal

with shell.page("simulate", needs_family=False) as session:
    headline = st.container()
    st.write(
        "Draw a model with known couplings, evolve it along a tree, and see what DCA recovers. Few "
        "mutations on a branch leave relatives alike, and the bias strong. With no couplings, "
        "every apparent contact is phylogeny or chance."
    )
    lab.simulation_form(session)
    if not (study := lab.shown_simulation(session)):
        raise display.EndOfPage

    is_current = study is session.study
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"**{literal(study.title)}**: {literal(study.simulation)}.")
        if not is_current:
            st.button(
                "Show it on the other pages",
                help="The family that they show now stays under Earlier work, on the Data page.",
                on_click=session.switch_to,
                args=(study.id,),
            )
    # The sidebar's expert settings reach this simulation only if it is the current family.
    analysis = session.analysis if is_current else session.analysis_of(study.request)
    family, get, recipes = (
        analysis.family,
        analysis.get,
        {name: analysis.recipe(name) for name in lab.SHOWN},
    )
    steps = [
        step
        for recipe in recipes.values()
        for step in (recipe.scores, recipe.frequency_sample, recipe.spectrum)
    ]
    work.need(session, "Analyse the simulation", [*steps, analysis.steps.true_sample])
    scores = {name: analysis.scores(name) for name in lab.SHOWN}
    reference = analysis.reference
    assert reference
    left, right = st.columns(2, gap="large")
    with left:
        if reference.contact.any():
            finding = contact_finding(analysis, lab.SHOWN)
            display.chart(contacts.ppv_figure(scores, reference), "simulated precision")
        else:
            finding = uncoupled_finding(get(recipes["naive"].spectrum))
            st.caption("The best pairs under `naive`.")
            display.chart(
                contact_map(
                    family,
                    "naive",
                    scores["naive"],
                    analysis.counted,
                    reference,
                    count=analysis.top_count,
                ),
                "simulated map",
            )
    with headline:
        display.finding(finding)
    with right:
        display.chart(
            frequencies.spectrum_figure(
                {name: get(recipe.spectrum) for name, recipe in recipes.items()}
            ),
            "simulated spectra",
        )
    true = get(analysis.steps.true_sample)
    estimates = {name: get(analysis.recipe(name).frequency_sample) for name in ("naive", "pair")}
    left, right = st.columns(2, gap="large")
    with left:
        sites = {name: sample.sites for name, sample in estimates.items()}
        display.chart(
            frequencies.site_scatter(family, true.sites, sites, "True", "Estimated"),
            "simulated sites",
        )
    with right:
        display.chart(
            frequencies.pair_scatter(family, true, estimates, "True", "Estimated", connected=True),
            "simulated pairs",
        )
    if is_current:
        onward("data", "This is the current family, and every page plots against its truth.")
