"""What a structure shows of each residue: how buried it is, its backbone, and what it bonds to.

These are inputs of the stability network. The constants that shift and scale them bring each to
about unit size, and the trained weights depend on those constants.
"""

import numpy as np

from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.structure import ALPHA, APOLAR, NITROGEN, OXYGEN, POLAR, Atoms

BURIAL_FEATURES = 22
# Å from an atom's centre to that of a water molecule that touches it.
_WATER_REACH = 3.2
# Distances in Å: the longest covalent bond in a backbone, the longest hydrogen bond, the reach of
# apolar packing, and the radius around Cα within which atoms are looked at.
_LONGEST_BOND, _HYDROGEN_BOND, _PACKED, _SURROUNDINGS = 2.0, 3.5, 4.6, 16.0


def _sphere(count: int) -> Floats:
    """Evenly spread unit vectors, along a golden spiral."""
    heights, turns = 1 - (2 * np.arange(count) + 1) / count, np.pi * (3 - 5**0.5) * np.arange(count)
    widths = np.sqrt(1 - heights**2)
    return np.column_stack([widths * np.cos(turns), widths * np.sin(turns), heights])


_PROBES = _WATER_REACH * _sphere(96)


def burial_features(atoms: Atoms, length: int) -> Floats:
    """The (L, BURIAL_FEATURES) exposure, crowding, bonds and backbone angles of each column.

    A column is NaN if the structure lacks part of its backbone. A model with no side chains would
    look hollow, so it gives NaN throughout.
    """
    features = np.full((length, BURIAL_FEATURES), np.nan, np.float32)
    count = atoms.residue[-1] + 1
    if (atoms.role >= APOLAR).sum() < 2 * count:
        return features
    # A spare residue of NaNs keeps the last residue from being joined to the first.
    backbone = np.full((count + 1, 4, 3), np.nan)
    is_main = atoms.role < APOLAR
    backbone[atoms.residue[is_main], atoms.role[is_main]] = atoms.positions[is_main]
    torsions, outward = _torsions(backbone), _towards_beta(backbone)
    for first in np.flatnonzero((atoms.role == ALPHA) & (atoms.column >= 0)):
        at = atoms.residue[first]
        if np.isfinite(backbone[at]).all():
            near = ((atoms.positions - backbone[at, ALPHA]) ** 2).sum(axis=1) < _SURROUNDINGS**2
            around = Atoms(*(each[near] for each in vars(atoms).values()))
            own = around.residue == at
            features[atoms.column[first]] = [
                *_exposure(around, own),
                *_crowding(around, own, backbone[at, ALPHA], outward[at]),
                *_bonds(around, at, backbone[at]),
                *torsions[at],
            ]
    return features


def exposed_shares(features: Floats) -> Floats:
    """The (L,) share of each side chain that water can reach, from features that start with burial.

    This undoes the scaling of the first column of `burial_features`.
    """
    return (features[:, 0] + 1) / 3


def _exposure(atoms: Atoms, own: Mask) -> list[float]:
    """Four scaled measures of how much of the `own` residue's surface water can reach.

    Each is a share of what the residue would expose on its own. They are for the side chain with
    Cα, the square root of that, the side chain's polar atoms, and the backbone's N and O.
    """
    points = (atoms.positions[own, None] + _PROBES).reshape(-1, 3)
    within_reach = _distances(atoms.positions[own], atoms.positions).min(axis=0) < 2 * _WATER_REACH
    alone = _distances(points, atoms.positions[own]).min(axis=1) > _WATER_REACH - 1e-3
    others = atoms.positions[within_reach & ~own]
    free = alone.copy()
    free[alone] = _distances(points[alone], others).min(axis=1, initial=np.inf) > _WATER_REACH
    role = np.repeat(atoms.role[own], len(_PROBES))
    parts = (
        (role >= APOLAR) | (role == ALPHA),
        role == POLAR,
        (role == NITROGEN) | (role == OXYGEN),
    )
    side, polar, main = (free[part].sum() / max(alone[part].sum(), 1) for part in parts)
    return [3 * side - 1, 3 * side**0.5 - 1.5, 2 * polar, 3 * main - 0.5]


