"""The colours, layout and traces that all figures share."""

import html
import re
from collections import defaultdict
from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.prediction import DAMAGE, DDG, PREDICTION
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.numbering import Numbering

# Okabe and Ito's palette, which is safe for colour-blind readers, in the order of CORRECTIONS.
_PALETTE = ("#D55E00", "#56B4E9", "#CC79A7", "#0072B2", "#E69F00", "#009E73", "#F0E442")
COLOURS = defaultdict(lambda: _PALETTE[-1], zip(CORRECTIONS, _PALETTE, strict=False))
COLOURS |= {PREDICTION: "#A6761D", DAMAGE: "#A01A58", DDG: "#5B5F97"}
GREY, FAINT = "#8A8F98", "rgba(138,143,152,0.3)"
ACCENT, ALERT, SELECTED = "#8E5BD0", "#D7263D", "#F2B600"
DIVERGING = [[0, "#2166AC"], [0.5, "#F4F4F4"], [1, "#B2182B"]]
GUIDE = {"color": GREY, "dash": "dash", "width": 1}
_FINEST_GRID = 160
_TEMPLATE = go.layout.Template(
    layout={
        "xaxis": {"showgrid": False, "title": {"standoff": 12}},
        "yaxis": {"gridcolor": "#E8EAEE", "title": {"standoff": 12}},
        "hoverlabel": {"namelength": -1},
    }
)


def plain(text: str) -> str:
    """Escape users' text for a label, in which Plotly would otherwise read HTML tags."""
    return html.escape(text, quote=False)


def rgba(colour: str) -> tuple[float, float, float, float]:
    """The four channels, each from 0 to 1, of a colour written #RRGGBB, rgb(…) or rgba(…)."""
    is_hex = colour.startswith("#")
    red, green, blue, *alpha = (
        bytes.fromhex(colour[1:]) if is_hex else map(float, re.findall(r"[0-9.]+", colour))
    )
    return red / 255, green / 255, blue / 255, alpha[0] if alpha else 1


def figure(
    traces: list[Any], x: str, y: str, *, height: int = 380, note: str = "", **layout: Any
) -> go.Figure:
    """A figure in the shared style, whose axes have the titles `x` and `y`.

    `note` is small print under the x axis, for a key or for what was left out. In `layout`, `xaxis`
    and `yaxis` add to the defaults, and other entries replace them.
    """
    base = {
        "template": _TEMPLATE,
        # Streamlit would fill these in from its theme, and a saved figure would then be dark.
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "font": {"color": "#3D4045"},
        "height": height,
        "margin": {"l": 10, "r": 14, "t": 36, "b": 10},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "itemsizing": "constant",
            "font": {"size": 11},
        },
        "hovermode": "closest",
    }
    for name, title in (("xaxis", x), ("yaxis", y)):
        axis = {"title": {"text": title}, "automargin": True, "zeroline": False}
        layout[name] = axis | layout.get(name, {})
    if note:
        layout["xaxis"]["title"]["text"] += f"<br><sub>{note}</sub>"
    return go.Figure(traces, base | layout)


def with_fixed_margins(
    drawn: go.Figure, *, left: int = 62, right: int = 14, bottom: int = 66
) -> go.Figure:
    """Fix a figure's margins, in pixels, and return it. It is changed in place.

    Plotly finds margins by drawing again and again, which is slow for a figure with many marks.
    """
    drawn.layout.margin.update(l=left, r=right, b=bottom, autoexpand=False)
    for name in drawn.layout:
        if name.startswith(("xaxis", "yaxis")):
            drawn.layout[name].automargin = False
    return drawn


def points(
    x: Any, y: Any, name: str, *, colour: str = "", size: float = 5, **more: Any
) -> go.Scatter:
    """A trace of markers, in the colour of the correction `name` unless `colour` is given."""
    marker = {"color": colour or COLOURS[name], "size": size, "opacity": 0.7} | more.pop(
        "marker", {}
    )
    return go.Scatter(
        x=_compact(x), y=_compact(y), name=name, mode="markers", marker=marker, **more
    )


def line(x: Any, y: Any, name: str, *, colour: str = "", **more: Any) -> go.Scatter:
    """A line trace, in the colour of the correction `name` unless `colour` or `line` is given."""
    style = more.pop("line", None) or {"color": colour or COLOURS[name], "width": 2}
    return go.Scatter(
        x=_compact(x), y=_compact(y), name=name, line=style, **{"mode": "lines"} | more
    )


def diagonal(*values: Any) -> go.Scatter:
    """The line y = x across all the values."""
    everything = np.concatenate([np.ravel(part) for part in values])
    ends = [np.nanmin(everything), np.nanmax(everything)] if len(everything) else []
    return line(ends, ends, "equal", line=GUIDE, hoverinfo="skip", showlegend=False)


def uncovered(x: Floats, y: Floats, most: int = 700) -> Ints:
    """The indices of the points to draw in a scatter plot, without those that lie under others.

    Every point slows the browser. The plot is divided into cells smaller than a marker, and each
    keeps one point, so no outlier is lost. The cells grow until at most `most` points are left.
    """
    if len(x) <= most:
        return np.arange(len(x))
    across, up = ((values - values.min()) / (np.ptp(values) or 1) for values in (x, y))
    for cells in range(_FINEST_GRID, 0, -8):
        cell = np.rint(cells * across) * (cells + 1) + np.rint(cells * up)
        if len(kept := np.unique(cell, return_index=True)[1]) <= most:
            break
    return np.sort(kept)


def thinned(count: int, most: int = 2000) -> tuple[Any, str]:
    """The indices of at most `most` of `count` points, and a note if any were left out.

    They are chosen at random, with a fixed seed, which keeps the cloud's density true.
    """
    if count <= most:
        return np.arange(count), ""
    chosen = np.sort(np.random.default_rng(0).choice(count, most, replace=False))
    return chosen, f"{most:,} of {count:,} points, at random"


def residue_axis(numbering: Numbering) -> dict[str, Any]:
    """An axis whose values are kept columns from 0, and whose ticks name residues."""
    length, labels = len(numbering.column), numbering.labels()
    named = np.flatnonzero(numbering.has_residue)
    ticks = named[:: max(len(named) // 7, 1)]
    return {
        "tickvals": ticks,
        "ticktext": [plain(labels[tick]) for tick in ticks],
        "range": [-0.5, length - 0.5],
        "showgrid": False,
    }


def chain_lines(numbering: Numbering, axes: str) -> list[dict[str, Any]]:
    """Dashed lines between a complex's chains. `axes` ("x", "y", "xy") are those of columns."""
    return [
        {"type": "line", "line": GUIDE, f"{axis}0": edge, f"{axis}1": edge}
        | {f"{other}ref": f"{other} domain", f"{other}0": 0, f"{other}1": 1}
        for edge in np.flatnonzero(np.diff(numbering.chain)) + 0.5
        for axis, other in ("xy", "yx")
        if axis in axes
    ]


def pair_labels(numbering: Numbering, i: Any, j: Any) -> list[str]:
    """An escaped label that names both residues, for each pair of columns in `i` and `j`."""
    labels = numbering.labels()
    return [plain(f"{labels[a]} – {labels[b]}") for a, b in zip(i, j, strict=True)]


def _compact(values: Any) -> Any:
    """The values as float32, which halves the bytes sent and is exact enough for a screen."""
    array = np.asarray(values)
    return array.astype(np.float32) if array.dtype == np.float64 else array
