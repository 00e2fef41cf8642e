"""The controls that design and run a simulation, for the pages of the Lab group."""

import io
import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.domain.choices import declared
from phylocore.family.inputs import Inputs
from phylocore.simulate.design import TREE_SHAPES, Simulation
from phylocore.simulate.family import SimulatedFamily, simulate
from phylocore.ui import work
from phylocore.ui.session import Session
from phylocore.ui.text import literal
from phylocore.workflows.output_folder import content
from phylocore.workflows.simulated import FILE_NAMES, simulated_files, simulated_options
from phylocore.workspace.studies import SimulationOrder, Study

SHOWN = ("naive", "reweighted", "pair")
_OF_THE_TREE, _OF_THE_MODEL = ("tree_shape", "leaves"), ("length", "letters", "degree", "coupling")
_BRANCHES = (0.25, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, math.inf)


def design_inputs(session: Session, unused: Collection[str] = ()) -> Simulation:
    """Draw the controls of a simulation's design, and return that design.

    The Lab's pages share the design, and the workspace keeps it. The ranges are narrower than on
    the command line, so that a lesson never waits for long. The controls of the fields named in
    `unused` are greyed out.
    """
    stored = session.contents.design

    def kept(name: str) -> dict[str, Any]:
        about, key = declared(Simulation)[name].about, f"design {name}"
        st.session_state.setdefault(key, getattr(stored, name))
        shared = {"key": key, "persist_state": "session", "disabled": name in unused}
        return {"label": about.label, "help": about.help, **shared}

    def within(name: str, lowest: float, highest: float) -> dict[str, Any]:
        return {"min_value": lowest, "max_value": highest, **kept(name)}

    model, tree = st.columns(4), st.columns(4)
    values: dict[str, Any] = {
        "length": model[0].number_input(**within("length", 4, 200)),
        "letters": model[1].number_input(
            **within("letters", *declared(Simulation)["letters"].about.limits)
        ),
        "degree": model[2].slider(step=0.5, **within("degree", 0.0, 8.0)),
        "coupling": model[3].slider(step=0.1, **within("coupling", 0.0, 2.0)),
        "tree_shape": tree[0].selectbox(options=TREE_SHAPES, **kept("tree_shape")),
        "leaves": tree[1].select_slider(options=[2**k for k in range(6, 15)], **kept("leaves")),
        "mutations_per_branch": tree[2].select_slider(
            options=_BRANCHES, format_func=_worded, **kept("mutations_per_branch")
        ),
    }
    both: dict[str, Any] = {"help": "Another seed draws another model and history."}
    seed = tree[3].number_input(**within("seed", 0, 10**6) | both)
    design = Simulation(**values, model_seed=seed, seed=seed)
    if design != stored:
        session.change(lambda contents: replace(contents, design=design))
    return design


def simulation_form(session: Session) -> None:
    """Draw the design with a Simulate button, and add the finished simulation as a study.

    The request to simulate is kept in the workspace, so a refresh does not drop it. The page ends
    here while the simulation runs.
    """
    studies = [*filter(None, [session.study]), *session.contents.listed]
    real = next((study for study in studies if not study.request.inputs.truth), None)
    with st.container(border=True):
        controls, choices = (
            st.container(),
            st.container(horizontal=True, vertical_alignment="center", gap="large"),
        )
        with choices:
            clicked = st.button("Simulate", type="primary", icon=":material/play_arrow:")
            whose = literal(real.title) if real else "a family of yours"
            on_tree = st.checkbox(f"On the tree of {whose}", disabled=not real)
            fitted = st.checkbox(
                f"With the model of {whose}",
                disabled=not real,
                help="Evolve sequences under that family's reweighted model, not the toy model.",
            )
        with controls:
            design = design_inputs(session, _OF_THE_TREE * on_tree + _OF_THE_MODEL * fitted)
    if clicked:
        tree_of, model_of = (real.id if real and used else None for used in (on_tree, fitted))
        order = SimulationOrder(design, tree_of, model_of)
        work.start(session, "Simulate", [_step(session, order)]).finished.wait(1)
        session.change(lambda contents: replace(contents, simulating=order))
    if waiting := session.contents.simulating:
        work.need(session, "Run the simulation", [step := _step(session, waiting)])
        _keep(session, session.runner.get(step), _described(session, waiting))
        st.rerun()


def shown_simulation(session: Session) -> Study | None:
    """The simulation to show: this tab's study if it is one, else the newest, else None."""
    if session.study and session.study.simulation:
        return session.study
    simulations = (study for study in session.contents.listed if study.simulation)
    return max(simulations, key=lambda study: study.created, default=None)


def _worded(value: float) -> str:
    return f"{value:g}".replace("inf", "∞")


def _step(session: Session, order: SimulationOrder) -> Step[SimulatedFamily]:
    given: dict[str, Any] = {}
    if study := session.contents.find(order.tree_of):
        given["tree"] = session.analysis_of(study.request).steps.tree
    if study := session.contents.find(order.model_of):
        given["model"] = session.analysis_of(study.request).recipe("reweighted").model
    return Step(simulate, order.design, **given).stored("Simulating", Cost(0.1))


def _described(session: Session, order: SimulationOrder) -> str:
    design = order.design
    tree_of, model_of = map(session.contents.find, (order.tree_of, order.model_of))
    model = (
        f"{design.length} columns of {design.letters} letters, with {design.degree:g} links each "
        f"of strength {design.coupling:g}"
    )
    tree = f"a {design.tree_shape} tree of {design.leaves:,} sequences"
    return (
        f"{f'The model of {model_of.title}' if model_of else model}, on "
        f"{f'the tree of {tree_of.title}' if tree_of else tree}; "
        f"{_worded(design.mutations_per_branch)} mutations per branch; seed {design.seed}"
    )


def _keep(session: Session, family: SimulatedFamily, description: str) -> None:
    """Add the simulated family as a study, and switch to it unless a real family is on screen."""
    sources = {
        role: session.workspace.keep(FILE_NAMES[role], io.BytesIO(content(write)))
        for role, write in simulated_files(family).items()
    }
    request = Request(Inputs(**sources), simulated_options(family), corrections=SHOWN)
    study = Study("Simulation", request, simulation=description)
    session.change(lambda contents: replace(contents.added(study), simulating=None))
    if not session.study or session.study.simulation:
        session.switch_to(study.id)
