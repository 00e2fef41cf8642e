"""Contact maps: ranked pairs over known contacts. A point's coordinates are its kept columns."""

import itertools
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.family import Family
from phylocore.domain.structure import HELIX, PAIRED, STRAND
from phylocore.evaluate.contacts import Reference, top_pairs
from phylocore.evaluate.noise import NoiseFloor
from phylocore.evaluate.patches import Unexplained
from phylocore.figures.style import (
    ACCENT,
    COLOURS,
    FAINT,
    GREY,
    SELECTED,
    chain_lines,
    figure,
    line,
    pair_labels,
    plain,
    points,
    residue_axis,
)

_SECONDARY = {
    HELIX: ("helix", "#C8553D"),
    STRAND: ("strand", "#7C8A2E"),
    PAIRED: ("paired", "#588B8B"),
}
# The colour and marker, by structure, of the pairs that only one of several structures explains.
_OWN_LOOKS = (
    ("#0072B2", "triangle-up"),
    ("#E69F00", "triangle-down"),
    ("#CC79A7", "triangle-left"),
    ("#56B4E9", "triangle-right"),
)
_LONGEST_NAME = 22


@dataclass(frozen=True, eq=False)
class PairKind:
    """One class of drawn pairs, such as hits or misses, and how it looks.

    `chosen` marks its members in the list of pairs. `key` names it in PyMOL and ChimeraX scripts,
    and `label` on screen. `symbol` is a Plotly marker.
    """

    key: str
    label: str
    chosen: Mask
    colour: str
    symbol: str = "circle"


def pair_kinds(name: str, reference: Reference | None, i: Ints, j: Ints) -> list[PairKind]:
    """Sort the pairs (i, j) into hits, misses and so on, leaving out kinds that do not occur.

    With several structures, the hits that only one of them shows are a kind of their own. With no
    reference, all pairs are of one kind.
    """
    if not reference:
        return [PairKind("top", f"top {len(i):,}", np.ones(len(i), bool), COLOURS[name])]
    judged, between = reference.judged[i, j], reference.between_copies[i, j]
    hit, kinds = judged & reference.contact[i, j], []
    count = sum(witness.contact[i, j].astype(int) for witness in reference.witnesses)
    for number, (witness, look) in enumerate(
        zip(reference.witnesses, itertools.cycle(_OWN_LOOKS)), 1
    ):
        title = plain(witness.name[:_LONGEST_NAME]) + "…" * (len(witness.name) > _LONGEST_NAME)
        alone = hit & (count == 1) & witness.contact[i, j]
        kinds.append(PairKind(f"only_structure_{number}", f"only in {title}", alone, *look))
    shared = {0: "hit", 2: "in both"}.get(len(reference.witnesses), "in several")
    kinds = [
        PairKind("contact", shared, hit & (count != 1), COLOURS["tree" if kinds else name]),
        *kinds,
        PairKind("apart", "miss", judged & ~hit, ACCENT, "x"),
        PairKind("between_copies", "between copies", between, COLOURS["naive"], "diamond"),
        PairKind("unresolved", "unresolved", ~judged & ~between, GREY, "square"),
    ]
    return [kind for kind in kinds if kind.chosen.any()]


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
    unexplained: Unexplained | None = None,
    height: int = 480,
) -> go.Figure:
    """A map of the best `count` pairs over the known contacts, on both sides of the diagonal.

    `scores` and `counted` are (L, L). Pairs that the reference cannot judge are drawn too, and do
    not use up `count`. Pairs below the noise `floor` are pale. `selected` and `unexplained` are as
    in `square_map`.
    """
    i, j = top_pairs(scores, counted, reference, count)
    size = float(np.clip(560 / len(scores), 4, 10))
    traces: list[Any] = [known_contacts(reference)] if reference else []
    for kind in pair_kinds(name, reference, i, j):
        a, b = np.append(i[kind.chosen], j[kind.chosen]), np.append(j[kind.chosen], i[kind.chosen])
        opacity = np.where(scores[a, b] > (floor.level if floor else -np.inf), 1, 0.3)
        traces.append(
            points(
                a,
                b,
                kind.label,
                colour=kind.colour,
                size=size,
                marker={"symbol": kind.symbol, "opacity": opacity},
                unselected={"marker": {"opacity": 0.8}},
                text=2 * pair_labels(family.numbering, i[kind.chosen], j[kind.chosen]),
                customdata=scores[a, b].round(3),
                hovertemplate="%{text}<br>score %{customdata}<extra></extra>",
            )
        )
    notes = [
        f"grey: {reference.kind}" if reference else "",
        "pale: below the noise floor" if floor else "",
    ]
    note = "; ".join(filter(None, notes))
    return square_map(traces, family, note, height, selected=selected, unexplained=unexplained)


