"""Tracks along the query's chain."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.prediction import DAMAGE
from phylocore.analysis.tables import Table
from phylocore.corrections.history import local_mean
from phylocore.domain.arrays import Floats
from phylocore.domain.family import Family
from phylocore.domain.numbering import Numbering
from phylocore.figures.style import (
    ACCENT,
    COLOURS,
    FAINT,
    GREY,
    figure,
    line,
    plain,
    points,
    residue_axis,
    with_fixed_margins,
)


def chain_tracks(family: Family, rates: Floats | None, chosen: tuple[int, int] | None) -> go.Figure:
    """A plot of each residue's coverage along the first chain, above its column's rate.

    `rates` is (L,), in multiples of μ, or None to leave that track out. The `chosen` range of
    residue numbers is shaded.
    """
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
        },
    )
    with_fixed_margins(tracks, left=68, bottom=50)
    if chosen:
        ends = np.clip(chosen, coverage.residue.min(), coverage.residue.max()) + np.array(
            [-0.5, 0.5]
        )
        box = {"x0": ends[0], "x1": ends[1], "y0": 0, "y1": 1, "yref": "paper"}
        tracks.add_shape(
            type="rect", fillcolor=FAINT, opacity=0.5, line_width=0, layer="below", **box
        )
    return tracks


def position_tracks(family: Family, table: Table) -> go.Figure:
    """Stacked tracks along the query, from the `table` that is saved as `positions.csv`."""
    numbering = family.numbering
    places, labels = np.arange(len(numbering.column)), list(map(plain, numbering.labels()))
    effect = "mean_damage" if "mean_damage" in table else "mean_delta_energy"
    is_covered = table.get("well_covered", np.ones(len(places), bool))
    common = {"text": labels, "hovertemplate": "%{text}: %{y:.2f}<extra></extra>"}
    shades = np.where(is_covered, COLOURS[DAMAGE], FAINT)
    tracks = {
        "Mean damage" if effect == "mean_damage" else "Mean ΔH": go.Bar(
            x=places, y=table[effect], marker_color=shades, textposition="none", **common
        ),
        "Conservation": line(places, table["conservation"], "", colour=COLOURS["tree"], **common),
    }
    if "rate" in table:
        tracks["Relative rate"] = line(places, table["rate"], "", colour=ACCENT, **common)
    tracks["Coverage"] = line(
        places, table["coverage"], "", colour=COLOURS["reweighted"], fill="tozeroy", **common
    )
    if "partner" in table:
        tracks["Strongest partner"] = _partners(numbering, table, labels)
    share, layout = 1 / len(tracks), {}
    for number, (title, trace) in enumerate(tracks.items(), 1):
        trace.yaxis = f"y{number}"
        layout[f"yaxis{number}"] = {
            "domain": [max(1 - number * share, 0), 1 - (number - 0.84) * share],
            "title": {"text": title.replace(" ", "<br>", 1), "font": {"size": 11}},
            **(
                _partner_axis(numbering)
                if title == "Strongest partner"
                else {"rangemode": "tozero", "nticks": 3}
            ),
        }
    drawn = figure(
        list(tracks.values()),
        "Residue of the query",
        "",
        height=100 + 88 * len(tracks),
        showlegend=False,
        xaxis=residue_axis(numbering) | {"anchor": f"y{len(tracks)}"},
    )
    return with_fixed_margins(drawn.update_layout(layout), left=84, bottom=50)


def _partners(numbering: Numbering, table: Table, labels: list[str]) -> go.Scatter:
    """A point for each column's strongest partner, darker if the contact is more likely."""
    has_one = np.array([partner is not None for partner in table["partner"]])
    places = np.searchsorted(numbering.column, table["partner_column"][has_one].astype(int))
    chances = table.get("partner_probability", np.full(len(has_one), 0.7))[has_one]
    text = [
        f"{labels[own]} – {labels[other]}"
        for own, other in zip(np.flatnonzero(has_one), places, strict=True)
    ]
    marker = {"opacity": np.clip(chances, 0.2, 1)}
    return points(
        np.flatnonzero(has_one),
        places,
        "",
        colour=GREY,
        size=6,
        marker=marker,
        text=text,
        hoverinfo="text",
    )


def _partner_axis(numbering: Numbering) -> dict[str, Any]:
    axis = residue_axis(numbering)
    return (
        axis
        | {name: axis[name][::3] for name in ("tickvals", "ticktext")}
        | {"range": [-3, len(numbering.column) + 2]}
    )
