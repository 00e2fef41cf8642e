"""Helices, strands and base pairs, computed from coordinates because many files state none."""

from collections.abc import Iterator

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.structure import COIL, HELIX, STRAND
from phylocore.formats.structures.chain import Chain

# From Kabsch and Sander (1983): the factor in a hydrogen bond's electrostatic energy, and the
# energy in kcal/mol below which there is a bond.
_CHARGES, _WEAKEST_BOND = 0.084 * 332, -0.5
# The pairs of atoms that hydrogen bonds join in each kind of base pair.
_BONDS = {
    "GC": (("N1", "N3"), ("O6", "N4")),
    "AU": (("N1", "N3"), ("N6", "O4")),
    "AT": (("N1", "N3"), ("N6", "O4")),
    "GU": (("N1", "O2"), ("O6", "N3")),
}
_LONGEST_BOND = 3.5  # Å


def secondary_structure(chain: Chain, span: slice) -> str:
    """HELIX, STRAND or COIL for each residue in a `span` of a protein chain.

    It follows the core of DSSP's rules: two successive turns of three or four residues make a
    helix, and two successive bridges make a strand.
    """
    bonds = np.pad(_hydrogen_bonds(chain, span), 1)
    marks = np.full(len(bonds) - 2, COIL)
    here, before, after = slice(1, -1), slice(None, -2), slice(2, None)
    parallel = bonds[before, here] & bonds[here, after].T
    opposed = (bonds[here, here] & bonds[here, here].T) | (
        bonds[before, after] & bonds[before, after].T
    )
    bridges = parallel | parallel.T | opposed
    is_bridged = np.pad(np.triu(bridges, 3).any(axis=0) | np.triu(bridges, 3).any(axis=1), 1)
    marks[is_bridged[here] & (is_bridged[before] | is_bridged[after])] = STRAND
    for size in (3, 4):
        turns = np.diagonal(bonds[here, here], size)
        for start in 1 + np.flatnonzero(turns[:-1] & turns[1:]):
            if size == 4 or STRAND not in marks[start : start + size]:
                marks[start : start + size] = HELIX
    return "".join(marks)


def _hydrogen_bonds(chain: Chain, span: slice) -> Mask:
    """A square mask in which [i, j] is true if residue i's C=O bonds with residue j's N–H."""
    nitrogen, carbon, oxygen = (chain.positions(name)[span] for name in ("N", "C", "O"))
    # Each hydrogen points against the C=O of the residue before.
    away = np.vstack([np.full((1, 3), np.nan), (carbon - oxygen)[:-1]])
    hydrogen = nitrogen + away / np.maximum(np.linalg.norm(away, axis=1, keepdims=True), 0.1)
    hydrogen[[letter == "P" for letter in chain.letters[span]]] = np.nan
    bonds = np.zeros((len(oxygen),) * 2, bool)
    for i, (own_carbon, own_oxygen) in enumerate(zip(carbon, oxygen, strict=True)):
        near = np.flatnonzero(_distances(nitrogen, own_oxygen) < 5.2)
        energy = sum(
            sign / np.maximum(_distances(atoms[near], own), 0.5)
            for sign, atoms, own in (
                (1, nitrogen, own_oxygen),
                (1, hydrogen, own_carbon),
                (-1, hydrogen, own_oxygen),
                (-1, nitrogen, own_carbon),
            )
        )
        bonds[i, near] = (_CHARGES * energy < _WEAKEST_BOND) & (abs(near - i) > 1)
    return bonds


def base_pairs(first: Chain, second: Chain) -> Iterator[tuple[int, int]]:
    """Yield the Watson–Crick and wobble pairs as (purine in `first`, pyrimidine in `second`).

    Residues count from 0. Give one chain twice for the pairs within it.
    """
    for letters, bonds in _BONDS.items():
        left, right = _places(first, letters[0]), _places(second, letters[1])
        is_paired = np.ones((len(left), len(right)), bool)
        for own, other in bonds:
            apart = _distances(first.positions(own)[left, None], second.positions(other)[right])
            is_paired &= apart < _LONGEST_BOND
        for i, j in ((left[a], right[b]) for a, b in np.argwhere(is_paired)):
            if first is not second or abs(i - j) > 3:  # Stacked neighbours can be as close.
                yield int(i), int(j)


def _places(chain: Chain, letter: str) -> Ints:
    return np.flatnonzero(np.array([*chain.letters]) == letter)


def _distances(first: Floats, second: Floats) -> Floats:
    return np.linalg.norm(first - second, axis=-1)
