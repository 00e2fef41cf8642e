"""The lab's controls."""

import io
import math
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
from phylocore.workflows.output_folder import content
from phylocore.workflows.simulated import FILE_NAMES, simulated_files, simulated_options

SHOWN = ("naive", "reweighted", "pair")
_LOADED = "the loaded family's"
_BRANCHES = (0.25, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, math.inf)


def design_inputs(shapes: tuple[str, ...] = tuple(TREE_SHAPES)) -> tuple[Simulation, str]:
    """The design, and the tree chosen among `shapes`. The lab's pages share the values.

    The ranges are narrower than the command's, so that a lesson never waits for long.
    """

    def kept(name: str, key: str = "") -> dict[str, Any]:
        about = declared(Simulation)[name].about
        shared = {"key": f"design {key or name}", "persist_state": "session"}
        return {"label": about.label, "help": about.help, **shared}

    def within(name: str, lowest: float, highest: float) -> dict[str, Any]:
        value = getattr(Simulation, name)
        return {"min_value": lowest, "max_value": highest, "value": value, **kept(name)}

    model, tree = st.columns(4), st.columns(4)
    values: dict[str, Any] = {
        "length": model[0].number_input(**within("length", 4, 200)),
        "letters": model[1].number_input(
            **within("letters", *declared(Simulation)["letters"].about.limits)
        ),
        "degree": model[2].slider(step=0.5, **within("degree", 0.0, 8.0)),
        "coupling": model[3].slider(step=0.1, **within("coupling", 0.0, 2.0)),
        "leaves": tree[1].select_slider(
            options=[2**k for k in range(6, 15)], value=Simulation.leaves, **kept("leaves")
        ),
        "mutations_per_branch": tree[2].select_slider(
            options=_BRANCHES,
            value=Simulation.mutations_per_branch,
            format_func=lambda value: f"{value:g}".replace("inf", "∞"),
            **kept("mutations_per_branch"),
        ),
    }
    shape = tree[0].selectbox(options=shapes, **kept("tree_shape", f"shape of {len(shapes)}"))
    both: dict[str, Any] = {"help": "Another seed draws another model and history."}
    seed = tree[3].number_input(**within("seed", 0, 10**6) | both)
    design = Simulation(**values, model_seed=seed, seed=seed)
    return replace(design, tree_shape=shape) if shape in TREE_SHAPES else design, shape


def simulation_form(session: Session) -> None:
    """Simulates on a click, and makes the result the current family."""
    studies = session.workspace.read().studies
    real = next((study for study in studies if not study.request.inputs.truth), None)
    with st.form("simulation"):
        design, shape = design_inputs((*TREE_SHAPES, _LOADED) if real else (*TREE_SHAPES,))
        with st.container(horizontal=True, vertical_alignment="center", gap="large"):
            clicked = st.form_submit_button(
                "Simulate", type="primary", icon=":material/play_arrow:"
            )
            fitted = st.checkbox(
                "Evolve the model fitted to the loaded family",
                disabled=not real,
                help="The reweighted model of the last real family that you loaded replaces the "
                "toy one.",
            )
    if clicked:
        given: dict[str, Any] = {}
        if real and (fitted or shape == _LOADED):
            analysis = session.analysis_of(real.request)
            given["model"] = analysis.recipe("reweighted").model if fitted else None
            given["tree"] = analysis.steps.tree if shape == _LOADED else None
        st.session_state["simulating"] = Step(simulate, design, **given).stored(
            "Simulating", Cost(0.1)
        )
        work.start(session, "Simulate", [st.session_state["simulating"]]).finished.wait(1)
    if step := st.session_state.get("simulating"):
        work.need(session, "Run the simulation", [step])
        del st.session_state["simulating"]
        _make_current(session, session.runner.get(step))
        st.rerun()


def _make_current(session: Session, family: SimulatedFamily) -> None:
    sources = {
        role: session.workspace.keep(FILE_NAMES[role], io.BytesIO(content(write)))
        for role, write in simulated_files(family).items()
    }
    request = Request(Inputs(**sources), simulated_options(family), corrections=SHOWN)
    session.show("Simulated family", request)
