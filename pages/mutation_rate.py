"""The Mutation rate page: the fit of μ to how sequences drift apart along the tree."""

import streamlit as st

from phylocore.analysis.pair_evidence import pair_correction
from phylocore.figures.rate import rate_figure
from phylocore.ui import controls, display, shell, work
from phylocore.ui.navigation import onward
from phylocore.ui.text import literal

with shell.page("mutation_rate") as session:
    analysis = session.analysis
    work.need(session, "Fit μ", [*analysis.steps.tree_steps, analysis.steps.rate])
    if analysis.tree_was_replaced():
        st.warning("The given tree does not fit this alignment, so an inferred one is used.")
    fit, chosen = analysis.rate(), analysis.settings.mu

    own = f" Your own value, {chosen:.3g}, is used in its place." if chosen else ""
    if fit.problem:
        st.warning(f"{fit.problem} The value μ = {fit.mu:.3g} is only assumed.{own}")
    else:
        display.finding(
            f"The fitted mutation rate is μ = {fit.mu:.3g}: relatives have forgotten each other "
            f"after a distance of about {3 / fit.mu:.3g} on the tree.{own}"
        )
    st.write(
        "The corrections need to know how fast a letter is forgotten. Each point is the mean "
        "number of differences between sequences at some distance on the tree, and μ sets how "
        "soon the curve reaches the plateau of unrelated sequences. If the points stray from the "
        "curve, distrust the tree."
    )
    st.caption(literal(" ".join(analysis.get(analysis.steps.chosen_tree).notes)))
    plot, side = st.columns([3, 1], gap="large")
    with plot:
        display.chart(rate_figure(fit, chosen), "mutation rate")
    with side:
        st.metric(
            "Assumed μ" if fit.problem else "Fitted μ",
            f"{fit.mu:.3g}",
            help="Mutations per site, per unit of branch length.",
        )
        st.metric(
            "Plateau",
            f"{fit.plateau:.1f}",
            help="The number of columns in which unrelated sequences differ.",
        )
        st.metric(
            "Fit, R²",
            f"{fit.r_squared:.3f}",
            help="How well the curve fits the points; 1 is perfect.",
        )
        controls.control(session, "mu")
        used, speed_up = chosen or fit.mu, pair_correction(analysis).speed_up
        st.caption(
            f"The corrections use μ = {used:.3g}"
            + (
                f", except that `pair` takes {speed_up:g} times that, {speed_up * used:.3g}."
                if speed_up != 1
                else "."
            )
            + (
                " The prediction keeps the fitted value."
                if chosen and analysis.answers().predicts_mutants
                else ""
            )
        )
    display.equations("mutation_rate")
    onward("site_correction", "Use μ to discount inherited letters.")
