import streamlit as st

from phylocore.figures.rate import rate_figure
from phylocore.ui import controls, display, shell, work
from phylocore.ui.navigation import onward

with shell.page("mutation_rate") as session:
    analysis = session.analysis
    work.need(session, "Fit μ", [analysis.steps.rate])
    fit, chosen = analysis.rate(), analysis.settings.mu

    if fit.problem:
        st.warning(
            f"{fit.problem} The value used, μ = {fit.mu:.3g}, rests on the columns' frequencies."
        )
    else:
        display.finding(
            f"The fitted mutation rate is μ = {fit.mu:.3g}: relatives have forgotten each other "
            f"after a distance of about {3 / fit.mu:.3g} on the tree."
            + (f" Your own value, {chosen:.3g}, is used in its place." if chosen else "")
        )
    st.write(
        "The corrections need to know how fast a letter is forgotten. Each point is the mean "
        "number of differences between sequences at some distance on the tree, and μ sets how "
        "soon the curve reaches the plateau of unrelated sequences. If the points stray from the "
        "curve, distrust the tree."
    )
    plot, side = st.columns([3, 1], gap="large")
    with plot:
        display.chart(rate_figure(fit, chosen), "mutation rate")
    with side:
        st.metric(
            "Fitted μ", f"{fit.mu:.3g}", help="Mutations a site, for each unit of branch length."
        )
        st.metric(
            "Plateau", f"{fit.plateau:.1f}", help="Columns in which unrelated sequences differ."
        )
        st.metric("Fit, R²", f"{fit.r_squared:.3f}", help="Over the binned means; 1 is perfect.")
        controls.number(
            session,
            "mu",
            "Your own μ",
            "Leave it empty to use the fit.",
            0.1,
            placeholder="fitted",
            format="%g",
        )
    display.equations("mutation_rate")
    onward("site_correction", "Use μ to discount inherited letters.")
