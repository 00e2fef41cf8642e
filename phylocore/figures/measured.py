"""Scored mutants against their measurements."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.api import Analysis
from phylocore.domain.mutants import MutantTable
from phylocore.evaluate.measured import Agreement, has_two_classes, roc_curve
from phylocore.figures.mutations import measure_title
from phylocore.figures.style import COLOURS, GUIDE, figure, line, plain, points, thinned


def measured_figure(analysis: Analysis, measures: Sequence[str], shown: str) -> go.Figure:
    """A scatter plot of the score `shown` against the measurements in the family's mutant table.

    If the measurements have only two values, it is a ROC curve for each of `measures` instead.
    """
    table = analysis.family.mutants
    assert table
    harm = analysis.scored_table.values(shown)
    known = np.flatnonzero(np.isfinite(harm + table.fitness))
    if has_two_classes(table.fitness[known]):
        return _roc_figure(analysis, table, measures)
    chosen, note = thinned(len(known))
    rows = known[chosen]
    sign, fitter = (-1, "lower") if table.lower_is_fitter else (1, "higher")
    trace = points(
        sign * table.fitness[rows],
        harm[rows],
        shown,
        size=4 if len(rows) > 500 else 7,
        text=list(map(plain, analysis.family.names_of(table.mutants.take(rows)))),
        hovertemplate="%{text}<br>%{x:.2f}, %{y:.2f}<extra></extra>",
    )
    title = plain(f"Measured {table.measurement} ({fitter} is fitter)")
    return figure([trace], title, measure_title(shown), note=note)


def _roc_figure(analysis: Analysis, table: MutantTable, measures: Sequence[str]) -> go.Figure:
    scored, traces = analysis.scored_table, []
    for name in measures:
        false, true = roc_curve(scored.values(name), table.fitness)
        shown = np.unique(np.linspace(0, len(false) - 1, 500).astype(int))
        title = f"{name} (area {scored.agreement(name, table.fitness).area:.2f})"
        traces.append(line(false[shown], true[shown], title, colour=COLOURS[name]))
    traces.append(line([0, 1], [0, 1], "chance", line=GUIDE))
    share = {"tickformat": ".0%", "range": [-0.01, 1.01]}
    return figure(
        traces, "Harmless mutants called harmful", "Harmful mutants found", xaxis=share, yaxis=share
    )


def agreement_figure(found: Mapping[str, Agreement]) -> go.Figure:
    """A plot of each measure's Spearman ρ with the measurements, and its 95% interval if any."""
    traces = [
        points(
            [each.rho],
            [measure_title(name)],
            name,
            size=11,
            marker={"opacity": 1},
            error_x={"array": [each.high - each.rho], "arrayminus": [each.rho - each.low]},
            hovertemplate=f"%{{x:.2f}}, from {each.low:.2f} to {each.high:.2f}<extra></extra>"
            if np.isfinite(each.low)
            else "%{x:.2f}<extra></extra>",
        )
        for name, each in found.items()
    ]
    has_intervals = any(np.isfinite(each.low) for each in found.values())
    return figure(
        traces,
        "Spearman's ρ" + ", with its 95% interval" * has_intervals,
        "",
        showlegend=False,
        xaxis={"rangemode": "tozero", "showgrid": True},
        yaxis={"type": "category", "autorange": "reversed"},
    )
