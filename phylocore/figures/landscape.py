"""A family's sequences beside those sampled from its model."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from phylocore.domain.arrays import Floats
from phylocore.evaluate.components import Projection
from phylocore.figures.style import COLOURS, GREY, figure, points


def components_figure(projection: Projection, name: str) -> go.Figure:
    """A scatter plot of the family and the samples, on the first two principal components."""
    traces = [
        points(projection.data[:, 0], projection.data[:, 1], "the family", colour=GREY, size=4),
        points(
            projection.samples[:, 0],
            projection.samples[:, 1],
            f"drawn from {name}",
            colour=COLOURS[name],
            size=4,
        ),
    ]
    note = f"{len(projection.data):,} of the family's sequences, drawn by weight"
    return figure(traces, "First principal component", "Second principal component", note=note)


def energy_histogram(energies: Mapping[str, Floats], name: str) -> go.Figure:
    """Overlaid histograms of two sets of energies, by title: the family's, then the samples'."""
    edges = np.histogram_bin_edges(np.concatenate(list(energies.values())), 50)
    colours = (GREY, COLOURS[name])
    bars = [
        go.Bar(
            x=(edges[1:] + edges[:-1]) / 2,
            y=np.histogram(values, edges)[0] / len(values),
            name=title,
            marker_color=colour,
            opacity=0.65,
        )
        for (title, values), colour in zip(energies.items(), colours, strict=False)
    ]
    return figure(
        bars, "Energy H (lower is more probable)", "Share of sequences", barmode="overlay", bargap=0
    )
