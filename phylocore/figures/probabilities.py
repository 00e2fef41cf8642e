"""The predicted probability of every contact."""

from itertools import pairwise

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.prediction import PREDICTION
from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.family import Family
from phylocore.evaluate.contacts import Reference, top_pairs
from phylocore.evaluate.patches import Unexplained
from phylocore.figures.maps import known_contacts, pair_kinds, square_map
from phylocore.figures.style import COLOURS, GREY, GUIDE, figure, line, pair_labels, points

_SHADES = [[0, "rgba(166,118,29,0)"], [0.5, "rgba(200,140,30,0.75)"], [1, "rgba(70,40,0,1)"]]


def probability_map(
    family: Family,
    probabilities: Floats,
    counted: Mask,
    reference: Reference | None,
    *,
    count: int,
    selected: tuple[int, int] | None = None,
    unexplained: Unexplained | None = None,
    height: int = 480,
) -> go.Figure:
    """A map with every contact probability above the diagonal, and the top pairs below it.

    The top pairs are the best `count` of those `counted`, drawn over the structure's contacts if
    those are known. Blocks between chains are marked as not estimated.
    """
    # Whole percentages are a quarter of the bytes to send.
    percent = np.triu(np.rint(100 * probabilities)).astype(np.uint8)
    bar = {
        "ticksuffix": "%",
        "thickness": 10,
        "len": 0.8,
        "xpad": 0,
        "y": 1,
        "yanchor": "top",
    }
    traces = [
        go.Heatmap(z=percent, colorscale=_SHADES, zmin=0, zmax=100, colorbar=bar, hoverinfo="skip")
    ]
    if reference:
        known = known_contacts(reference)
        traces.append(known.update(z=np.tril(known.z)))
    i, j = top_pairs(probabilities, counted, None, count)
    size = float(np.clip(0.9 * height / len(probabilities), 3, 9))
    for kind in pair_kinds(PREDICTION, reference, i, j):
        a, b = i[kind.chosen], j[kind.chosen]
        traces.append(
            points(
                a,
                b,
                kind.label,
                colour=kind.colour,
                size=size,
                marker={"symbol": kind.symbol, "opacity": 1},
                unselected={"marker": {"opacity": 1}},
                text=pair_labels(family.numbering, a, b),
                customdata=probabilities[a, b].round(3),
                hovertemplate="%{text}<br>probability %{customdata:.0%}<extra></extra>",
                showlegend=True,
            )
        )
    note = "above: probabilities; below: the top pairs" + "; grey: contacts" * bool(reference)
    drawn = square_map(traces, family, note, height, selected=selected, unexplained=unexplained)
    drawn.update_layout(margin_r=56)
    edges = [*np.flatnonzero(np.diff(family.numbering.chain)) + 0.5, len(probabilities) - 0.5]
    for start, end in pairwise(edges):
        label = {"text": "not estimated", "font": {"size": 11}}
        drawn.add_shape(
            x0=start, x1=end, y0=-0.5, y1=start, fillcolor="#F0F1F3", line_width=0, label=label
        )
    return drawn


def expectation_figure(
    probabilities: Floats, counted: Mask, reference: Reference | None, count: int
) -> go.Figure:
    """A plot of the share of contacts to expect among the best 1, 2, 3, … pairs.

    With a structure, the share that it confirms is drawn too, and both curves use only the pairs
    that it can judge. A vertical line marks the rank `count`.
    """
    has_known = bool(reference and reference.judged.any())
    pairs = top_pairs(probabilities, counted, None, 3 * len(probabilities))
    judged = reference.judged[pairs] if reference and has_known else np.ones(len(pairs[0]), bool)
    ranks, so_far = 1 + np.flatnonzero(judged), 1 + np.arange(judged.sum())
    hover = "top %{x}: %{y:.0%}"
    expected = np.cumsum(probabilities[pairs][judged]) / so_far
    traces = [
        line(
            ranks,
            expected,
            "expected",
            colour=COLOURS[PREDICTION],
            hovertemplate=hover,
            showlegend=True,
        )
    ]
    if reference and has_known:
        found = np.cumsum(reference.contact[pairs][judged]) / so_far
        traces.append(line(ranks, found, "in the structure", colour=GREY, hovertemplate=hover))
    marker = {"type": "line", "line": GUIDE, "x0": count, "x1": count, "y0": 0, "y1": 1}
    return figure(
        traces,
        "Number of top-ranked pairs",
        "Share that are contacts",
        height=300,
        yaxis={"range": [0, 1.03], "tickformat": ".0%"},
        shapes=[marker],
    )
