"""Large heat maps as ready-made images. A browser takes a second to colour one cell by cell."""

import base64
import io

import numpy as np
import plotly.graph_objects as go
from PIL import Image

from phylocore.figures.style import rgba

_MANY_CELLS = 2000


def with_images(drawn: go.Figure) -> go.Figure:
    """Replace a figure's large heat maps by PNG images, in place, and return the figure.

    Only heat maps with no hover, no coordinates of their own and a fixed `zmin` are replaced.
    """
    for trace in list(drawn.select_traces({"type": "heatmap", "hoverinfo": "skip"})):
        if np.size(trace.z) < _MANY_CELLS or trace.x is not None or trace.zmin is None:
            continue
        stops, shades = zip(*trace.colorscale, strict=True)
        place = (np.asarray(trace.z, float) - trace.zmin) / (trace.zmax - trace.zmin)
        channels = [np.interp(place, stops, each) for each in np.transpose([*map(rgba, shades)])]
        pixels = np.rint(255 * np.stack(channels, axis=-1)).astype(np.uint8)
        Image.fromarray(pixels).save(file := io.BytesIO(), "png", compress_level=1)
        source = "data:image/png;base64," + base64.b64encode(file.getvalue()).decode()
        drawn.add_image(source=source, hoverinfo="skip")
        trace.update(z=[[trace.zmin]], opacity=0)  # The heat map stays for its colour bar.
        # An image would otherwise make the cells square.
        drawn.layout.yaxis.scaleanchor = drawn.layout.yaxis.scaleanchor or False
    return drawn
