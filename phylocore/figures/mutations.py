"""Predicted effects of mutations."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.tables import substitutions
from phylocore.domain.arrays import Floats
from phylocore.domain.family import Family
from phylocore.evaluate.correlation import spearman, worded
from phylocore.figures.style import COLOURS, DIVERGING, chain_lines, figure, plain, points, thinned


def energy_map(family: Family, name: str, energies: Floats) -> go.Figure:
    """The query's own letters, and its gaps, are left empty."""
    alphabet, possible = family.alignment.alphabet, substitutions(family)
    limit = float(np.quantile(np.abs(energies[possible]), 0.99)) if possible.any() else 1.0
    quantity = "Prediction" if name == PREDICTION else "ΔH"
    heat = go.Heatmap(
        z=np.where(possible, energies, np.nan)[:, alphabet.residues].T.astype(np.float32),
        x=[plain(label) for label in family.numbering.labels()],
        y=[plain(letter) for letter in alphabet.letters[alphabet.residues]],
        zmin=-limit,
        zmax=limit,
        colorscale=DIVERGING,
        colorbar={"title": {"text": quantity}, "thickness": 12},
        hovertemplate="%{x}%{y}: %{z:.2f}<extra></extra>",
        hoverongaps=False,
    )
    axis = {"type": "category", "showgrid": False}
    height = min(160 + 15 * alphabet.size, 600)
    return figure(
        [heat],
        "Residue of the query",
        "New letter",
        height=height,
        xaxis=axis | {"nticks": 30},
        yaxis=axis | {"dtick": 1, "autorange": "reversed"},
        shapes=chain_lines(family.numbering, "x"),
    )


def energy_scatter(
    labels: Sequence[str], x: Floats, title: str, energies: Mapping[str, Floats], *, sign: int = 1
) -> go.Figure:
    """Each correction's energies against `x`. With `sign` −1, a high x is a fit mutant, and ρ
    is turned so that positive still means agreement."""
    shown, note = thinned(len(x), min(1500, 3000 // max(len(energies), 1)))
    text = [plain(labels[index]) for index in shown]
    hover = "%{text}<br>%{x:.2f}, %{y:.2f}<extra></extra>"
    traces = [
        points(
            x[shown],
            y[shown],
            f"{name} (ρ = {worded(sign * spearman(x, y))})",
            colour=COLOURS[name],
            size=4 if len(x) > 500 else 7,
            text=text,
            hovertemplate=hover,
        )
        for name, y in energies.items()
    ]
    return figure(traces, plain(title), "ΔH (positive is damaging)", note=note, showlegend=True)


def measurement_scatter(family: Family, energies: Mapping[str, Floats]) -> go.Figure:
    """Against the family's mutant table."""
    table = family.mutants
    assert table
    labels = family.names_of(table.mutants)
    sign, fitter = (1, "lower") if table.lower_is_fitter else (-1, "higher")
    title = f"Measured {table.measurement} ({fitter} is fitter)"
    return energy_scatter(labels, -sign * table.fitness, title, energies, sign=sign)
