"""Ranked pairs against known contacts, and against each other."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.family import Family
from phylocore.domain.numbering import Numbering
from phylocore.evaluate.contacts import Reference, ppv_curve, ranked_pairs, top_pairs
from phylocore.evaluate.noise import NoiseFloor
from phylocore.figures.style import (
    ACCENT,
    ALERT,
    COLOURS,
    FAINT,
    GREY,
    GUIDE,
    SELECTED,
    chain_lines,
    figure,
    line,
    pair_labels,
    plain,
    points,
    residue_axis,
)


def ppv_figure(scores: Mapping[str, Floats], reference: Reference) -> go.Figure:
    shown = min(
        3 * len(reference.contact),
        max(int((reference.contact & reference.judged).sum()), 10),
    )
    traces, hover = [], "top %{x}: %{y:.0%}, with %{customdata:,} skipped"
    for name, matrix in scores.items():
        curve, skipped = (values[:shown] for values in ppv_curve(matrix, reference))
        title = f"{name} ({skipped[-1]:,} skipped by {shown})" if skipped.any() else name
        ranks = np.arange(1, len(curve) + 1)
        traces.append(
            line(ranks, curve, title, colour=COLOURS[name], customdata=skipped, hovertemplate=hover)
        )
    can_skip = (reference.counted & ~reference.judged).any()
    traces.append(line([1, shown], [reference.random_precision] * 2, "random pairs", line=GUIDE))
    return figure(
        traces,
        "Number of top-ranked pairs",
        f"Share that are {reference.kind} (PPV)",
        yaxis={"range": [0, 1.03]},
        note="pairs that the structure cannot judge are skipped" if can_skip else "",
    )


def contact_map(
    family: Family,
    name: str,
    scores: Floats,
    counted: Mask,
    reference: Reference | None,
    *,
    count: int,
    floor: NoiseFloor | None = None,
    selected: tuple[int, int] | None = None,
    height: int = 480,
) -> go.Figure:
    """The best `count` pairs over the known contacts. A point's coordinates are its columns."""
    i, j = top_pairs(scores, counted, reference, count)
    size = float(np.clip(560 / len(scores), 4, 10))
    traces: list[Any] = [known_contacts(reference)] if reference else []
    for kind, (chosen, colour, symbol) in pair_kinds(name, reference, i, j).items():
        a, b = np.append(i[chosen], j[chosen]), np.append(j[chosen], i[chosen])
        opacity = np.where(scores[a, b] > (floor.level if floor else -np.inf), 1, 0.3)
        hover = {
            "text": 2 * pair_labels(family.numbering, i[chosen], j[chosen]),
            "customdata": scores[a, b].round(3),
            "hovertemplate": "%{text}<br>score %{customdata}<extra></extra>",
        }
        marker, unselected = {"symbol": symbol, "opacity": opacity}, {"marker": {"opacity": 0.8}}
        traces.append(
            points(
                a, b, kind, colour=colour, size=size, marker=marker, unselected=unselected, **hover
            )
        )
    if selected:
        ring = {"symbol": "circle-open", "opacity": 1, "line": {"width": 3}, "size": size + 10}
        traces.append(
            points(
                selected, selected[::-1], "selected", colour=SELECTED, marker=ring, hoverinfo="skip"
            )
        )
    notes = [
        f"grey: {reference.kind}" if reference else "",
        "pale: below the noise floor" if floor else "",
    ]
    return square_map(traces, family.numbering, "; ".join(filter(None, notes)), height)


def square_map(traces: list[Any], numbering: Numbering, note: str, height: int) -> go.Figure:
    """The frame of a map whose coordinates are kept columns, from the top left."""
    axis: dict[str, Any] = residue_axis(numbering)
    axis |= {"constrain": "domain", "automargin": False}
    vertical = axis | {"range": axis["range"][::-1], "scaleanchor": "x", "constraintoward": "top"}
    # Plotly redraws a square plot many times over if it has to find the margins itself.
    room = 8 * max(map(len, axis["ticktext"]), default=0)
    return figure(
        traces,
        "Residue",
        "",
        height=height,
        note=note,
        xaxis=axis | {"tickangle": -45},
        yaxis=vertical,
        margin={"l": 18 + room, "r": 8, "t": 50, "b": 60 + room, "autoexpand": False},
        shapes=chain_lines(numbering, "xy"),
    ).update_layout(legend={"xref": "container", "x": 0.02, "entrywidth": 80})


def known_contacts(reference: Reference) -> go.Heatmap:
    known = (reference.contact | reference.between_copies).astype(np.uint8)
    shades = [[0, "rgba(0,0,0,0)"], [1, FAINT]]
    return go.Heatmap(z=known, colorscale=shades, zmin=0, zmax=1, showscale=False, hoverinfo="skip")


