"""The parts that pages are made of."""

import contextlib
from collections.abc import Iterator
from typing import Any

import plotly.graph_objects as go
import streamlit as st

from phylocore.domain.errors import PhylocoreError
from phylocore.locations import PACKAGE
from phylocore.ui.charts import DrawnOnce
from phylocore.ui.text import in_app_words, literal


class EndOfPage(Exception):
    """Raised by a page that has nothing more to show."""


def finding(text: str, *, is_bad: bool = False) -> None:
    """Show the plain sentence that a page leads with: in green, or as a warning if it `is_bad`."""
    (st.warning if is_bad else st.success)(literal(text), icon=":material/lightbulb:")


def warning(message: str) -> None:
    """Show a plain message as a warning, with command-line options named by their controls."""
    st.warning(in_app_words(message), icon=":material/warning:")


def error(message: str) -> None:
    """Show a plain message as an error, with command-line options named by their controls."""
    st.error(in_app_words(message))


@contextlib.contextmanager
def reporting() -> Iterator[None]:
    """Show a `PhylocoreError` from the block as a message, and go on with the rest of the page."""
    try:
        yield
    except PhylocoreError as problem:
        error(str(problem))


@st.fragment
def equations(page: str) -> None:
    """Offer the formulas in `ui/equations/<page>.md`, which are typeset only when asked for."""
    box = st.expander("The equations", icon=":material/function:", on_change="rerun")
    if box.open:
        box.markdown((PACKAGE / "ui" / "equations" / f"{page}.md").read_text(encoding="utf-8"))


def chart(figure: go.Figure, key: str, *, image: str = "svg", **more: Any) -> Any:
    """Show a figure, and return what `st.plotly_chart` does. The figure may be changed in place.

    The camera button saves a file named after `key`, in the format `image` ("svg" or "png"). It
    saves what is on screen, so a chart keeps its own white background under any theme.
    """
    saving = {
        "format": image,
        "filename": key.replace(" ", "_"),
        "scale": 3 if image == "png" else 1,
    }
    config = {
        "displaylogo": False,
        "toImageButtonOptions": saving,
        "modeBarButtonsToRemove": ["lasso2d", "select2d"],
    } | more.pop("config", {})
    if (
        "on_select" in more
    ):  # Streamlit would set the modes itself, at the cost of a second drawing.
        figure.update_layout(clickmode="event+select", dragmode="pan")
    return st.plotly_chart(DrawnOnce(figure), key=key, theme=None, config=config, **more)


def metrics(values: dict[str, tuple[str, str]]) -> None:
    """Show a row of numbers. `values` maps each label to its value and a line of help."""
    for column, (label, (value, help)) in zip(st.columns(len(values)), values.items(), strict=True):
        column.metric(label, value, help=help)
