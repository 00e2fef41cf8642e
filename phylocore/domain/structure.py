"""A 3D structure, as seen from the alignment's columns."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Distances:
    """The (L, L) distances in Å between residues, NaN where a column has no residue.

    `within` is measured on the chains that were mapped to the query. `between_copies` is the
    smallest distance from one residue to the other's counterpart in another copy of its chain, and
    is all NaN for a monomer.
    """

    within: Floats
    between_copies: Floats


# The roles of a protein's atoms. The last two are those of the side chain.
NITROGEN, ALPHA, CARBONYL, OXYGEN, APOLAR, POLAR = range(6)


@dataclass(frozen=True, eq=False)
class Atoms:
    """The n heavy atoms of a protein's mapped chains, with (n, 3) `positions` in Å.

    The other fields are (n,). `residue` is the index of the atom's residue, counted in order.
    `column` is its kept column, or −1 if it has none. `role` is one of the constants above.
    """

    positions: Floats
    residue: Ints
    column: Ints
    role: Ints


# The kinds of secondary structure. The last is for nucleic acids.
COIL, HELIX, STRAND, PAIRED = "-", "H", "E", "P"


@dataclass(frozen=True, eq=False)
class Piece:
    """An unbroken stretch of n residues of a chain.

    `trace` is the (n, 3) positions in Å of their Cα or C4′ atoms. `secondary` has each residue's
    kind of secondary structure, and `column` its kept column, or −1 if it has none.
    """

    trace: Floats
    secondary: str
    column: Ints


@dataclass(frozen=True, eq=False)
class Structure:
    """A 3D structure mapped to the L kept columns.

    `chain` and `residue` are the author's chain name and residue number, with its insertion code.
    `trace` is the (L, 3) positions in Å of Cα, or of C4′ for nucleic acids. A column that has no
    residue has empty strings and NaN.

    `heavy` is measured between the closest heavy atoms, and `beta` between Cβ atoms (Cα for
    glycine, the glycosidic nitrogen for nucleic acids).

    `identity` is the share of aligned residues that are the same as the query's. `has_doubts` is
    true for a prediction from which residues of low confidence were left out. `name` is the file's
    name. `backbone` runs from the first mapped residue of each chain to the last, and `base_pairs`
    is (n, 2) kept columns.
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
        """An (L,) mask of the columns that have a residue in the structure."""
        return np.array([bool(residue) for residue in self.residue])
