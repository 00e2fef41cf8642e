"""Widgets whose values live in the workspace, and so survive a page switch or a refresh."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.settings import CHOICES, RANGES, Settings
from phylocore.dca.methods import METHODS
from phylocore.domain.errors import PhylocoreError
from phylocore.ui.session import Session
from phylocore.ui.text import literal

_WORDS = {
    "frobenius": "Frobenius norm",
    "di": "Direct information",
    "mi": "Mutual information",
    "em": "EM",
    "search": "The paper's stochastic search",
    "heavy": "Closest heavy atoms",
    "beta": "Cβ atoms",
    "veryfasttree": "VeryFastTree",
    "fasttree": "FastTree",
} | {name: method.title for name, method in METHODS.items()}


def bound(
    session: Session,
    name: str,
    widget: Callable[..., Any],
    label: str,
    *,
    shown: Any = None,
    **more: Any,
) -> None:
    """A widget for the field `name` of the current settings or reading options.

    `shown` stands in for a value of None.
    """
    request = session.request
    stored = getattr(request.settings if hasattr(request.settings, name) else request.options, name)
    key, problem = f"setting {name}", f"problem with {name}"
    st.session_state[key] = shown if stored is None else stored

    def apply() -> None:
        try:
            session.revise(**{name: st.session_state[key]})
        except PhylocoreError as error:
            st.session_state[problem] = str(error)

    widget(label, key=key, on_change=apply, **more)
    if problem in st.session_state:
        st.error(literal(st.session_state.pop(problem)))


def choice(session: Session, name: str, label: str, help: str, options: Sequence[str] = ()) -> None:
    def word(option: str) -> str:
        return _WORDS.get(option, option.capitalize().replace("-", " "))

    bound(
        session,
        name,
        st.selectbox,
        label,
        options=options or CHOICES[name],
        format_func=word,
        help=help,
    )


def number(
    session: Session, name: str, label: str, help: str, step: float = 1, **more: Any
) -> None:
    lowest, highest = RANGES[name]
    limits = {"min_value": type(step)(lowest), "max_value": type(step)(min(highest, 2**32 - 1))}
    if getattr(Settings, name) is None:
        more["value"] = None  # lets the box be emptied
    bound(session, name, st.number_input, label, help=help, step=step, **limits, **more)


def corrections_picker(session: Session) -> tuple[str, ...]:
    def apply() -> None:
        chosen = st.session_state["corrections"]
        if chosen:
            session.revise(corrections=tuple(name for name in CORRECTIONS if name in chosen))

    st.session_state["corrections"] = list(session.request.corrections)
    meanings = "\n\n".join(f"**{name}**: {recipe.summary}" for name, recipe in CORRECTIONS.items())
    st.pills(
        "Corrections",
        CORRECTIONS,
        selection_mode="multi",
        key="corrections",
        on_change=apply,
        help=meanings,
    )
    return session.request.corrections


def one_correction(session: Session, help: str, preferred: str = "") -> str:
    """One of the chosen corrections, by default the `preferred` or the recommended one."""
    names, best = session.request.corrections, session.request.recommended
    best = preferred if preferred in names else best
    picked = st.segmented_control(
        "Show",
        names,
        default=best,
        required=True,
        help=help,
        key=f"{best} or another of {names}",
        persist_state="session",
    )
    return picked or best


def contact_definition(session: Session) -> None:
    family, definition = session.analysis.family, session.analysis.steps.definition
    with st.popover(
        "What counts", icon=":material/straighten:", help="The definition of a contact."
    ):
        if family.structure:
            choice(
                session,
                "contact_atoms",
                "Atoms",
                "Between which atoms two residues' distance is measured.",
            )
            number(
                session,
                "contact_cutoff",
                "Cut-off (Å)",
                "Residues closer than this are in contact.",
                0.5,
            )
        number(
            session,
            "separation",
            "Least separation",
            "Neighbours in the chain always touch, so they are left out.",
            placeholder=str(definition.separation),
        )
    if family.numbering.is_complex:
        bound(
            session,
            "between_chains",
            st.toggle,
            "Only pairs between the chains",
            help="They have their own APC, and no separation filter.",
        )


def expert_settings(session: Session) -> None:
    methods = "\n\n".join(f"**{method.title}**: {method.summary}" for method in METHODS.values())
    choice(
        session,
        "inference",
        "Inference method",
        methods,
        sorted(METHODS, key=lambda name: METHODS[name].expert),
    )
    number(
        session,
        "regularisation",
        "Regularisation",
        "Multiplies the method's own penalty, ridge or pseudocount.",
        0.25,
    )
    choice(
        session,
        "score",
        "Pair score",
        "Mutual information uses no model: it is the local baseline.",
    )
    bound(
        session,
        "apc",
        st.toggle,
        "Average product correction",
        help="Removes what a column adds to all its pairs alike.",
    )
    bound(
        session,
        "neighbours",
        st.toggle,
        "Support from neighbours",
        help="In `tree`, a pair gains from strong pairs next to it on the map.",
    )
    number(
        session,
        "identity",
        "Reweighting identity",
        "Sequences at least this alike share one vote.",
        0.05,
    )
    choice(
        session,
        "tree_search",
        "Tree search",
        "Used when no tree is loaded. Thorough is maximum likelihood, and far slower.",
    )
    choice(
        session,
        "tree_program",
        "Tree program",
        "Auto joins neighbours, unless the search is thorough.",
    )
    choice(
        session,
        "solver",
        "Likelihood solver",
        "The paper's search reaches the same answer, far more slowly.",
    )
    number(session, "null_runs", "Null runs", "Simulated families behind the noise floor.")
    number(session, "seed", "Seed", "For annealing, sampling and the noise floor.")
