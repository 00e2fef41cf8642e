"""A 3D structure, as seen from the alignment's columns."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Distances:
    """(L, L) distances in Å by one choice of atoms, NaN where a column has no residue.

    `within` is measured on the mapped chains. `between_copies` is the smallest distance
    from one residue to the other's counterpart in another copy of its chain (all NaN for a
    monomer).
    """

    within: Floats
    between_copies: Floats


# The roles of a protein's atoms. The last two are those of the side chain.
NITROGEN, ALPHA, CARBONYL, OXYGEN, APOLAR, POLAR = range(6)


@dataclass(frozen=True, eq=False)
class Atoms:
    """The heavy atoms of a protein's mapped chains, with (n, 3) `positions` in Å.

    `residue` counts their residues in order. `column` is each one's kept column, or −1 if it has
    none, and `role` is one of the constants above.
    """

    positions: Floats
    residue: Ints
    column: Ints
    role: Ints


# The kinds of secondary structure. The last is for nucleic acids.
COIL, HELIX, STRAND, PAIRED = "-", "H", "E", "P"


@dataclass(frozen=True, eq=False)
class Piece:
    """An unbroken stretch of a chain: each residue's (n, 3) `trace` atom, kind of `secondary`
    structure, and kept `column`, which is −1 if it has none."""

    trace: Floats
    secondary: str
    column: Ints


@dataclass(frozen=True, eq=False)
class Structure:
    """One entry for each kept column; empty strings and NaN where it has no residue.

    `chain` and `residue` are the author's chain and residue number with its insertion code.
    `trace` is (L, 3): Cα, or C4′ for nucleic acids. `heavy` uses the closest heavy atoms;
    `beta` uses Cβ (Cα for glycine, the glycosidic nitrogen for nucleic acids). `has_doubts` if it
    is a prediction, and residues were left out for their low confidence. `name` is its file's.
    `backbone` runs from the first mapped residue of each chain to the last, and `base_pairs` is
    (n, 2) kept columns.
    """

    chain: tuple[str, ...]
    residue: tuple[str, ...]
    trace: Floats
    heavy: Distances
    beta: Distances
    identity: float
    has_doubts: bool = False
    atoms: Atoms | None = None
    name: str = ""
    backbone: tuple[Piece, ...] = ()
    base_pairs: Ints | None = None

    @property
    def mapped(self) -> Mask:
        return np.array([bool(residue) for residue in self.residue])
