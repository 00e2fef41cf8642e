"""One mode (eigenvector) of the spectrum: the sequences along it, and its main columns."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.colors
import plotly.graph_objects as go

from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.family import Family
from phylocore.figures.style import (
    COLOURS,
    FAINT,
    GREY,
    figure,
    plain,
    points,
    residue_axis,
    with_fixed_margins,
)
from phylocore.figures.trees import Drawing

# The last colour is for the leaves that lie in none of the main clades, whose number is −1.
_CLADES = (*plotly.colors.qualitative.Safe[:9], GREY)


def sequences_along_mode(
    family: Family, drawing: Drawing, clade: Ints, positions: Mapping[str, Floats]
) -> go.Figure:
    """The tree coloured by clade, beside two panels of each sequence's position along a mode.

    `clade` numbers each node's clade, with −1 for none. `positions` maps each panel's title to the
    (M,) positions of the rows.
    """
    rows, depth = drawing.rows, family.alignment.depth
    names, own_clade = (
        np.array([plain(family.alignment.names[row]) for row in rows]),
        clade[drawing.leaves],
    )
    traces = [drawing.branches(_CLADES[each], clade == each) for each in np.unique(clade)]
    drawn = np.array([each[rows] for each in positions.values()])
    margin = 0.05 * np.ptp(drawn)
    layout: dict[str, Any] = {"xaxis": {"domain": [0, 0.3]}, "showlegend": False}
    for panel, (title, places) in enumerate(zip(positions, drawn, strict=True), 2):
        layout[f"xaxis{panel}"] = {
            "domain": [0.34 * (panel - 1), 0.34 * panel - 0.03],
            "range": [drawn.min() - margin, drawn.max() + margin],
            "title": {"text": title},
            "showgrid": False,
            "zerolinecolor": FAINT,
            "automargin": True,
        }
        traces += [
            points(
                places[own_clade == each],
                np.flatnonzero(own_clade == each),
                "sequences",
                colour=_CLADES[each],
                marker={"opacity": 0.9},
                text=names[own_clade == each],
                hoverinfo="text",
                xaxis=f"x{panel}",
            )
            for each in np.unique(own_clade)
        ]
    shown = f"{len(rows):,} of {depth:,} sequences" if len(rows) < depth else "Sequences"
    vertical = {"range": [len(rows), -1], "showticklabels": False, "showgrid": False}
    picture = figure(
        traces, "The tree, coloured by clade", shown, height=460, yaxis=vertical, **layout
    )
    return with_fixed_margins(picture, left=36, bottom=50)


def columns_of_mode(family: Family, shares: Mapping[str, Floats]) -> go.Figure:
    """Bars of each column's share of a mode. `shares` has an (L,) array for each correction."""
    labels = [plain(label) for label in family.numbering.labels()]
    bars = [
        go.Bar(
            y=values,
            name=name,
            marker={"color": COLOURS[name], "line_width": 0},
            customdata=labels,
            hovertemplate="%{customdata}: %{y:.1%}",
        )
        for name, values in shares.items()
    ]
    picture = figure(
        bars,
        "Residue of the query",
        "Share of the mode",
        height=260,
        xaxis=residue_axis(family.numbering),
        yaxis={"tickformat": ".1%"},
    )
    return with_fixed_margins(picture, left=68, bottom=50)
