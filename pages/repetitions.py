"""The Repetitions page: the paper's toy simulation, repeated or swept over branch lengths."""

import re
from dataclasses import replace

import streamlit as st

from phylocore.evaluate.correlation import worded
from phylocore.evaluate.repetition import MEASURES, values_of
from phylocore.figures import toy_study
from phylocore.ui import display, lab, shell, work
from phylocore.ui.navigation import onward
from phylocore.workflows.toy_study import RUNS_PER_MODEL, SWEPT_BRANCHES, repetition_steps

TITLES = {measure: re.sub("</?sub>", "", title) for measure, title in MEASURES.items()}

with shell.page("repetitions", needs_family=False) as session:
    headline = st.container()
    st.write(
        "One simulation can be luck. Repeat it with new models and new histories to see the "
        "spread, as the paper does, or sweep the branch length to see the bias fade. The grey "
        "results come from as many unrelated sequences: the best that any correction could do."
    )
    with st.expander("The simulation", icon=":material/science:"):
        design = lab.design_inputs(session)
    measure = st.selectbox(
        "Measure",
        TITLES,
        list(TITLES).index("kl"),
        TITLES.__getitem__,
        help="For the KL divergence, lower is better. For the others, nearer to 1 is better.",
    )
    repeated, swept = st.tabs(["Repeat", "Sweep the branch length"])

    with repeated:
        count = st.select_slider(
            "Repetitions",
            (3, 6, 12, 30),
            6,
            help=f"The paper ran 30. A new model is drawn every {RUNS_PER_MODEL} repetitions.",
        )
        steps = repetition_steps(design, count)
        if work.ready(session, "Run the repetitions", steps, ask=True):
            runs = [session.runner.get(step) for step in steps]
            means = {
                name: float(values.mean()) for name, values in values_of(runs, measure).items()
            }
            with headline:
                display.finding(
                    f"{TITLES[measure]}: {worded(means['naive'])} by counting, "
                    f"{worded(means['pair'])} with the pair correction, as a mean of {count} "
                    "repetitions."
                )
            display.chart(toy_study.distribution_figure(runs, measure), "distributions")
            left, right = st.columns(2, gap="large")
            with left:
                display.chart(toy_study.mean_ppv_figure(runs), "mean precision")
            with right:
                display.chart(toy_study.distance_figure(runs, "dca"), "mutants by distance")

    with swept:
        plan = {
            mutations: repetition_steps(
                replace(design, mutations_per_branch=mutations), RUNS_PER_MODEL
            )
            for mutations in SWEPT_BRANCHES
        }
        if work.ready(
            session, "Run the sweep", [step for steps in plan.values() for step in steps], ask=True
        ):
            sweep = {
                mutations: [session.runner.get(step) for step in steps]
                for mutations, steps in plan.items()
            }
            display.chart(toy_study.sweep_figure(sweep, measure), "sweep")
            st.caption(f"Each point is the mean of {RUNS_PER_MODEL} histories of one model.")
    onward("by_hand", "Follow the correction through one small tree.")
