"""The Contacts page: the prediction's contact probabilities, for proteins only."""

import streamlit as st

from phylocore.analysis.prediction import PREDICTION
from phylocore.domain.alphabet import PROTEIN
from phylocore.figures.probabilities import expectation_figure, probability_map
from phylocore.report.findings import data_caution, long_range_finding, prediction_finding
from phylocore.ui import controls, display, shell, structures, work
from phylocore.ui.navigation import link, onward
from phylocore.ui.pair_picker import PairPicker

_ONWARD = "Ask whether a pair really coevolves."

with shell.page("contacts") as session:
    analysis, request = session.analysis, session.request
    family = analysis.family
    if family.alignment.alphabet != PROTEIN:
        st.info("Contact probabilities are made for proteins only, and this family is not one.")
        link("compare", "Its ranked pairs are on the Compare DCA page.")
        onward("evidence", _ONWARD)
        raise display.EndOfPage
    if not analysis.answers(request.corrections).predicts_contacts:
        st.info(
            "The prediction is off. It needs **tree** among the corrections, the expert setting "
            "**Predict contacts with the network**, and pairs within a chain to count."
        )
        if st.button("Turn it on", type="primary"):
            corrections = (*request.corrections, "tree")
            session.revise(corrections=corrections, neighbours=True, between_chains=False)
            st.rerun()
        raise display.EndOfPage

    headline = st.container()
    st.write(
        "Each pair gets the probability that its Cβ atoms lie within 8 Å. These numbers come from "
        "a network that has learned what folds look like, so a pair can be likely because of the "
        "pairs around it. To ask whether one pair coevolves, use the Evidence page."
    )
    steps = [analysis.steps.identity_weights, analysis.prediction.scores]
    if analysis.recipe("tree").pipeline.ranks_pairs:
        steps.append(analysis.recipe("tree").scores)
    work.need(session, "Predict the contacts", steps)
    probabilities, pairs = analysis.scores(PREDICTION), analysis.predicted_pairs
    reference, most = analysis.casp_reference, 3 * family.alignment.length
    slider, separation = st.columns([3, 1], gap="large")
    count = slider.slider(
        "Top pairs", 1, most, min(100, most), key=session.key(f"top pairs, to {most}")
    )
    with separation:
        controls.least_separation(session)
    with headline:
        caution, expected = data_caution(analysis), prediction_finding(analysis, count)
        if caution:
            caution += f" The map below is a guess from the letters alone. {expected}"
        display.finding(caution or expected, is_bad=bool(caution))

    picker = PairPicker(session, PREDICTION)
    unexplained = analysis.unexplained_pairs(PREDICTION, count) if reference else None
    left, right = st.columns([3, 2])
    with left:
        figure = probability_map(
            family,
            probabilities,
            pairs,
            reference,
            count=count,
            selected=picker.selected if reference else None,
            unexplained=unexplained,
            height=620,
        )
        picker.map(figure, "contact probabilities")
    with right:
        picker.table(height=540)
        if reference:
            st.caption(
                "Distances and hits here are by Cβ: `cb_distance` and `cb_contact` in the file."
            )
    if family.numbering.is_complex:
        st.info(
            "The network has seen single chains only, so pairs between the chains get no "
            "probability. Compare DCA ranks them, and Evidence tests whether the chains coevolve."
        )

    if reference:
        st.subheader("On the structure", anchor=False)
        # Without a graphics card the view takes seconds to draw, so it waits to be asked for.
        if st.toggle("Show the pairs in 3D", key="in 3D", persist_state="session"):
            st.write("Click a pair on the map or in the table above, and it is marked here.")
            structures.view(session, PREDICTION, count, picker.selected)
        structures.unexplained(session, PREDICTION, count)

    st.subheader("How far down to trust the list", anchor=False)
    st.write(
        "Adding up the probabilities of the top pairs gives the number of contacts to expect among "
        f"them, with no structure needed. {long_range_finding(analysis)}"
    )
    display.chart(expectation_figure(probabilities, pairs, reference, count), "expected precision")
    onward("evidence", _ONWARD)
