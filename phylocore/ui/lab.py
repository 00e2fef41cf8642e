"""The lab's controls."""

import io
import math
from dataclasses import replace
from typing import Any

import streamlit as st

from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.family.inputs import Inputs
from phylocore.simulate.design import MAX_LETTERS, TREE_SHAPES, Simulation
from phylocore.simulate.family import SimulatedFamily, simulate
from phylocore.ui import work
from phylocore.ui.session import Session
from phylocore.workflows.output_folder import content
from phylocore.workflows.simulated import FILE_NAMES, simulated_files, simulated_options

CORRECTIONS = ("naive", "reweighted", "pair")
_LOADED = "the loaded family's"
_BRANCHES = (0.25, 0.5, 1.0, 2.0, 3.0, 5.0, 10.0, 20.0, math.inf)


def design_inputs(shapes: tuple[str, ...] = TREE_SHAPES) -> tuple[Simulation, str]:
    """The design, and the tree chosen among `shapes`. The lab's pages share the values."""

    def kept(name: str, help: str) -> dict[str, Any]:
        return {"key": f"design {name}", "persist_state": "session", "help": help}

    model, tree = st.columns(4), st.columns(4)
    values: dict[str, Any] = {
        "length": model[0].number_input(
            "Columns, L", 4, 200, Simulation.length, **kept("length", "The paper uses 25.")
        ),
        "letters": model[1].number_input(
            "Letters, q", 2, MAX_LETTERS, Simulation.letters, **kept("letters", "The paper uses 4.")
        ),
        "degree": model[2].slider(
            "Links of a column",
            0.0,
            8.0,
            Simulation.degree,
            0.5,
            **kept("degree", "The mean number of columns that each is coupled to."),
        ),
        "coupling": model[3].slider(
            "Coupling strength",
            0.0,
            2.0,
            Simulation.coupling,
            0.1,
            **kept("coupling", "At 0 the columns are independent."),
        ),
        "leaves": tree[1].select_slider(
            "Sequences",
            [2**k for k in range(6, 15)],
            Simulation.leaves,
            **kept("leaves", "The leaves of the tree."),
        ),
        "mutations_per_branch": tree[2].select_slider(
            "Mutations per branch",
            _BRANCHES,
            Simulation.mutations_per_branch,
            lambda value: f"{value:g}".replace("inf", "∞"),
            **kept("branch", "μLΔt. At ∞ the sequences are unrelated."),
        ),
    }
    shape = tree[0].selectbox(
        "Tree",
        shapes,
        **kept(
            f"shape of {len(shapes)}",
            "The paper's is balanced; real ones are more like a coalescent.",
        ),
    )
    seed = tree[3].number_input(
        "Seed", 0, 10**6, **kept("seed", "Another seed draws another model and history.")
    )
    design = Simulation(**values, model_seed=seed, seed=seed)
    return replace(design, tree_shape=shape) if shape in TREE_SHAPES else design, shape


def simulation_form(session: Session) -> None:
    """Simulates on a click, and makes the result the current family."""
    studies = session.workspace.read().studies
    real = next((study for study in studies if not study.request.inputs.truth), None)
    with st.form("simulation"):
        design, shape = design_inputs((*TREE_SHAPES, _LOADED) if real else TREE_SHAPES)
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
    request = Request(Inputs(**sources), simulated_options(family), corrections=CORRECTIONS)
    session.show("Simulated family", request)
