"""The figure of the fitted mutation rate μ."""

import numpy as np
import plotly.graph_objects as go

from phylocore.figures.style import COLOURS, FAINT, GREY, GUIDE, figure, line, points
from phylocore.phylo.rate import RateFit, expected_distance


def rate_figure(fit: RateFit, chosen_mu: float | None = None) -> go.Figure:
    """A plot of Hamming distance against time on the tree, with the curve of the fitted μ.

    `chosen_mu` adds the curve of the user's own value.
    """
    times = np.linspace(0, fit.time.max(), 200)
    spread = {"array": fit.spread, "color": FAINT, "width": 0}
    hover = "t = %{x:.3g}<br>%{y:.1f} columns differ<br>%{customdata:,} pairs<extra></extra>"
    traces = [
        points(
            fit.time,
            fit.distance,
            "binned pairs ± s.d.",
            colour=GREY,
            size=8,
            error_y=spread,
            customdata=fit.pairs,
            hovertemplate=hover,
        ),
        line(
            times,
            expected_distance(times, fit.mu, fit.plateau),
            f"fit, μ = {fit.mu:.3g}",
            colour=COLOURS["pair"],
        ),
        line(times[[0, -1]], [fit.plateau] * 2, "plateau", line=GUIDE),
    ]
    if chosen_mu:
        curve = expected_distance(times, chosen_mu, fit.plateau)
        traces.append(line(times, curve, f"your μ = {chosen_mu:.3g}", colour=COLOURS["naive"]))
    x, y = "Time between two sequences (path length on the tree)", "Hamming distance (columns)"
    return figure(traces, x, y, height=420, yaxis={"rangemode": "tozero"})
