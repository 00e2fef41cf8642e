"""The pages, their order, and the links between them.

A page is named by the stem of its script in `pages/`, or "home". `WALK` has the pages of an
analysis in the order in which a visitor goes through them, and `GROUPS` has the others.
"""

import contextlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import streamlit as st

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.domain.errors import PhylocoreError

# The key under which the URL and the session state hold the id of the study (family) on screen.
STUDY = "study"


@dataclass(frozen=True)
class Page:
    """A page's entry in the sidebar.

    `icon` names a Material icon. `result` gives the step whose stored result marks the page as
    done.
    """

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
    """The names of the pages in `WALK` whose main result has been computed."""
    done = set()
    for name, entry in WALK.items():
        with contextlib.suppress(PhylocoreError):  # These settings give the page no result.
            if entry.result and analysis.has(entry.result(analysis, request)):
                done.add(name)
    return done


def script(name: str) -> str:
    """The path of a page's script, relative to the folder of `app.py`."""
    return "app.py" if name == "home" else f"pages/{name}.py"


def address() -> dict[str, str]:
    """The query parameters of a URL that leads back to this tab's study."""
    return {STUDY: st.session_state[STUDY]} if STUDY in st.session_state else {}


def link(name: str, label: str = "", icon: str = "") -> None:
    """Draw a link to a page that keeps this tab's study. Label and icon default to the page's."""
    label, icon = label or PAGES[name].title, icon or PAGES[name].icon
    st.page_link(script(name), label=label, icon=f":material/{icon}:", query_params=address())


def go_to(name: str) -> NoReturn:
    """Switch to a page at once, keeping this tab's study."""
    st.switch_page(script(name), query_params=address())


def onward(name: str, reason: str) -> None:
    """Draw the link to the next page at the foot of this one, with a `reason` to go there."""
    st.divider()
    link(name, f"**Next: {PAGES[name].title}.** {reason}", "arrow_forward")