def known_contacts(reference: Reference) -> go.Heatmap:
    """A grey heat map of the reference's contacts, those between copies of a chain included."""
    known = (reference.contact | reference.between_copies).astype(np.uint8)
    shades = [[0, "rgba(0,0,0,0)"], [1, FAINT]]
    return go.Heatmap(z=known, colorscale=shades, zmin=0, zmax=1, showscale=False, hoverinfo="skip")


def square_map(
    traces: list[Any],
    family: Family,
    note: str,
    height: int,
    *,
    selected: tuple[int, int] | None = None,
    unexplained: Unexplained | None = None,
) -> go.Figure:
    """Put `traces` in the square frame of a contact map, whose origin is at the top left.

    The frame marks secondary structure and the borders of chains. The `selected` pair gets a ring,
    and each patch (cluster) of `unexplained` pairs gets a numbered box.
    """
    length, axis = family.alignment.length, residue_axis(family.numbering)
    strips = _secondary_strips(family.secondary, -0.5 - 0.018 * length)
    traces = [*traces, *strips]
    if selected:
        ring = {"symbol": "circle-open", "opacity": 1, "line": {"width": 3}, "size": 18}
        traces.append(
            points(
                selected, selected[::-1], "selected", colour=SELECTED, marker=ring, hoverinfo="skip"
            )
        )
    shapes, numbers = _outlines(unexplained, length) if unexplained else ([], [])
    if strips and len(family.structures) > 1:
        note += "; bars: first structure"
    if shapes:
        note += "; boxes: patches"
    ends = [-0.5 - 0.036 * length * bool(strips), length - 0.5]
    axis |= {"range": ends, "constrain": "domain", "automargin": False}
    vertical = axis | {"range": ends[::-1], "scaleanchor": "x", "constraintoward": "top"}
    # Plotly redraws a square plot many times over if it has to find the margins itself.
    room = 8 * max(map(len, axis["ticktext"]), default=0)
    widths = [45 + 6 * len(trace.name) for trace in traces if trace.name]
    # A legend that is too long for one line becomes a grid, with cells as wide as its widest entry.
    across = len(widths) if sum(widths) < 0.65 * height else int(0.7 * height // max(widths))
    legend_rows = -(-len(widths) // max(across, 1))
    return figure(
        traces,
        "Residue",
        "",
        height=height,
        note=note,
        xaxis=axis | {"tickangle": -45},
        yaxis=vertical,
        margin={
            "l": 18 + room,
            "r": 8,
            "t": 14 + 20 * legend_rows,
            "b": 60 + room,
            "autoexpand": False,
        },
        shapes=[*chain_lines(family.numbering, "xy"), *shapes],
        annotations=numbers,
    ).update_layout(
        legend={
            "xref": "container",
            "x": 0.02,
            "y": 1.0,
            "itemwidth": 30,
            "bgcolor": "rgba(0,0,0,0)",
        }
    )


def _secondary_strips(secondary: str, offset: float) -> list[go.Scatter]:
    """Bars for the secondary structure, along the top and the left of a map."""
    strips = []
    for mark, (title, colour) in _SECONDARY.items():
        is_marked = np.array([*secondary]) == mark
        runs = np.flatnonzero(np.diff(is_marked, prepend=False, append=False)).reshape(-1, 2) - 0.5
        along = np.column_stack([runs, np.full(len(runs), np.nan)]).ravel()
        across, style = np.full(len(along), offset), {"color": colour, "width": 5}
        if len(runs):
            x, y = np.append(along, across), np.append(across, along)
            strips.append(line(x, y, title, line=style, hoverinfo="skip"))
    return strips


def _outlines(
    unexplained: Unexplained, length: int
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """A box around each patch below the diagonal, and its number."""
    boxes, numbers = [], []
    for patch in range(1, unexplained.patch_count + 1):
        first, last, start, end = unexplained.bounds(patch)
        corners = {
            "x0": first - 1.5,
            "x1": last + 1.5,
            "y0": start - 1.5,
            "y1": min(end + 1.5, length - 0.7),
        }
        boxes.append({"type": "rect", "line": {"color": ACCENT, "width": 1.5}} | corners)
        place = {"x": last + 1.5, "y": start - 1.5, "xanchor": "left", "yanchor": "top"}
        numbers.append(
            {"text": str(patch), "showarrow": False, "font": {"color": ACCENT}}
            | place
            | {"bgcolor": "white"}
        )
    return boxes, numbers