def pair_kinds(
    name: str, reference: Reference | None, i: Ints, j: Ints
) -> dict[str, tuple[Mask, str, str]]:
    """Which of the pairs are of each kind that occurs, and that kind's colour and symbol."""
    if not reference:
        return {"predicted": (np.ones(len(i), bool), COLOURS[name], "circle")}
    judged, contact, between = (
        reference.judged[i, j],
        reference.contact[i, j],
        reference.between_copies[i, j],
    )
    kinds = {
        "hit": (judged & contact, COLOURS[name], "circle"),
        "miss": (judged & ~contact, ACCENT, "x"),
        "skipped: copies": (between, COLOURS["pair-paper"], "diamond"),
        "skipped: absent": (~judged & ~between, GREY, "square"),
    }
    return {kind: look for kind, look in kinds.items() if look[0].any()}


def rank_scatter(family: Family, scores: Mapping[str, Floats], counted: Mask) -> go.Figure:
    """Where two corrections rank the pairs that either puts in its top 2L."""
    ranks = []
    for matrix in scores.values():
        i, j = ranked_pairs(matrix, counted)
        ranks.append(np.full(matrix.shape, np.inf))
        ranks[-1][i, j] = np.arange(1, len(i) + 1)
    (first, second), (x, y), length = scores, ranks, len(counted)
    groups = {
        "top L in both": ((x <= length) & (y <= length), GREY),
        f"only {first}": ((x <= length) & (y > length), COLOURS[first]),
        f"only {second}": ((x > length) & (y <= length), COLOURS.get(second, ACCENT)),
    }
    hover = "%{text}<br>rank %{x} and %{y}<extra></extra>"
    traces = [
        points(
            x[chosen],
            y[chosen],
            name,
            colour=colour,
            size=6,
            text=pair_labels(family.numbering, *np.nonzero(chosen)),
            hovertemplate=hover,
        )
        for name, (chosen, colour) in groups.items()
    ]
    return figure(
        traces,
        f"Rank under {first}",
        f"Rank under {second}",
        xaxis={"type": "log"},
        yaxis={"type": "log"},
    )


def floor_figure(name: str, scores: Floats, counted: Mask, floor: NoiseFloor) -> go.Figure:
    best = scores[ranked_pairs(scores, counted)][: floor.null_scores.shape[1]]
    traces = [line(np.arange(1, len(best) + 1), best, name)]
    for run, null in enumerate(floor.null_scores):
        traces.append(
            line(
                np.arange(1, len(null) + 1),
                null,
                "phylogeny alone",
                line={"color": GREY, "width": 1},
                showlegend=run == 0,
            )
        )
    if floor.above:  # Otherwise no level holds the false-discovery rate.
        title, style = f"noise floor ({floor.above:,} above)", GUIDE | {"color": ALERT}
        traces.append(line([1, max(len(best), 2)], [floor.level] * 2, title, line=style))
    return figure(traces, "Rank of the pair", "Score", height=340, xaxis={"type": "log"})


def structure_figure(
    family: Family,
    name: str,
    scores: Floats,
    reference: Reference,
    *,
    count: int,
    selected: tuple[int, int] | None = None,
) -> go.Figure:
    """The backbone, with a line for each of the best pairs."""
    assert family.structure
    trace, labels = family.structure.trace, [plain(label) for label in family.numbering.labels()]

    def lines(path: Floats, title: str, colour: str, width: float, **more: Any) -> go.Scatter3d:
        x, y, z = path.T
        return go.Scatter3d(
            x=x, y=y, z=z, name=title, mode="lines", line={"color": colour, "width": width}, **more
        )

    def links(i: Any, j: Any, title: str, colour: str, width: float = 3) -> go.Scatter3d:
        path = np.stack([trace[i], trace[j], np.full((len(i), 3), np.nan)], axis=1).reshape(-1, 3)
        text = np.repeat(pair_labels(family.numbering, i, j), 3)
        return lines(path, title, colour, width, text=text, hoverinfo="text")

    breaks = np.flatnonzero(np.diff(family.numbering.chain)) + 1
    backbone = np.insert(trace, breaks, np.nan, axis=0)
    traces = [
        lines(backbone, "backbone", GREY, 6, text=np.insert(labels, breaks, ""), hoverinfo="text")
    ]
    i, j = top_pairs(scores, reference.counted, reference, count)
    for kind, (chosen, colour, _) in pair_kinds(name, reference, i, j).items():
        traces.append(links(i[chosen], j[chosen], kind, colour))
    if selected:
        traces.append(links([selected[0]], [selected[1]], "selected", SELECTED, 14))
    scene = {f"{axis}axis": {"visible": False} for axis in "xyz"} | {
        "aspectmode": "data",
        "camera": {"eye": {"x": 1, "y": 1, "z": 0.8}},
    }
    return figure(traces, "", "", height=460, scene=scene, uirevision="structure")
