"""The home page. Start the app with `phylocore app`."""

import streamlit as st

from phylocore.analysis.corrections import CORRECTIONS
from phylocore.ui import shell, work
from phylocore.ui.navigation import go_to, link
from phylocore.workflows.samples import WORKED_EXAMPLE
from phylocore.workflows.walk import walk_steps

with shell.page("home", needs_family=False) as session:
    st.subheader("Direct coupling analysis that takes a family's tree into account", anchor=False)
    st.write(
        "Residues that touch in a folded protein tend to mutate together. Direct coupling analysis "
        "(DCA) finds such pairs in an alignment, and from them predicts contacts and the effects "
        "of mutations. But relatives also look alike simply because they are related, and DCA "
        "mistakes that for coupling. Here you can see the bias, correct it with the tree, and "
        "compare."
    )
    if st.button("See a worked example", type="primary", icon=":material/play_arrow:"):
        session.open_sample(WORKED_EXAMPLE)
        first, rest = walk_steps(session.request, session.analysis)
        for title, steps in (("Rank the pairs", first), ("The rest of the example", rest)):
            if session.runner.pending(steps):
                work.start(session, title, steps)
        go_to("compare")
    st.caption("Rhomboid proteases: 2,767 sequences, checked against a crystal structure.")

    ways = {
        "data": ("Analyse your family", "Bring an accession, a sequence or an alignment."),
        "simulate": ("Learn or teach", "Simulate a family whose true couplings are known."),
        "triage": ("Triage many families", "Find out which are worth a closer look."),
    }
    for column, (name, (label, text)) in zip(st.columns(3, border=True), ways.items(), strict=True):
        with column:
            link(name, f"**{label}**")
            st.caption(text)

    st.subheader("The corrections", anchor=False)
    st.write(
        "A correction changes what DCA learns from. The same method and the same score then "
        "follow every one of them, so a difference between two results is the correction's own."
    )
    st.markdown("\n".join(f"- **{name}**: {each.summary}" for name, each in CORRECTIONS.items()))
    st.write(
        "The paper is Rodriguez Horta, Barrat-Charlaix and Weigt, *Entropy* 21:1090 (2019), and "
        "equation numbers here are its own. Its pair correction wins on simulated data, but loses "
        "to reweighting on real proteins. On those **tree** does best, by a modest margin: three "
        "or four more contacts than **reweighted** in every hundred top pairs. For mutants it is "
        "no better."
    )
    st.subheader("The prediction", anchor=False)
    st.write(
        "For a protein, the app also gives its best guess at the contacts and the harmful "
        "mutants. A small network, trained on known folds, turns the couplings into a probability "
        "for each contact. Models trained on measured mutants give each one's damage and loss of "
        "stability. They do better than any correction, but that is no merit of the tree, so they "
        "are always shown apart, as the **prediction**."
    )
    st.caption(
        "Your files stay on the computer that runs this app. Nothing is sent unless you ask."
    )
