"""Frequencies before and after correction."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.domain.arrays import Floats
from phylocore.domain.family import Family
from phylocore.evaluate.correlation import pearson, worded
from phylocore.evaluate.scatter import FrequencySample
from phylocore.evaluate.spectrum import Spectrum
from phylocore.figures.style import (
    COLOURS,
    DIVERGING,
    GREY,
    GUIDE,
    diagonal,
    figure,
    line,
    pair_labels,
    plain,
    points,
    residue_axis,
    uncovered,
    with_fixed_margins,
)


def site_scatter(
    family: Family, x: Floats, ys: Mapping[str, Floats], against: str, shown: str = "Corrected"
) -> go.Figure:
    """A scatter plot of each correction's (L, q) site frequencies in `ys` against those in `x`.

    `against` and `shown` start the titles of the x and the y axis.
    """
    labels, letters = family.numbering.labels(), family.alignment.alphabet.letters
    text = [plain(f"{letter} at {label}") for label in labels for letter in letters]
    values = {name: y.ravel() for name, y in ys.items()}
    titles = f"{against} f<sub>i</sub>", f"{shown} f<sub>i</sub>"
    return _scatter(x.ravel(), values, text, *titles, f"{x.size:,} frequencies")


def pair_scatter(
    family: Family,
    x: FrequencySample,
    ys: Mapping[str, FrequencySample],
    against: str,
    shown: str = "Corrected",
    *,
    connected: bool,
) -> go.Figure:
    """A scatter plot of each correction's pair frequencies f_ij in `ys` against those in `x`.

    If `connected`, the correlations c_ij are plotted instead. All samples must be of the same
    cells. `against` and `shown` start the titles of the x and the y axis.
    """
    i, j, a, b = x.cells
    letters = family.alignment.alphabet.letters
    pairs = pair_labels(family.numbering, i, j)
    text = [
        f"{plain(letters[s] + letters[t])} at {pair}"
        for s, t, pair in zip(a, b, pairs, strict=True)
    ]
    part, symbol = ("connected", "c<sub>ij</sub>") if connected else ("pairs", "f<sub>ij</sub>")
    values = {name: getattr(y, part) for name, y in ys.items()}
    note = f"{len(text):,} letter pairs from random rows"
    return _scatter(
        getattr(x, part), values, text, f"{against} {symbol}", f"{shown} {symbol}", note
    )


def _scatter(
    x: Floats, ys: Mapping[str, Floats], text: list[str], x_title: str, y_title: str, note: str
) -> go.Figure:
    hover = "%{text}<br>%{x:.3f} → %{y:.3f}<extra></extra>"
    traces = []
    for name, y in ys.items():
        kept = uncovered(x, y)
        traces.append(
            points(
                x[kept],
                y[kept],
                f"{name} (r = {worded(pearson(x, y))})",
                colour=COLOURS[name],
                size=4 if len(x) > 500 else 7,
                text=[text[index] for index in kept],
                hovertemplate=hover,
            )
        )
    note += "; overlaps drawn once" * any(len(trace.x) < len(x) for trace in traces)
    traces.insert(0, diagonal(x, *ys.values()))
    drawn = figure(traces, x_title, y_title, note=note, showlegend=True)
    # A narrow plot's legend takes a line for each correction.
    return with_fixed_margins(drawn.update_layout(margin_t=16 + 20 * len(ys)), left=68)


def column_profile(family: Family, column: int, profiles: Mapping[str, Floats]) -> go.Figure:
    """Bars of one column's letter frequencies. `profiles` has (L, q) tables by their names."""
    letters = [plain(letter) for letter in family.alignment.alphabet.letters]
    bars = [
        go.Bar(x=letters, y=sites[column], name=name, marker_color=COLOURS.get(name, GREY))
        for name, sites in profiles.items()
    ]
    title = f"Letter at {plain(family.numbering.labels()[column])}"
    return figure(
        bars, title, "Frequency", height=300, xaxis={"type": "category", "dtick": 1, "tickangle": 0}
    )


def draws_figure(family: Family, draws: Floats, effective_sequences: float) -> go.Figure:
    """Bars of each column's independent draws, (L,), with lines at Meff and at M.

    A column's draws are the number of independent observations that the tree leaves it.
    """
    labels, ends = [plain(label) for label in family.numbering.labels()], [-0.5, len(draws) - 0.5]
    hover = "%{customdata}: %{y:,.0f} draws<extra></extra>"
    traces = [
        go.Bar(
            y=draws,
            name="independent draws",
            marker_color=COLOURS["site"],
            customdata=labels,
            hovertemplate=hover,
        ),
        line(ends, [effective_sequences] * 2, "Meff", colour=COLOURS["reweighted"]),
        line(ends, [family.alignment.depth] * 2, "all sequences", colour=COLOURS["naive"]),
    ]
    return figure(
        traces,
        "Residue of the query",
        "Sequences",
        height=300,
        xaxis=residue_axis(family.numbering),
    )


