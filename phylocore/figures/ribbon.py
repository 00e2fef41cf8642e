"""The surface of a ribbon that runs smoothly along a backbone."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.structure import COIL, HELIX, STRAND, Piece

# Half the width and half the thickness, in Å.
_SECTIONS = {COIL: (0.35, 0.35), HELIX: (1.25, 0.28), STRAND: (1.0, 0.28)}
_ARROW_WIDTH = 1.7
_CORNERS = 8


@dataclass(frozen=True, eq=False)
class Ribbon:
    """A ribbon's surface as a mesh of triangles, in Å.

    `vertices` is (n, 3), and `triangles` (m, 3) indexes them. `residue` (m,) is each triangle's
    residue within the piece of backbone. `centres` is where the ribbon passes each residue.
    """

    vertices: Floats
    triangles: Ints
    residue: Ints
    centres: Floats


def ribbon(piece: Piece, steps: int, *, scale: float = 1) -> Ribbon:
    """The ribbon of one piece of backbone, with `steps` rings of vertices for each residue.

    `scale` multiplies its width and thickness. A single residue gives no surface.
    """
    trace, marks = piece.trace, np.array([*piece.secondary])
    if len(trace) < 2:
        return Ribbon(np.zeros((0, 3)), np.zeros((0, 3), int), np.zeros(0, int), trace)
    # A strand's Cα atoms zigzag, which a flat arrow leaves out.
    centres, is_strand = trace.copy(), marks == STRAND
    centres[1:-1] += (is_strand[1:-1, None] * np.diff(trace, 2, axis=0)) / 4
    places = np.linspace(0, len(trace) - 1, steps * (len(trace) - 1) + 1)
    path = _spline(centres, places)
    along = _unit(np.gradient(path, axis=0))
    thin = _unit(np.cross(along, _spline(_wide_directions(trace), places)))
    wide = np.cross(thin, along)
    width, thickness = scale * _section(marks, places)
    angles = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)[:, None]
    vertices = (
        path[:, None]
        + (width[:, None] * wide)[:, None] * np.cos(angles)
        + (thickness[:, None] * thin)[:, None] * np.sin(angles)
    )
    here = np.arange((len(places) - 1) * _CORNERS).reshape(-1, _CORNERS)
    beside = np.roll(here, -1, axis=1)
    triangles = np.stack(
        [here, beside, here + _CORNERS, beside, beside + _CORNERS, here + _CORNERS], axis=-1
    )
    residue = np.repeat(np.rint((places[:-1] + places[1:]) / 2).astype(int), 2 * _CORNERS)
    return Ribbon(vertices.reshape(-1, 3), triangles.reshape(-1, 3), residue, centres)


def _wide_directions(trace: Floats) -> Floats:
    """The direction of the ribbon's width at each residue.

    It is at right angles to the backbone's bend, which is along a helix's axis and across a sheet.
    """
    if len(trace) < 3:
        return np.tile([0.27, 0.53, 0.8], (2, 1))
    steps = np.diff(trace, axis=0)
    # The small addition gives a straight stretch some direction.
    normals = _unit(np.cross(steps[:-1], steps[1:]) + np.array([1e-3, 2e-3, 3e-3]))
    # A strand bends one way and then the other. Following that would twist the ribbon.
    flips = np.cumprod(np.where((normals[:-1] * normals[1:]).sum(axis=1) < 0, -1, 1))
    normals[1:] *= flips[:, None]
    return np.pad(normals, ((1, 1), (0, 0)), "edge")


def _section(marks: np.ndarray, places: Floats) -> Floats:
    """(2, n): half the width and half the thickness. A strand's last step is an arrowhead."""
    sizes = np.array([_SECTIONS[mark] for mark in marks]).T
    section = np.array([np.interp(places, np.arange(len(marks)), size) for size in sizes])
    is_strand = marks == STRAND
    for end in np.flatnonzero(is_strand & ~np.append(is_strand[1:], False)).tolist():
        head = (end - 1 < places) & (places < end + 1)
        section[0, head] = np.interp(
            places[head], [end - 1, end + 0.3], [_ARROW_WIDTH, _SECTIONS[COIL][0]]
        )
    return section


def _spline(points: Floats, places: Floats) -> Floats:
    """A cubic curve that passes through point k at place k.

    Its tangents are longer than Catmull and Rom's, which would make a helix's turns square.
    """
    tangents = 1.5 * np.gradient(points, axis=0)
    start = np.minimum(places.astype(int), len(points) - 2)
    t = (places - start)[:, None]
    return (
        (1 + 2 * t) * (1 - t) ** 2 * points[start]
        + t**2 * (3 - 2 * t) * points[start + 1]
        + t * (1 - t) * ((1 - t) * tangents[start] - t * tangents[start + 1])
    )


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-9)
