"""The Site correction page: each column's frequencies, counted and corrected on the tree."""

import streamlit as st

from phylocore.evaluate.verdict import inherited_share
from phylocore.figures.frequencies import column_profile, draws_figure, site_scatter
from phylocore.ui import display, shell, work
from phylocore.ui.navigation import onward
from phylocore.workflows.walk import site_steps

with shell.page("site_correction") as session:
    analysis = session.analysis
    work.need(session, "Correct the sites", site_steps(analysis))
    family, sites = analysis.family, analysis.get(analysis.steps.sites)
    profiles = {
        name: analysis.get(analysis.recipe(name).profile).sites
        for name in ("naive", "reweighted", "site")
    }
    observed, corrected = profiles["naive"], profiles["site"]

    draws, residues = float(sites.draws.mean()), float(family.alignment.residue_counts().mean())
    display.finding(
        f"A column holds {residues:,.0f} residues on average, which come from about {draws:,.0f} "
        f"independent draws. So {inherited_share(draws, residues):.0%} are inherited copies."
    )
    st.write(
        "Counting lets a large clade outvote the rest. The correction instead finds the "
        "frequencies that make each column most likely on the tree. Points below the diagonal are "
        "letters that counting had inflated."
    )
    left, right = st.columns(2, gap="large")
    with left:
        display.chart(
            site_scatter(family, observed, {"site": corrected}, "Observed"), "site frequencies"
        )
    with right:
        if family.truth:
            true = analysis.get(analysis.steps.true_sample).sites
            estimates = {"naive": observed, "site": corrected}
            display.chart(site_scatter(family, true, estimates, "True", "Estimated"), "site truth")
            profiles["true"] = true
        else:
            display.chart(
                site_scatter(family, profiles["reweighted"], {"site": corrected}, "Reweighted"),
                "site reweighted",
            )

    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("One column", anchor=False)
        labels = family.numbering.labels()
        most_changed = int(abs(corrected - observed).sum(axis=1).argmax())
        column = st.selectbox(
            "Column",
            range(len(labels)),
            most_changed,
            labels.__getitem__,
            help="It starts at the column that the correction changes most.",
        )
        display.chart(column_profile(family, column, profiles), "column profile")
    with right:
        st.subheader("Independent draws per site", anchor=False)
        st.caption(
            "The sample size that the tree really leaves, column by column. It is usually well "
            "below Meff, which only discounts near copies."
        )
        display.chart(draws_figure(family, sites.draws, analysis.effective_sequences()), "draws")
    display.equations("site_correction")
    onward("pair_correction", "Do the same for two columns at once.")
