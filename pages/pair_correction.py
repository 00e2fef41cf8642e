"""The Pair correction page: pair frequencies and spectra before and after the correction."""

import streamlit as st

from phylocore.analysis.pair_evidence import pair_correction
from phylocore.figures import frequencies
from phylocore.ui import controls, display, phylogeny, shell, work
from phylocore.ui.navigation import link, onward
from phylocore.workflows.walk import SPECTRA, pair_steps

with shell.page("pair_correction") as session:
    analysis = session.analysis
    family, get = analysis.family, analysis.get
    headline = st.container()
    st.write(
        "Two letters that arose once in the same clade look correlated in all its members. The "
        "pair correction finds the joint frequencies that are most likely on the tree, so such a "
        "coincidence counts once. Its pseudocount shrinks every correlation somewhat, most in a "
        "small family. Those that fall much further than the rest were ancestry, not coupling."
    )
    with st.popover("Make it quicker", icon=":material/bolt:"):
        controls.control(session, "pair_steps")
        controls.control(session, "pair_rows")
    steps = pair_steps(analysis)
    if not work.ready(session, "Correct the pairs", steps):
        link("compare", "Contacts and mutants need not wait for this.")
        raise display.EndOfPage

    observed, corrected, changes, annealed = map(get, steps[:4])
    spectra = {name: get(analysis.recipe(name).spectrum) for name in SPECTRA}
    with headline:
        display.finding(
            "The correction leaves "
            f"{corrected.connected.std() / (observed.connected.std() or 1):.0%} of the spread of "
            "the observed correlations, and takes the largest eigenvalue from "
            f"{spectra['naive'].largest:.1f} to {spectra['pair'].largest:.1f}."
        )
    if (speed_up := pair_correction(analysis).speed_up) != 1:
        mu = get(analysis.steps.mu)
        st.caption(
            f"On proteins `pair` works at {speed_up:g} times μ, here {speed_up:g} × {mu:.3g} = "
            f"{speed_up * mu:.3g}, which loses fewer contacts. `pair-paper` works at μ itself."
        )
    rows = [("Observed", "Corrected", observed, {"pair": corrected})]
    if family.truth:
        rows.append(
            (
                "True",
                "Estimated",
                get(analysis.steps.true_sample),
                {"naive": observed, "pair": corrected},
            )
        )
    for against, shown, x, ys in rows:
        for column, connected in zip(st.columns(2, gap="large"), (False, True), strict=True):
            with column:
                figure = frequencies.pair_scatter(
                    family, x, ys, against, shown, connected=connected
                )
                display.chart(
                    figure, f"{against} {'correlations' if connected else 'pair frequencies'}"
                )

    st.subheader("Eigenvalue spectra", anchor=False)
    st.write(
        "Unrelated sequences with no couplings would follow the dotted lines, and phylogeny adds a "
        "heavy tail on the left. Each pair is corrected on its own, so the whole corrected matrix "
        f"may be one that no real alignment could have. Here {spectra['pair'].negative_count:,} of "
        f"its {len(spectra['pair'].eigenvalues):,} eigenvalues are negative; methods that invert "
        "it set any such to zero first."
    )
    phylogeny.spectrum_and_mode(session, spectra)

    convergence = st.expander(
        "Did it converge?", icon=":material/trending_down:", on_change="rerun"
    )
    if convergence.open:
        convergence.write(
            "Each step of the fit (EM) should change the pair frequencies far less than the last. "
            "plmDCA needs sequences, so an artificial alignment is then annealed towards those "
            "frequencies. Its error stays above zero, because no alignment can match them all."
        )
        left, right = convergence.columns(2, gap="large")
        with left:
            display.chart(frequencies.em_figure(changes, "pair"), "EM")
        with right:
            display.chart(frequencies.annealing_figure(annealed.misfit, "pair"), "annealing")
    display.equations("pair_correction")
    onward("compare", "See what each correction does to the predicted contacts.")
