"""A Plotly figure drawn again by Matplotlib, as a vector file for a paper. No browser is needed.

Each figure is described once, for the screen. This reads that description, and knows the parts that
our figures use: points, lines, heat maps, boxes and labels, on one pair of axes.
"""

import html
import re
import textwrap
import threading
from typing import Any, BinaryIO

import matplotlib
import numpy as np
import plotly.graph_objects as go
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from phylocore.figures.style import rgba

# The usual widths of one journal column and of two, in mm.
ONE_COLUMN, TWO_COLUMNS = 85, 174
_POINTS_A_PIXEL = 0.5
_STYLE: Any = {
    "font.size": 7,
    "font.sans-serif": ["DejaVu Sans", "Arial", "Helvetica"],
    "axes.linewidth": 0.5,
    "xtick.major.width": 0.5,
    "ytick.major.width": 0.5,
    "legend.fontsize": 6,
    # The font types keep text editable. Without parse_math, a user's dollar sign starts no formula.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "text.parse_math": False,
    "svg.hashsalt": "phylocore",  # The same figure then gives the same bytes.
}
_MARKERS = {
    "x": "X",
    "diamond": "D",
    "square": "s",
    "triangle-up": "^",
    "triangle-down": "v",
    "triangle-left": "<",
    "triangle-right": ">",
}
_DASHES = {"dash": "--", "dot": ":"}
_SUBSCRIPTS = str.maketrans("ij", "ᵢⱼ")
# Matplotlib's style is global, and the app draws on several threads.
_DRAWING = threading.Lock()


def write_figure(figure: go.Figure, stream: BinaryIO, kind: str, width: float = ONE_COLUMN) -> None:
    """Write a figure to `stream` as a vector file. `kind` is "svg" or "pdf"; `width` is in mm."""
    layout, is_square = figure.layout, bool(figure.layout.yaxis.scaleanchor)
    height = 1.15 * width if is_square else 72
    with _DRAWING, matplotlib.rc_context(matplotlib.rcParamsDefault | _STYLE):
        page = Figure(
            (width / 25.4, height / 25.4), layout="compressed" if is_square else "constrained"
        )
        axes = page.add_subplot()
        categories = _categories(figure)
        for trace in figure.data:
            (_heat_map if trace.type == "heatmap" else _scatter)(axes, trace, categories)
        _shapes(axes, layout)
        for name in "xy":
            _axis(axes, name, layout[f"{name}axis"], categories.get(name), width)
        axes.spines[["top", "right"]].set_visible(is_square)
        if is_square:
            axes.set_aspect("equal")
        _legend(page, axes, width)
        page.savefig(
            stream, format=kind, metadata={"Date" if kind == "svg" else "CreationDate": None}
        )


def _categories(figure: go.Figure) -> dict[str, list[str]]:
    """The words along each axis that has no numbers, as its first trace gives them."""
    names = (name for name in "xy" if figure.layout[f"{name}axis"].type == "category")
    return {name: list(figure.data[0][name]) for name in names}


def _scatter(axes: Axes, trace: go.Scatter, categories: dict[str, list[str]]) -> None:
    x, y = (
        [categories[name].index(word) for word in trace[name]]
        if name in categories
        else trace[name]
        for name in "xy"
    )
    label = "" if trace.showlegend is False else _text(trace.name)
    if trace.mode != "markers":
        axes.plot(x, y, label=label, solid_capstyle="butt", **_stroke(trace.line))
        return
    marker = trace.marker
    colours = np.tile(rgba(marker.color), (len(x), 1))
    colours[:, 3] = marker.opacity
    area, shape = (_POINTS_A_PIXEL * marker.size) ** 2, _MARKERS.get(marker.symbol, "o")
    look: dict[str, Any] = {"facecolors": colours, "linewidths": 0}
    if marker.symbol == "circle-open":
        look = {"facecolors": "none", "edgecolors": colours, "linewidths": 0.6}
    axes.scatter(x, y, area, marker=shape, label=label, zorder=3, **look)


