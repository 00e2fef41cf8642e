"""Figures of many repetitions of a simulation. A `measure` is a key of `MEASURES`."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from phylocore.evaluate.repetition import MEASURES, PPV_GRID, Repetition, values_of
from phylocore.figures.style import COLOURS, GREY, figure, line

_FEWEST_WILD_TYPES = 20


def distribution_figure(repetitions: list[Repetition], measure: str) -> go.Figure:
    """Box plots of a measure over the repetitions, one for each correction."""
    boxes = [
        go.Box(
            y=values,
            name=name,
            boxpoints="all",
            pointpos=0,
            jitter=0.5,
            marker={"color": _colour(name), "size": 4},
        )
        for name, values in values_of(repetitions, measure).items()
    ]
    return figure(
        boxes, f"Correction ({len(repetitions)} repetitions)", MEASURES[measure], showlegend=False
    )


def sweep_figure(sweep: Mapping[float, list[Repetition]], measure: str) -> go.Figure:
    """A plot of a measure's mean against the mutations per branch, which are `sweep`'s keys."""
    branches = [f"{mutations:g}".replace("inf", "∞") for mutations in sweep]
    values = [values_of(repetitions, measure) for repetitions in sweep.values()]
    traces = [
        line(
            branches,
            [each[name].mean() for each in values],
            name,
            colour=_colour(name),
            mode="lines+markers",
        )
        for name in values[0]
    ]
    return figure(
        traces, "Mutations per branch (μLΔt)", MEASURES[measure], xaxis={"type": "category"}
    )


def mean_ppv_figure(repetitions: list[Repetition]) -> go.Figure:
    """Curves of each correction's share of true links among its top pairs, as a mean of runs."""
    traces = [
        line(
            PPV_GRID,
            np.mean([run.outcomes[name].ppv for run in repetitions], axis=0),
            name,
            colour=_colour(name),
        )
        for name in repetitions[0].outcomes
    ]
    return figure(
        traces,
        "Top-ranked pairs ÷ true links",
        "Mean PPV",
        yaxis={"range": [0, 1.03]},
    )


def distance_figure(repetitions: list[Repetition], kind: str) -> go.Figure:
    """A plot of how well mutants are predicted, by the wild type's distance to the nearest leaf.

    `kind` is the model that scores them, "dca" or "profile". Each value is a mean correlation with
    the true effects, and distances with too few wild types are left out.
    """
    distances = np.concatenate([run.distances for run in repetitions]).astype(int)
    counts = np.bincount(distances)
    shown = np.flatnonzero(counts >= _FEWEST_WILD_TYPES)
    traces = []
    for name in repetitions[0].outcomes:
        correlations = np.concatenate([getattr(run.outcomes[name], kind) for run in repetitions])
        traces.append(
            line(
                shown,
                np.bincount(distances, correlations)[shown] / counts[shown],
                name,
                colour=_colour(name),
            )
        )
    return figure(
        traces,
        "Distance from the wild type to its nearest leaf (columns)",
        MEASURES[f"{kind}_fair"],
    )


def _colour(name: str) -> str:
    return COLOURS.get(name, GREY)
