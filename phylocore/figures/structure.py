"""A structure in 3D: a coloured ribbon, with a line for each of the best pairs."""

from typing import Any

import numpy as np
import plotly.graph_objects as go

from phylocore.analysis.api import Analysis
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.structure import Structure
from phylocore.figures.colouring import NO_VALUE, Colouring, colouring
from phylocore.figures.maps import PairKind, pair_kinds
from phylocore.figures.ribbon import ribbon
from phylocore.figures.style import SELECTED, figure, pair_labels, plain
from phylocore.formats.letters import is_nucleic

_LIGHT = {"ambient": 0.72, "diffuse": 0.5, "specular": 0.15, "roughness": 0.6, "fresnel": 0.1}
# A long chain gets fewer rings of vertices for each residue, so that the page stays quick.
_MOST_RINGS = 1600


def drawn_pairs(analysis: Analysis, name: str, count: int) -> tuple[Ints, list[PairKind]]:
    """The (n, 2) columns of a ranking's best pairs, and their kinds, as on its contact map."""
    reference, (i, j) = analysis.reference_of(name), analysis.best_pairs(name, count)
    return np.column_stack([i, j]), pair_kinds(name, reference, i, j)


def structure_figure(
    analysis: Analysis,
    name: str,
    *,
    count: int,
    which: int = 0,
    selected: tuple[int, int] | None = None,
    height: int = 520,
) -> go.Figure:
    """A 3D ribbon of a structure, with a line for each of a ranking's best `count` pairs.

    `which` counts the family's structures from 0. The `selected` pair is thick and labelled. Pairs
    with a residue that the structure lacks are left out.
    """
    numbering, structure = analysis.family.numbering, analysis.family.structures[which]
    labels = np.array([plain(label) for label in numbering.labels()])
    scale = 2.2 if is_nucleic(analysis.steps.alphabet) else 1
    meshes, centres = _ribbons(structure, colouring(analysis), scale)
    traces = [*meshes]

    def links(pairs: Ints, title: str, colour: str, width: float) -> go.Scatter3d:
        path = np.insert(centres[pairs], 2, np.nan, axis=1).reshape(-1, 3)
        text = np.repeat(pair_labels(numbering, *pairs.T), 3)
        more = {"mode": "lines", "text": text, "hoverinfo": "text"}
        return go.Scatter3d(
            **_xyz(path), name=title, line={"color": colour, "width": width}, **more
        )

    pairs, kinds = drawn_pairs(analysis, name, count)
    is_there = structure.mapped[pairs].all(axis=1)
    for kind in (kind for kind in kinds if (kind.chosen & is_there).any()):
        traces.append(links(pairs[kind.chosen & is_there], kind.label, kind.colour, 4))
    tags = []
    if selected and structure.mapped[[*selected]].all():
        traces.append(links(np.array([selected]), "selected", "#111111", 14))
        # Unlike a trace's text, annotations are never hidden behind the ribbon.
        tag = {"bgcolor": SELECTED, "font": {"color": "black"}, "arrowhead": 0, "ax": 0}
        tags = [
            dict(zip("xyz", centres[at], strict=True), text=labels[at], ay=side, **tag)
            for at, side in zip(selected, (-36, 36), strict=True)
        ]
    unseen = {"mode": "markers", "marker": {"size": 5, "opacity": 0}, "showlegend": False}
    traces.append(go.Scatter3d(**_xyz(centres), text=labels, hoverinfo="text", **unseen))
    extent = (
        np.array([np.ptp(np.hstack([0, *(mesh[axis] for mesh in meshes)])) for axis in "xyz"])
        + 1e-3
    )
    # The size at which the molecule fills the view, however long or round it is.
    ratio = 1.6 * extent / max(extent[0] / 1.3, extent[1])
    scene = {f"{axis}axis": {"visible": False} for axis in "xyz"} | {
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", ratio, strict=True)),
        "dragmode": "orbit",
        "camera": {"eye": {"x": 0, "y": 0, "z": 2.2}, "up": {"x": 0, "y": 1, "z": 0}},
        "annotations": tags,
    }
    return figure(
        traces,
        "",
        "",
        height=height,
        scene=scene,
        uirevision=plain(structure.name),
        showlegend=True,
    )


def _ribbons(structure: Structure, look: Colouring, scale: float) -> tuple[list[Any], Floats]:
    """The ribbons' meshes, and the (L, 3) points at which they pass each column.

    The molecule is turned so that its widest side faces the viewer.
    """
    everything = np.concatenate([piece.trace for piece in structure.backbone])
    middle = everything.mean(axis=0)
    axes = np.linalg.eigh((everything - middle).T @ (everything - middle))[1][:, ::-1]
    axes[:, 2] *= np.linalg.det(axes)  # A mirror image would have left-handed helices.
    steps = int(np.clip(_MOST_RINGS // len(everything), 3, 8))
    centres, triangles, values = np.full_like(structure.trace, np.nan), [], []
    vertices: list[Floats] = []
    for piece in structure.backbone:
        surface, has_column = ribbon(piece, steps, scale=scale), piece.column >= 0
        centres[piece.column[has_column]] = (surface.centres[has_column] - middle) @ axes
        triangles.append(surface.triangles + sum(map(len, vertices)))
        vertices.append((surface.vertices - middle) @ axes)
        values.append(np.where(has_column, look.values[piece.column], np.nan)[surface.residue])
    corners, faces, shade = np.vstack(vertices), np.vstack(triangles), np.hstack(values)

    def mesh(chosen: np.ndarray, **more: Any) -> go.Mesh3d:
        used, own = np.unique(faces[chosen], return_inverse=True)
        i, j, k = own.reshape(-1, 3).astype(np.min_scalar_type(len(used))).T
        return go.Mesh3d(
            **_xyz(corners[used]), i=i, j=j, k=k, lighting=_LIGHT, hoverinfo="skip", **more
        )

    is_blank = np.isnan(shade)
    coloured = mesh(
        ~is_blank,
        intensity=shade[~is_blank].astype(np.float32),
        intensitymode="cell",
        colorscale=list(look.shades),
        cmin=look.ends[0],
        cmax=look.ends[1],
        showscale=look.has_scale,
        colorbar={"title": {"text": look.title, "side": "right"}, "thickness": 10, "len": 0.6},
    )
    return [coloured, *[mesh(is_blank, color=NO_VALUE)] * bool(is_blank.any())], centres


def _xyz(points: Floats) -> dict[str, Floats]:
    return dict(zip("xyz", points.astype(np.float32).T, strict=True))