def _crowding(atoms: Atoms, own: Mask, alpha: Floats, outward: Floats) -> list[float]:
    """Six scaled counts of other residues' atoms near this residue's side chain.

    Three are around where Cβ is, or would be. Three are around a point further out, which a larger
    side chain would need.
    """
    places = alpha + np.outer([1, 2.5], outward)
    beta, beyond = _distances(places, atoms.positions[~own])
    is_apolar = atoms.role[~own] == APOLAR
    return [
        (beta < 5).sum() / 6 - 2,
        (beta < 8).sum() / 25 - 2,
        (beta < 12).sum() / 80 - 2,
        (beyond < 4.5).sum() / 5 - 1,
        (beyond < 8).sum() / 30 - 1.5,
        (beyond[is_apolar] < 6).sum() / 8 - 1,
    ]


def _bonds(atoms: Atoms, at: int, backbone: Floats) -> list[float]:
    """Six scaled counts of the hydrogen bonds and apolar packing of residue number `at`.

    They are the bonds of the backbone's N and of its O, the side chain's bonds to backbones and to
    other side chains, and its packing against residues at least two, and six, places away.
    """
    apart = np.abs(atoms.residue - at)

    def pairs(points: Floats, is_partner: Mask, least_apart: int, reach: float) -> int:
        others = atoms.positions[is_partner & (apart >= least_apart)]
        return int((_distances(points, others) < reach).sum())

    is_nitrogen, is_oxygen, is_apolar, is_polar = (
        atoms.role == np.c_[[NITROGEN, OXYGEN, APOLAR, POLAR]]
    )
    polar, apolar = (atoms.positions[(apart == 0) & kind] for kind in (is_polar, is_apolar))
    return [
        min(pairs(backbone[[NITROGEN]], is_oxygen, 3, _HYDROGEN_BOND), 1),
        min(pairs(backbone[[OXYGEN]], is_nitrogen, 3, _HYDROGEN_BOND), 1),
        min(pairs(polar, is_nitrogen | is_oxygen, 2, _HYDROGEN_BOND), 3) / 2,
        min(pairs(polar, is_polar, 1, _HYDROGEN_BOND), 3) / 2,
        np.log1p(pairs(apolar, is_apolar, 2, _PACKED)) - 1,
        np.log1p(pairs(apolar, is_apolar, 6, _PACKED)) - 1,
    ]


def _towards_beta(backbone: Floats) -> Floats:
    """For each residue, the vector from Cα to an ideally placed Cβ."""
    back, forth = np.diff(backbone[:, :OXYGEN], axis=1).swapaxes(0, 1)
    return -0.5827 * np.cross(back, forth) + 0.5680 * back - 0.5407 * forth


def _torsions(backbone: Floats) -> Floats:
    """For each residue, the cosine and sine of φ, of ψ and of the previous residue's ψ.

    They are 0 where the chain is broken.
    """
    path = backbone[:, :OXYGEN].reshape(-1, 3)
    # The bond into each atom, out of it, and out of the next: the three that make a torsion.
    into, axis, onward = (np.roll(np.roll(path, -1, 0) - path, shift, 0) for shift in (1, 0, -1))
    lengths = np.linalg.norm([into, axis, onward], axis=2)
    first, second = np.cross(into, axis), np.cross(axis, onward)
    angles = np.arctan2(lengths[1] * (into * second).sum(axis=1), (first * second).sum(axis=1))
    turns = np.where((lengths < _LONGEST_BOND).all(axis=0), [np.cos(angles), np.sin(angles)], 0).T
    phi, psi = turns[NITROGEN::3], turns[ALPHA::3]
    return np.hstack([phi, psi, np.roll(psi, 1, 0)])


def _distances(first: Floats, second: Floats) -> Floats:
    squares = (first**2).sum(axis=1)[:, None] + (second**2).sum(axis=1) - 2 * first @ second.T
    return np.sqrt(np.maximum(squares, 0))
