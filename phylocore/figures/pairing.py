"""The confidence with which the rows of two families were paired."""

import numpy as np
import plotly.graph_objects as go

from phylocore.domain.pairing import Pairing
from phylocore.figures.style import ACCENT, GREY, figure


def confidence_figure(pairing: Pairing) -> go.Figure:
    """A histogram of the confidence in each pair of rows, split by whether there was a choice."""
    edges, chosen = np.linspace(0, 1, 21), pairing.had_a_choice
    kinds = (("chosen among paralogues", chosen, ACCENT), ("the only one possible", ~chosen, GREY))
    bars = [
        go.Bar(
            x=edges[:-1] + 0.025,
            y=np.histogram(pairing.confidence[these].clip(0, 1), edges)[0],
            name=name,
            marker_color=colour,
            hovertemplate="%{y:,} pairs<extra></extra>",
        )
        for name, these, colour in kinds
    ]
    return figure(
        bars,
        "Confidence that a pair is right",
        "Pairs",
        height=320,
        barmode="stack",
        bargap=0.08,
        xaxis={"range": [0, 1]},
    )
