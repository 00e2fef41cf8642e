"""The By hand page: pruning one column on a small tree, and direct against indirect pairs."""

import streamlit as st

from phylocore.evaluate.chain import score_chain
from phylocore.evaluate.pruning import LETTERS, prune_column
from phylocore.figures.lessons import chain_figure, likelihood_figure, pruned_tree_figure
from phylocore.ui import display, shell
from phylocore.ui.navigation import onward

with shell.page("by_hand", needs_family=False):
    pruning, chain = st.tabs(["Pruning one column", "Direct and indirect pairs"])

    with pruning:
        headline = st.container()
        st.write(
            "Leaves 1 to 5 are close relatives, so their shared letter is little more than one "
            "observation. Pruning works from the leaves to the root, and gives the chance of the "
            "whole column for any frequency ω. Change the leaves, and watch the two estimates "
            "part and meet."
        )
        with st.container(horizontal=True):
            column = "".join(
                st.segmented_control(
                    f"Leaf {leaf}",
                    list(LETTERS),
                    default=letter,
                    required=True,
                    key=f"leaf {leaf}",
                    persist_state="session",
                )
                or letter
                for leaf, letter in enumerate("AAAAABBB", 1)
            )
        left, right = st.columns([3, 2], gap="large")
        mu = left.select_slider(
            "Mutation rate μ",
            (0.01, 0.03, 0.1, 0.3, 1.0, 3.0),
            0.1,
            help="At a high rate relatives forget each other, and counting is right.",
        )
        omega = right.slider(
            "ω(A) for the numbers on the tree",
            0.05,
            0.95,
            0.5,
            0.05,
            help="The frequency with which a mutation draws A.",
        )
        pruned = prune_column(column, mu, omega)
        with headline:
            display.finding(
                f"Counting gives A a frequency of {pruned.counted:.2f}. On the tree, the likeliest "
                f"is {pruned.corrected:.2f}."
            )
        with left:
            display.chart(pruned_tree_figure(pruned), "pruning")
        with right:
            display.chart(likelihood_figure(pruned), "likelihood")
        display.equations("by_hand")

    with chain:
        headline = st.container()
        st.write(
            "Four columns are coupled in a chain, 1–2–3–4, in unrelated sequences. Columns 1 and "
            "3 then vary together with no coupling of their own. Mutual information looks at one "
            "pair at a time and is fooled; DCA fits all pairs at once and is not."
        )
        scores = score_chain(
            st.slider(
                "Coupling strength",
                0.5,
                3.0,
                2.0,
                0.5,
                help="The strength of each link in the chain.",
            )
        )
        with headline:
            display.finding(
                "For the uncoupled pair 1–3, mutual information is "
                f"{scores.mutual_information[1]:.3f} and direct information is "
                f"{scores.direct_information[1]:.3f}."
            )
        display.chart(chain_figure(scores), "chain")
    onward("simulate", "See the same at the scale of a whole family.")
