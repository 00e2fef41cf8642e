"""Plotly figures on a page, in the form that a browser draws soonest."""

import string
from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.figures.pixels import with_images


class DrawnOnce(go.Figure):
    """A figure that Plotly draws once, although Streamlit hands every chart to it twice.

    Plotly skips the second drawing if `datarevision` says that the data are the same. That works
    only for a figure with no template, whose data are plain lists and not packed arrays.
    """

    def __init__(self, figure: go.Figure) -> None:
        super().__init__()
        self._figure = with_images(figure)

    def to_dict(self) -> dict[str, Any]:
        """What Streamlit sends to the browser."""
        traces = [_with_lists(trace.to_plotly_json()) for trace in self._figure.data]
        layout = _without_template(self._figure.layout.to_plotly_json())
        return {"data": traces, "layout": layout | {"datarevision": 1}}


def _without_template(layout: dict[str, Any]) -> dict[str, Any]:
    """The layout with its template's values written into it, so that it looks the same.

    A template's `xaxis` also applies to `xaxis2` and so on.
    """
    template = layout.pop("template").get("layout", {})
    return template | {
        name: _with_defaults(part, template.get(name.rstrip(string.digits)))
        for name, part in layout.items()
    }


def _with_defaults(value: Any, defaults: Any) -> Any:
    if not (isinstance(value, dict) and defaults):
        return value
    return defaults | {
        name: _with_defaults(part, defaults.get(name)) for name, part in value.items()
    }


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _with_lists(part) for name, part in value.items()}
    return value.tolist() if isinstance(value, np.ndarray) else value