def _heat_map(axes: Axes, trace: go.Heatmap, categories: dict[str, list[str]]) -> None:
    """Draw a heat map as a rectangle for each visible run of equal cells, so it stays a vector."""
    shades = LinearSegmentedColormap.from_list(
        "", [(at, rgba(each)) for at, each in trace.colorscale]
    )
    values, scale = np.array(trace.z, float), Normalize(trace.zmin, trace.zmax)
    padded = np.pad(values, ((0, 0), (1, 1)), constant_values=np.nan)
    is_edge = padded[:, 1:] != padded[:, :-1]
    (row, start), stop = np.nonzero(is_edge[:, :-1]), np.nonzero(is_edge[:, 1:])[1] + 1
    is_seen = shades(scale(np.ma.masked_invalid(values[row, start])))[:, 3] > 0.02
    corners = (
        np.transpose([(start, row), (stop, row), (stop, row + 1), (start, row + 1)], (2, 0, 1))
        - 0.5
    )
    cells = PolyCollection(
        list(corners[is_seen]),
        array=values[row, start][is_seen],
        cmap=shades,
        norm=scale,
        linewidths=0,
        antialiaseds=False,
    )
    axes.add_collection(cells)
    if trace.showscale is not False:
        bar = axes.figure.colorbar(
            cells,
            ax=axes,
            shrink=0.7,
            aspect=30,
            pad=0.02,
            format="%g" + (trace.colorbar.ticksuffix or "").replace("%", "%%"),
        )
        bar.set_label(_text(trace.colorbar.title.text))
        assert bar.solids
        bar.solids.set_rasterized(False)
        bar.solids.set_edgecolor("face")  # Otherwise viewers show seams between the shades.


def _shapes(axes: Axes, layout: go.Layout) -> None:
    for shape in layout.shapes:
        if shape.type != "line":
            size = shape.x1 - shape.x0, shape.y1 - shape.y0
            look: Any = {
                "fc": shape.fillcolor or "none",
                "ec": shape.line.color or "none",
                "lw": 0.6,
            }
            axes.add_patch(Rectangle((shape.x0, shape.y0), *size, **look))
            middle = shape.x0 + size[0] / 2, shape.y0 + size[1] / 2
            axes.text(*middle, _text(shape.label.text), ha="center", va="center", size=6)
        elif shape.x0 == shape.x1:
            axes.axvline(shape.x0, **_stroke(shape.line))
        else:
            axes.axhline(shape.y0, **_stroke(shape.line))
    for note in layout.annotations:
        axes.text(
            note.x,
            note.y,
            _text(note.text),
            color=note.font.color,
            ha=note.xanchor,
            va=note.yanchor,
            size=6,
        )


def _axis(axes: Axes, name: str, axis: Any, categories: list[str] | None, width: float) -> None:
    own, is_log = getattr(axes, f"{name}axis"), axis.type == "log"
    title, _, note = (axis.title.text or "").partition("<br>")
    own.set_label_text(_text(title))
    if note:
        small = textwrap.fill(_text(re.sub("^<sub>|</sub>$", "", note)), int(0.8 * width))
        axes.annotate(
            small,
            (0.5, 0),
            (0, -3),
            xycoords=own.label,
            textcoords="offset points",
            ha="center",
            va="top",
            size=5.5,
            color="#555555",
        )
    if is_log:
        axes.set(**{f"{name}scale": "log"})
        own.set_major_formatter("{x:g}")
    ends = getattr(axes, f"get_{name}lim")() if axis.range is None else axis.range
    ticks, words = axis.tickvals, axis.ticktext
    if categories:
        ticks = range(
            0, len(categories), len(categories) // (axis.nticks or len(categories) + 1) + 1
        )
        words = [categories[at] for at in ticks]
    if axis.showticklabels is False:
        ticks = words = ()
    if ticks is not None:
        own.set_ticks(
            ticks, [_text(word if isinstance(word, str) else f"{word:g}") for word in words]
        )
    if name == "x" and (axis.tickangle or categories):
        axes.tick_params("x", labelrotation=90)
    axes.set(**{f"{name}lim": [10**end for end in ends] if is_log and axis.range else ends})
    if axis.zeroline:
        (axes.axhline if name == "y" else axes.axvline)(0, color=axis.zerolinecolor, lw=0.4)


def _legend(page: Figure, axes: Axes, width: float) -> None:
    if labels := axes.get_legend_handles_labels()[1]:
        columns = max(int(0.85 * width) // (max(map(len, labels)) + 5), 1)
        legend = page.legend(
            loc="outside upper center",
            ncols=columns,
            frameon=False,
            handlelength=1.2,
            handletextpad=0.4,
            columnspacing=1,
        )
        for handle in legend.legend_handles:
            if isinstance(handle, PathCollection):
                handle.set_sizes([14])


def _stroke(line: Any) -> dict[str, Any]:
    return {
        "color": rgba(line.color),
        "lw": _POINTS_A_PIXEL * line.width,
        "ls": _DASHES.get(line.dash, "-"),
    }


def _text(label: str | None) -> str:
    """A label without Plotly's subscript tags and HTML escapes."""
    lowered = re.sub(
        "<sub>([ij]+)</sub>", lambda found: found[1].translate(_SUBSCRIPTS), label or ""
    )
    return html.unescape(lowered)
