"""Figures for the small worked examples on the By hand page."""

from itertools import combinations

import numpy as np
import plotly.graph_objects as go

from phylocore.evaluate.chain import LENGTH, ChainScores
from phylocore.evaluate.pruning import PrunedColumn
from phylocore.figures.style import ACCENT, COLOURS, GREY, figure, line, points
from phylocore.figures.trees import draw_tree


def pruned_tree_figure(pruned: PrunedColumn) -> go.Figure:
    """The example's tree, with the leaves' letters and each node's conditional likelihoods."""
    tree, drawing = pruned.tree, draw_tree(pruned.tree)
    inner, leaves = np.flatnonzero(tree.row < 0), tree.leaves
    values = [f"{a:.2g}<br>{b:.2g}" for a, b in pruned.conditionals[inner]]
    names = [f"  {row + 1}: <b>{pruned.column[row]}</b>" for row in tree.row[leaves]]
    colours = [
        COLOURS["pair" if pruned.column[row] == "A" else "pair-paper"] for row in tree.row[leaves]
    ]
    traces = [
        drawing.branches(),
        points(
            drawing.x[inner],
            drawing.y[inner],
            "nodes",
            colour=GREY,
            size=8,
            text=values,
            textposition="middle right",
            textfont={"size": 11},
        ).update(mode="markers+text"),
        points(
            drawing.x[leaves],
            drawing.y[leaves],
            "leaves",
            size=14,
            colour=GREY,
            marker={"color": colours, "opacity": 1},
            text=names,
            textposition="middle right",
        ).update(mode="markers+text"),
    ]
    width = drawing.x.max()
    note = "at each node: the chance of the leaves below it, if it is A (upper) or B (lower)"
    layout = {
        "xaxis": {"range": [-0.03 * width, 1.12 * width], "showgrid": False},
        "yaxis": {"visible": False, "autorange": "reversed"},
    }
    return figure(
        traces,
        "Mutations per site since the root (μt)",
        "",
        height=420,
        note=note,
        showlegend=False,
        **layout,
    ).update_layout(hovermode=False)


def likelihood_figure(pruned: PrunedColumn) -> go.Figure:
    """The column's likelihood against ω(A), with the counted and the corrected value marked."""
    top = [0, 1.05 * pruned.likelihood.max()]
    traces = [
        line(pruned.grid, pruned.likelihood, "likelihood", colour=GREY),
        line([pruned.counted] * 2, top, f"counted: {pruned.counted:.2f}", colour=COLOURS["naive"]),
        line(
            [pruned.corrected] * 2,
            top,
            f"corrected: {pruned.corrected:.2f}",
            colour=COLOURS["site"],
        ),
    ]
    return figure(
        traces,
        "ω(A), the equilibrium frequency of A",
        "Likelihood of the column",
        height=420,
        yaxis={"exponentformat": "power"},
        margin={"l": 10, "r": 10, "t": 70, "b": 10},
    )


def chain_figure(scores: ChainScores) -> go.Figure:
    """Bars of mutual and direct information for every pair in a chain of coupled columns."""
    pairs = [
        f"{i + 1}–{j + 1}" + " (coupled)" * (j == i + 1) for i, j in combinations(range(LENGTH), 2)
    ]
    bars = [
        go.Bar(x=pairs, y=scores.mutual_information, name="mutual information", marker_color=GREY),
        go.Bar(
            x=pairs,
            y=scores.direct_information,
            name="direct information (DCA)",
            marker_color=ACCENT,
        ),
    ]
    return figure(bars, "Pair of columns", "Information (nats)", xaxis={"type": "category"})
