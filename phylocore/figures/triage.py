"""Many families at a glance."""

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.tables import Table
from phylocore.figures.style import COLOURS, figure, plain, points


def triage_figure(table: Table) -> go.Figure:
    """A scatter plot of a triage table's families: expected precision against depth.

    If any family with a signal has no expected precision, as for RNA, the signal is plotted
    instead.
    """
    draws, columns, signal, expected = (
        np.array(table[name], float)
        for name in ("independent_draws", "columns", "signal", "expected_precision")
    )
    are_proteins = np.isfinite(expected[np.isfinite(signal)]).all()
    y, values = (
        ("Expected precision", expected) if are_proteins else ("Signal (1 is noise)", signal)
    )
    names = [plain(name) for name in table["family"]]
    hover = "%{text}<br>%{x:.1f} draws for each column<br>%{y:.2f}<extra></extra>"
    trace = points(
        draws / columns,
        values,
        "families",
        colour=COLOURS["tree"],
        size=11,
        text=names,
        hovertemplate=hover,
    )
    x = "Depth: independent draws per site ÷ columns"
    return figure(
        [trace], x, y, height=320, xaxis={"rangemode": "tozero"}, yaxis={"rangemode": "tozero"}
    )
