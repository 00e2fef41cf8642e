"""Tracks along the query's chain, by which to tell its domains from the rest."""

import numpy as np
import plotly.graph_objects as go

from phylocore.corrections.history import local_mean
from phylocore.domain.arrays import Floats
from phylocore.domain.family import Family
from phylocore.figures.style import ACCENT, COLOURS, FAINT, GREY, figure, line, points


def chain_tracks(family: Family, rates: Floats | None, chosen: tuple[int, int] | None) -> go.Figure:
    """Coverage of the whole first chain, over the `rates` of its kept columns. The `chosen` range
    of residues is shaded."""
    coverage, numbering = family.coverage, family.numbering
    hover = "residue %{x}: %{y:.0%} of the rows<extra></extra>"
    traces = [
        line(
            coverage.residue,
            coverage.share,
            "coverage",
            colour=COLOURS["reweighted"],
            fill="tozeroy",
            hovertemplate=hover,
        )
    ]
    if rates is not None:
        shown = numbering.has_residue & (numbering.chain == 0)
        residues, own = numbering.residue[shown], rates[shown]
        hover = "residue %{x}: %{y:.2f} times μ<extra></extra>"
        traces += [
            points(
                residues,
                own,
                "rate of a column",
                colour=GREY,
                size=4,
                yaxis="y2",
                hovertemplate=hover,
            ),
            line(
                residues,
                local_mean(own),
                "rate of the stretch",
                colour=ACCENT,
                yaxis="y2",
                hovertemplate=hover,
            ),
        ]
    tracks = figure(
        traces,
        "Residue of " + ("the first chain" if numbering.is_complex else "the query"),
        "Coverage",
        height=340,
        showlegend=True,
        xaxis={"anchor": "y2" if rates is not None else "y", "showgrid": False},
        yaxis={"domain": [0.62, 1], "range": [0, 1.05], "tickformat": ".0%"},
        yaxis2={
            "domain": [0, 0.54],
            "type": "log",
            "tickvals": [0.03, 0.1, 0.3, 1, 3, 10, 30],
            "title": {"text": "Rate, times μ"},
            "automargin": True,
        },
    )
    if chosen:
        ends = np.clip(chosen, coverage.residue.min(), coverage.residue.max()) + np.array(
            [-0.5, 0.5]
        )
        box = {"x0": ends[0], "x1": ends[1], "y0": 0, "y1": 1, "yref": "paper"}
        tracks.add_shape(
            type="rect", fillcolor=FAINT, opacity=0.5, line_width=0, layer="below", **box
        )
    return tracks
