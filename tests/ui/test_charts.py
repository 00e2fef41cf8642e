import json

import numpy as np
import plotly.io

from phylocore.figures.style import figure, points, uncovered
from phylocore.ui.charts import DrawnOnce


def test_a_chart_reaches_the_browser_as_plain_lists_with_its_template_written_out():
    trace = points([1.0, 2.0], [3.0, np.nan], "tree", marker={"opacity": np.array([0.5, 1])})
    drawn = figure(
        [trace], "x", "y", yaxis2={"title": {"text": "second"}}, xaxis={"showgrid": True}
    )
    sent = json.loads(plotly.io.to_json(DrawnOnce(drawn).to_dict(), validate=False))
    (data,), layout = sent["data"], sent["layout"]
    assert (data["x"], data["y"], data["marker"]["opacity"]) == ([1, 2], [3, None], [0.5, 1])
    assert "template" not in layout
    assert layout["datarevision"]
    assert layout["yaxis2"] == {"gridcolor": "#E8EAEE", "title": {"text": "second", "standoff": 12}}
    assert layout["xaxis"]["showgrid"]


def test_a_crowded_scatter_keeps_every_outlier_and_a_point_near_each_that_it_drops():
    x, y = np.random.default_rng(0).normal(0, 0.05, (2, 5000))
    x[:3], y[:3] = (1, -1, 0), (1, 0, -1)
    kept = uncovered(x, y)
    assert len(kept) <= 700
    assert kept[:3].tolist() == [0, 1, 2]
    assert np.hypot(x[:, None] - x[kept], y[:, None] - y[kept]).min(axis=1).max() < 0.03