def em_figure(changes: Floats, correction: str) -> go.Figure:
    """A plot of how much the pair tables changed, on average, at each EM step."""
    trace = line(np.arange(1, len(changes) + 1), changes, correction, mode="lines+markers")
    layout: dict[str, Any] = {
        "xaxis": {"dtick": 1},
        "yaxis": {"type": "log", "exponentformat": "power"},
    }
    return figure([trace], "EM step", "Mean change in a pair's table", height=320, **layout)


def annealing_figure(misfit: Floats, correction: str) -> go.Figure:
    """A plot of the relative error in c_ij, at the start of annealing and after each sweep."""
    trace = line(np.arange(len(misfit)), misfit, correction)
    return figure(
        [trace],
        "Annealing sweep",
        "Relative error in c<sub>ij</sub>",
        height=320,
        yaxis={"rangemode": "tozero"},
    )


def spectrum_figure(
    spectra: Mapping[str, Spectrum], pickable: int = 0, picked: int = 0
) -> go.Figure:
    """A plot of each correction's eigenvalues by rank, with the Marchenko–Pastur law dotted.

    The vertical axis is arcsinh, so that negative eigenvalues show. The first `pickable` of each
    spectrum are points to click, and the rank `picked`, counted from 1, is marked.
    """
    traces = []
    for name, spectrum in spectra.items():
        ranks = np.arange(1, len(spectrum.eigenvalues) + 1)
        dashed = {"color": COLOURS[name], "dash": "dot", "width": 1}
        hover: dict[str, Any] = {
            "customdata": spectrum.eigenvalues.round(3),
            "hovertemplate": "rank %{x}: %{customdata}",
        }
        traces += [
            line(ranks, np.arcsinh(spectrum.eigenvalues), name, legendgroup=name, **hover),
            line(
                ranks,
                np.arcsinh(spectrum.marchenko_pastur()),
                name,
                line=dashed,
                legendgroup=name,
                showlegend=False,
                hoverinfo="skip",
            ),
        ]
        if pickable:
            top = spectrum.eigenvalues[:pickable]
            look = {"size": np.where(ranks[: len(top)] == picked, 14, 7), "opacity": 1}
            hover["customdata"], kept = top.round(3), {"marker": {"opacity": 1}}
            traces.append(
                points(
                    ranks[: len(top)],
                    np.arcsinh(top),
                    name,
                    marker=look,
                    unselected=kept,
                    legendgroup=name,
                    showlegend=False,
                    **hover,
                )
            )
    ticks = np.array([-100, -30, -10, -3, -1, -0.5, 0, 0.5, 1, 2, 3, 5, 10, 30, 100, 300])
    vertical = {
        "tickvals": np.arcsinh(ticks),
        "ticktext": ticks,
        "zeroline": True,
        "zerolinecolor": GUIDE["color"],
    }
    note = "dotted: unrelated sequences (Marchenko–Pastur)"
    drawn = figure(
        traces,
        "Rank",
        "Eigenvalue",
        height=420,
        note=note,
        xaxis={
            "type": "log",
            "dtick": 1,
            "range": [
                -0.03,
                np.log10(max(len(each.eigenvalues) for each in spectra.values()) + 1) + 0.05,
            ],
        },
        yaxis=vertical,
        showlegend=True,
    )
    return with_fixed_margins(drawn)


def letter_table(
    family: Family, pair: tuple[int, int], connected: Floats, limit: float
) -> go.Figure:
    """A heat map of one pair's (q, q) correlations, on a colour scale that ends at ±`limit`."""
    letters = [plain(letter) for letter in family.alignment.alphabet.letters]
    first, second = (plain(family.numbering.labels()[column]) for column in pair)
    heat = go.Heatmap(
        z=connected,
        x=letters,
        y=letters,
        zmin=-limit,
        zmax=limit,
        colorscale=DIVERGING,
        colorbar={"title": {"text": "c<sub>ij</sub>"}, "thickness": 10},
        hovertemplate="%{y} with %{x}: %{z:.4f}<extra></extra>",
    )
    axis = {"type": "category", "dtick": 1, "tickangle": 0, "tickfont": {"size": 10}}
    drawn = figure(
        [heat],
        f"Letter at {second}",
        f"Letter at {first}",
        height=400,
        xaxis=axis,
        yaxis=axis | {"autorange": "reversed"},
    )
    return with_fixed_margins(drawn, left=54, right=76, bottom=50)
