"""The Evidence page: scores against those of phylogeny alone, and one pair in detail."""

import streamlit as st

from phylocore.analysis.pair_evidence import evidence_steps, pair_correction, pair_evidence
from phylocore.figures import contacts
from phylocore.figures.frequencies import letter_table
from phylocore.figures.maps import contact_map
from phylocore.figures.trees import painted_tree_figure
from phylocore.ui import controls, display, shell, structures, work
from phylocore.ui.navigation import onward
from phylocore.ui.pair_picker import PairPicker

with shell.page("evidence") as session:
    analysis, names = session.analysis, session.request.corrections
    headline = st.container()
    st.write(
        "To see how high scores rise with no coupling at all, independent columns are evolved "
        "along this family's own tree and scored in the same way. Pairs above the resulting noise "
        "floor show more than phylogeny and conservation explain; about one in ten may still be "
        "noise."
    )
    name = controls.one_of(names, session.request.recommended, "Whose ranking to test.")
    family, recipe, by_pairs = (
        analysis.family,
        analysis.recipe(name),
        pair_correction(analysis, name),
    )
    work.need(session, "Trace the changes", [recipe.scores, *evidence_steps(by_pairs)])
    scores, floor = analysis.scores(name), None
    if work.ready(
        session, "Find the noise floor", [*analysis.verdict_steps(names), recipe.noise_floor]
    ):
        floor = analysis.get(recipe.noise_floor)
        with headline:
            verdict = analysis.verdict(names)
            display.finding(" ".join(verdict.sentences()), is_bad=not verdict.above_floor)
        display.chart(contacts.floor_figure(name, scores, analysis.counted, floor), "noise floor")
    if family.numbering.is_complex and work.ready(
        session, "Score the interaction", [recipe.interaction]
    ):
        st.info(analysis.get(recipe.interaction).sentence(), icon=":material/join:")

    st.subheader("Pick a pair", anchor=False)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption("Click a point on the map, or tick a row of the table.")
        controls.contact_definition(session)
    picker = PairPicker(session, name)
    pair, count, reference = picker.selected, analysis.top_count, analysis.reference
    left, right = st.columns([6, 7])
    with left:
        picker.map(
            contact_map(
                family,
                name,
                scores,
                analysis.counted,
                reference,
                count=count,
                floor=floor,
                selected=pair,
            )
        )
    with right:
        picker.table()

    evidence = pair_evidence(analysis, by_pairs, *pair)
    support, labels = evidence.support, [family.numbering.labels()[column] for column in pair]
    st.subheader(" and ".join(f"`{label}`" for label in labels), anchor=False)
    st.write(
        f"This pair is number {picker.rank:,} in the table. Its columns changed on "
        f"{support.changes[0]:,} and {support.changes[1]:,} branches, and **together on "
        f"{len(support.branches):,}**."
    )
    if support.one_clade:
        st.warning(
            "This pair rests on one clade: nearly all its joint changes lie in a small part of "
            "the tree."
        )
    views = ["Letters", "On the tree", "On the structure"][: 3 if family.structure else 2]
    letters, on_tree, *in_space = st.tabs(views, key="pair view", on_change="rerun")
    if letters.open:
        letters.write(
            "Which letters go together more (red) or less (blue) often than chance, before and "
            f"after the `{by_pairs.title}` correction."
        )
        limit = float(max(abs(evidence.observed).max(), abs(evidence.corrected).max()))
        for column, title in zip(letters.columns(2), ("observed", "corrected"), strict=True):
            with column:
                st.markdown(f"**{title.capitalize()}**")
                display.chart(
                    letter_table(family, pair, getattr(evidence, title), limit), f"{title} letters"
                )
    elif on_tree.open:
        with on_tree:
            clock = analysis.get(analysis.steps.clock)
            display.chart(
                painted_tree_figure(family, clock, pair, support.branches), "painted tree"
            )
    elif in_space and reference:
        with in_space[0]:
            structures.view(session, name, count, pair)
    display.equations("evidence")
    onward("mutations", "Use the same model to predict the effects of mutations.")
