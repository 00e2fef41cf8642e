"""The pages, and the order in which they are walked."""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.domain.errors import PhylocoreError

# The name of the tab's study, in its address and in its state.
STUDY = "study"


@dataclass(frozen=True)
class Page:
    """`result` is the step whose presence marks the page as done."""

    title: str
    icon: str
    result: Callable[[Analysis, Request], Step[Any]] | None = None


WALK = {
    "data": Page("Data", "database", lambda analysis, _: analysis.steps.identity_weights),
    "mutation_rate": Page("Mutation rate", "speed", lambda analysis, _: analysis.steps.rate),
    "site_correction": Page(
        "Site correction", "bar_chart", lambda analysis, _: analysis.steps.sites
    ),
    "pair_correction": Page(
        "Pair correction", "join", lambda analysis, _: analysis.recipe("pair").frequencies
    ),
    "compare": Page(
        "Compare DCA",
        "compare",
        lambda analysis, request: analysis.recipe(request.recommended).scores,
    ),
    "contacts": Page("Contacts", "grid_on", lambda analysis, _: analysis.prediction.scores),
    "evidence": Page(
        "Evidence",
        "fact_check",
        lambda analysis, request: analysis.recipe(request.recommended).noise_floor,
    ),
    "mutations": Page(
        "Mutations",
        "genetics",
        lambda analysis, request: analysis.recipe(request.recommended).energies,
    ),
}
GROUPS = {
    "Lab": {
        "simulate": Page("Simulate", "science"),
        "repetitions": Page("Repetitions", "repeat"),
        "by_hand": Page("By hand", "draw"),
    },
    "Tools": {
        "landscape": Page("Landscape", "landscape"),
        "triage": Page("Triage", "sort"),
        "export": Page("Export", "download"),
    },
}
PAGES = {"home": Page("Home", "home"), **WALK, **GROUPS["Lab"], **GROUPS["Tools"]}


def finished_pages(analysis: Analysis, request: Request) -> set[str]:
    done = set()
    for name, entry in WALK.items():
        with contextlib.suppress(PhylocoreError):  # These settings give the page no result.
            if entry.result and analysis.has(entry.result(analysis, request)):
                done.add(name)
    return done


def script(name: str) -> str:
    return "app.py" if name == "home" else f"pages/{name}.py"


def address() -> dict[str, str]:
    """The query that leads back to this tab's study."""
    return {STUDY: st.session_state[STUDY]} if STUDY in st.session_state else {}


def link(name: str, label: str = "", icon: str = "") -> None:
    label, icon = label or PAGES[name].title, icon or PAGES[name].icon
    st.page_link(script(name), label=label, icon=f":material/{icon}:", query_params=address())


def go_to(name: str) -> NoReturn:
    st.switch_page(script(name), query_params=address())


def onward(name: str, reason: str) -> None:
    """The way on, at the foot of a page."""
    st.divider()
    link(name, f"**Next: {PAGES[name].title}.** {reason}", "arrow_forward")
