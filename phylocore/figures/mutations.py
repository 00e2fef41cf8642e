"""Figures of the predicted effects of mutations.

A measure is a way to score mutants: the prediction's damage or ΔΔG, or the name of a correction,
which stands for the change of energy ΔH in its model.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import DAMAGE, DDG
from phylocore.analysis.tables import substitutions
from phylocore.domain.arrays import Floats, Mask
from phylocore.evaluate.correlation import spearman, worded
from phylocore.figures.style import (
    ALERT,
    COLOURS,
    DIVERGING,
    GREY,
    chain_lines,
    figure,
    plain,
    points,
    thinned,
    with_fixed_margins,
)

# The substitutions of a longer table, such as a whole scan, would cover the map with rings.
_MOST_RINGED = 200
_AXIS_TITLES = {DAMAGE: "Damage", DDG: "ΔΔG (kcal/mol)"}
_DAMAGE_SHADES = [[0, "#F7F7F7"], [0.5, "#F4A582"], [1, "#8E0F22"]]


def measure_title(measure: str) -> str:
    """A measure's title for an axis or a table, such as "Damage" or "ΔH, tree"."""
    return _AXIS_TITLES.get(measure, f"ΔH, {measure}")


def effect_map(analysis: Analysis, measure: str) -> go.Figure:
    """A heat map of every substitution in the query, by residue and new letter.

    The query's own letters are dots, and its gaps are empty. For damage and ΔΔG, columns that the
    alignment hardly covers are grey.
    """
    family, values = analysis.family, analysis.singles(measure)
    alphabet, possible = family.alignment.alphabet, substitutions(family)
    limit = float(np.quantile(np.abs(values[possible]), 0.99)) if possible.any() else 1.0
    scale = {"zmin": -limit, "zmax": limit, "colorscale": DIVERGING}
    if measure == DAMAGE:
        scale = {"zmin": 0, "zmax": 1, "colorscale": _DAMAGE_SHADES}
    is_poor = np.zeros(len(values), bool)
    if measure in (DAMAGE, DDG):
        is_poor = ~analysis.get(analysis.prediction.effects).is_covered
    labels = np.array([plain(label) for label in family.numbering.labels()])
    letters = np.array([plain(letter) for letter in alphabet.letters])

    def heat(shown: Mask, **look: Any) -> go.Heatmap:
        cells = np.where(shown, values, np.nan)[:, alphabet.residues].T.astype(np.float32)
        return go.Heatmap(
            z=cells, x=labels, y=letters[alphabet.residues], hoverongaps=False, **look
        )

    bar = {"title": {"text": measure_title(measure), "side": "right"}, "thickness": 12}
    hover = "%{x}%{y}: %{z:.2f}<extra></extra>"
    traces = [heat(possible & ~is_poor[:, None], colorbar=bar, hovertemplate=hover, **scale)]
    if is_poor.any():
        grey, hover = [[0, "#C4C7CC"], [1, "#C4C7CC"]], "%{x}%{y}: poorly covered<extra></extra>"
        traces.append(
            heat(possible & is_poor[:, None], colorscale=grey, showscale=False, hovertemplate=hover)
        )
    own = possible.any(axis=1)
    traces.append(
        points(
            labels[own],
            letters[family.query[own]],
            "query",
            colour="#3D4045",
            size=3,
            hoverinfo="skip",
            showlegend=False,
        )
    )
    notes = ["dots: the query's own letters"] + ["grey: poorly covered"] * bool(is_poor.any())
    if family.mutants and 0 < len((listed := family.mutants.mutants).columns) <= _MOST_RINGED:
        is_ringed = possible[listed.columns, listed.letters]
        traces.append(
            points(
                labels[listed.columns[is_ringed]],
                letters[listed.letters[is_ringed]],
                "your mutants",
                colour="#000000",
                size=10,
                marker={"symbol": "circle-open", "opacity": 1},
                hoverinfo="skip",
                showlegend=False,
            )
        )
        notes.append("rings: your table's substitutions")
    axis = {"type": "category", "showgrid": False}
    height = min(160 + 15 * alphabet.size, 600)
    drawn = figure(
        traces,
        "Residue of the query",
        "New letter",
        height=height,
        note="; ".join(notes),
        xaxis=axis | {"nticks": 30, "tickangle": -90, "range": [-0.5, len(labels) - 0.5]},
        yaxis=axis | {"dtick": 1, "range": [len(letters[alphabet.residues]) - 0.5, -0.5]},
        shapes=chain_lines(family.numbering, "x"),
    )
    room = 8 * max(map(len, family.numbering.labels()))
    return with_fixed_margins(drawn, left=54, right=84, bottom=66 + room)


def energy_scatter(
    labels: Sequence[str], x: Floats, title: str, energies: Mapping[str, Floats]
) -> go.Figure:
    """A scatter plot of each correction's ΔH against other scores `x` of the same mutants.

    `labels` names the mutants, and `title` the x axis. Many mutants are thinned at random, but
    Spearman's ρ in the legend uses them all.
    """
    shown, note = thinned(len(x), 1200 // max(len(energies), 1))
    text = [plain(labels[index]) for index in shown]
    hover = "%{text}<br>%{x:.2f}, %{y:.2f}<extra></extra>"
    traces = [
        points(
            x[shown],
            y[shown],
            f"{name} (ρ = {worded(spearman(x, y))})",
            colour=COLOURS[name],
            size=4 if len(x) > 500 else 7,
            text=text,
            hovertemplate=hover,
        )
        for name, y in energies.items()
    ]
    drawn = figure(traces, plain(title), "ΔH (positive is damaging)", note=note, showlegend=True)
    return with_fixed_margins(drawn.update_layout(margin_t=16 + 20 * len(energies)))


def column_letters(analysis: Analysis, column: int, new: int) -> go.Figure:
    """Bars of a column's letters, as shares of the sequences with near copies counted once.

    The query's letter and the one with the code `new` are marked. Others under 1% are left out.
    """
    data, own = analysis.get(analysis.prediction.tree.sequences), analysis.family.query[column]
    shares = np.bincount(data.codes[:, column], data.weights, data.alphabet.size) / data.size
    order = [
        code
        for code in np.argsort(-shares, kind="stable")
        if shares[code] >= 0.01 or code in (own, new)
    ]
    colours = {own: COLOURS["reweighted"], new: ALERT}
    bars = go.Bar(
        x=[data.alphabet.letters[code] if code else "gap" for code in order],
        y=shares[order],
        marker_color=[colours.get(code, GREY) for code in order],
        text=[{own: "query", new: "new"}.get(code, "") for code in order],
        textposition="outside",
        cliponaxis=False,
        hovertemplate="%{x}: %{y:.1%}<extra></extra>",
    )
    return figure(
        [bars], "Letter in this column", "Sequences", height=230, yaxis={"tickformat": ".0%"}
    )
