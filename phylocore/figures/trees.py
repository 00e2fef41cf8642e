"""A tree drawn beside columns of its alignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.colors
import plotly.graph_objects as go

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.family import Family
from phylocore.domain.tree import Tree
from phylocore.figures.style import (
    ALERT,
    GREY,
    chain_lines,
    figure,
    line,
    plain,
    points,
    residue_axis,
    with_fixed_margins,
)

_MOST_ROWS = 400
_LETTER_COLOURS = plotly.colors.qualitative.Safe[:10] + plotly.colors.qualitative.Set3 * 5


@dataclass(frozen=True)
class Drawing:
    """The layout of a tree, of which only some leaves may be drawn.

    `x` is each node's distance from the root, and `y` its vertical position. The drawn `leaves` lie
    at y = 0, 1, 2, …, and `nodes` are those on the paths to them, without the root. `ends` has, for
    each node, the index of the first node after its subtree.
    """

    tree: Tree
    x: Floats
    y: Floats
    leaves: Ints
    nodes: Ints
    ends: Ints

    @property
    def rows(self) -> Ints:
        """The alignment row of each drawn leaf, in order of y."""
        return self.tree.row[self.leaves]

    def branches(self, colour: str = GREY, among: Mask | None = None) -> go.Scatter:
        """One trace of all drawn branches, or only of those above the nodes that `among` marks.

        The marked branches must be connected, because a single line walks down and back up each. A
        browser draws that far faster than a line for each branch.
        """
        nodes = self.nodes if among is None else self.nodes[among[self.nodes]]
        above, both = self.tree.parent[nodes], np.tile(nodes, 2)
        is_down = np.arange(len(both)) < len(nodes)
        order = np.lexsort((-both, is_down, np.append(nodes, self.ends[nodes])))
        xs = self.x[np.column_stack([np.tile(above, 2), np.append(nodes, above)])[order]]
        ys = self.y[np.column_stack([both, np.append(nodes, above)])[order]]
        style = {"color": colour, "width": 1 if len(self.leaves) < 50 else 0.7, "simplify": False}
        return line(xs.ravel(), ys.ravel(), "tree", line=style, hoverinfo="skip", showlegend=False)


def draw_tree(tree: Tree) -> Drawing:
    """Lay out a tree. Of a large one, only the paths to evenly spaced leaves are drawn."""
    leaves = tree.leaves
    step = -(-len(leaves) // _MOST_ROWS)
    shown, position = np.zeros((2, tree.size))
    shown[leaves[::step]], position[leaves] = 1, np.arange(len(leaves)) / step
    y = tree.subtree_sums(position) / tree.subtree_sums((tree.row >= 0).astype(float))
    return Drawing(
        tree,
        tree.depths(),
        y,
        leaves[::step],
        np.flatnonzero(tree.subtree_sums(shown))[1:],
        tree.subtree_ends(),
    )


def alignment_figure(family: Family, drawing: Drawing | None) -> go.Figure:
    """The alignment as coloured cells, beside its tree if there is a `drawing`.

    Of a deep alignment, only evenly spaced rows are shown.
    """
    depth = family.alignment.depth
    rows = drawing.rows if drawing else np.arange(0, depth, -(-depth // _MOST_ROWS))
    columns = np.arange(family.alignment.length)
    axis = residue_axis(family.numbering) | {"domain": [0.26 if drawing else 0, 1]}
    picture = _beside_tree(family, drawing, rows, columns, [], "Residue of the query", axis)
    return picture.update_layout(shapes=chain_lines(family.numbering, "x"))


def painted_tree_figure(
    family: Family, tree: Tree, pair: Sequence[int], branches: Ints
) -> go.Figure:
    """A pair of columns beside a clock tree, with a dot on each branch on which both changed.

    `branches` names each of those branches by the node below it.
    """
    drawing = draw_tree(tree)
    middle = drawing.x[branches] - tree.length[branches] / 2
    marks = points(
        middle,
        drawing.y[branches],
        "both columns changed",
        colour=ALERT,
        size=4,
        hoverinfo="skip",
    )
    labels = family.numbering.labels()
    axis = {"domain": [0.78, 1], "tickvals": [0, 1], "ticktext": [plain(labels[k]) for k in pair]}
    return _beside_tree(family, drawing, drawing.rows, np.array(pair), [marks], "", axis)


def _beside_tree(
    family: Family,
    drawing: Drawing | None,
    rows: Ints,
    columns: Ints,
    marks: list[go.Scatter],
    title: str,
    axis: dict[str, Any],
) -> go.Figure:
    alignment = family.alignment
    letters = go.Heatmap(
        z=alignment.codes[np.ix_(rows, columns)],
        hoverinfo="skip",
        **_letter_scale(alignment.alphabet),
    )
    names = [plain(alignment.names[row]) for row in rows]
    # A line that is not drawn still gives each row's name on hover, and costs less than points.
    unseen: dict[str, Any] = {
        "line": {"width": 0},
        "text": names,
        "hoverinfo": "text",
        "showlegend": False,
    }
    traces = [letters, line(np.zeros(len(rows)), np.arange(len(rows)), "names", **unseen)]
    note = f"{len(rows):,} of {alignment.depth:,} sequences" if len(rows) < alignment.depth else ""
    vertical = {
        "range": [len(rows) - 0.5, -0.5],
        "showticklabels": False,
        "showgrid": False,
        "ticks": "",
    }
    layout: dict[str, Any] = {"xaxis": axis, "yaxis": vertical, "height": 480}
    if drawing:
        traces += [trace.update(xaxis="x2") for trace in (drawing.branches(), *marks)]
        layout["xaxis2"] = {
            "domain": [0, axis["domain"][0] - 0.02],
            "title": {"text": "Distance from the root"},
            "showgrid": False,
            "zeroline": False,
            "automargin": True,
        }
        vertical["anchor"] = "x2"
    picture = figure(traces, title, "Sequences", note=note, showlegend=bool(marks), **layout)
    return with_fixed_margins(picture, left=36, right=64)


def _letter_scale(alphabet: Alphabet) -> dict[str, Any]:
    q = alphabet.size
    colours = ["rgba(0,0,0,0)"] * alphabet.has_gap + _LETTER_COLOURS
    return {
        "colorscale": [[(code + end) / q, colours[code]] for code in range(q) for end in (0, 1)],
        "zmin": -0.5,
        "zmax": q - 0.5,
        "colorbar": {
            "tickvals": list(range(q)),
            "ticktext": [plain(letter) for letter in alphabet.letters],
            "thickness": 12,
            "outlinewidth": 0,
        },
    }
