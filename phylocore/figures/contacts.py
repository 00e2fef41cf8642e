"""Ranked pairs against known contacts, and against each other."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go

from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.family import Family
from phylocore.evaluate.contacts import Reference, ppv_curve, ranked_pairs, top_pairs
from phylocore.evaluate.noise import NoiseFloor
from phylocore.figures.style import (
    ACCENT,
    ALERT,
    COLOURS,
    GREY,
    GUIDE,
    figure,
    line,
    pair_labels,
    points,
    residue_axis,
)


def ppv_figure(scores: Mapping[str, Floats], reference: Reference) -> go.Figure:
    """Curves of the share of contacts (PPV) among each ranking's best 1, 2, 3, … pairs.

    `scores` has an (L, L) matrix for each correction. Pairs that the reference cannot judge are
    skipped.
    """
    shown = min(
        3 * len(reference.contact),
        max(int((reference.contact & reference.judged).sum()), 10),
    )
    traces, hover = [], "top %{x}: %{y:.0%}, with %{customdata:,} skipped"
    for name, matrix in scores.items():
        curve, skipped = (values[:shown] for values in ppv_curve(matrix, reference))
        title = f"{name} ({skipped[-1]:,} skipped in the top {shown})" if skipped.any() else name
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


def arc_diagram(family: Family, name: str, scores: Floats, counted: Mask) -> go.Figure:
    """Arcs for an RNA's known base pairs above the line, and as many top pairs below it.

    If no base pairs are known, the best L/3 of the `counted` pairs are drawn.
    """
    known = family.known_base_pairs
    count = len(scores) // 3 if known is None else len(known)
    best = np.column_stack(top_pairs(scores, counted, None, count))
    groups = [(f"top {len(best)}", best, COLOURS[name], -1)]
    if known is not None:
        same = (known[:, None] == best).all(axis=2)
        is_found, is_known = same.any(axis=1), same.any(axis=0)
        groups = [
            ("base pair, found", known[is_found], "#3D4045", 1),
            ("base pair, missed", known[~is_found], "#BFC3CA", 1),
            ("top pair, a base pair", best[is_known], COLOURS[name], -1),
            ("top pair, other", best[~is_known], ACCENT, -1),
        ]
    angles = np.append(np.linspace(0, np.pi, 25), np.nan)
    traces = []
    for title, pairs, colour, side in (group for group in groups if len(group[1])):
        centre, radius = pairs.mean(axis=1, keepdims=True), np.diff(pairs, axis=1) / 2
        x, y = centre + radius * np.cos(angles), side * radius * np.sin(angles)
        text = np.repeat(pair_labels(family.numbering, *pairs.T), len(angles))
        style = {"color": colour, "width": 1.5}
        traces.append(line(x.ravel(), y.ravel(), title, line=style, text=text, hoverinfo="text"))
    return figure(
        traces,
        "Residue",
        "",
        note=f"above: known base pairs; below: the top {len(best)} pairs" * (known is not None),
        xaxis=residue_axis(family.numbering),
        yaxis={"showticklabels": False, "showgrid": False, "zeroline": True, "zerolinecolor": GREY},
        showlegend=True,
    )


def rank_scatter(family: Family, scores: Mapping[str, Floats], counted: Mask) -> go.Figure:
    """A scatter plot of one ranking against another, for the pairs in either's top L.

    `scores` must hold exactly two (L, L) matrices. Only the `counted` pairs are ranked.
    """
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
        xaxis={"type": "log", "dtick": 1},
        yaxis={"type": "log", "dtick": 1},
    )


def floor_figure(name: str, scores: Floats, counted: Mask, floor: NoiseFloor) -> go.Figure:
    """A plot of the best scores by rank, beside those of families simulated with no couplings.

    The noise floor, the score above which pairs are trusted, is drawn if any pair exceeds it.
    """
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
    return figure(
        traces, "Rank of the pair", "Score", height=340, xaxis={"type": "log", "dtick": 1}
    )
