"""One polymer chain of a structure."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Floats, Ints, Mask
from phylocore.domain.structure import ALPHA, APOLAR, CARBONYL, NITROGEN, OXYGEN, POLAR
from phylocore.formats.letters import is_nucleic

_BACKBONE = {"N": NITROGEN, "CA": ALPHA, "C": CARBONYL} | dict.fromkeys(
    ["O", "OXT", "OT1", "OT2"], OXYGEN
)
_HYDROGEN = re.compile(r"[0-9]?H")
# The most Å between the trace atoms of bonded residues, keyed by whether the chain is nucleic.
_LONGEST_STEP = {False: 4.5, True: 8.0}


@dataclass(frozen=True, eq=False)
class Chain:
    """A chain's n residues that have coordinates, as gemmi's objects and as letters.

    `doubtful` holds the indices, from 0, of the residues that a predicted structure places with too
    little confidence.
    """

    name: str
    letters: str
    residues: list[Any]
    alphabet: Alphabet
    doubtful: tuple[int, ...] = ()

    @cached_property
    def numbers(self) -> Ints:
        """The (n,) residue numbers that the author gave, without insertion codes."""
        return np.array([residue.seqid.num or 0 for residue in self.residues])

    @cached_property
    def labels(self) -> list[str]:
        """The author's residue numbers, with insertion codes."""
        return [str(residue.seqid) for residue in self.residues]

    @cached_property
    def trace_atoms(self) -> list[Any]:
        """The gemmi atom that stands for each residue: Cα, C4′ or P, or else its first atom."""
        return [_atom(residue, "CA", "C4'", "C4*", "P") for residue in self.residues]

    @cached_property
    def trace(self) -> Floats:
        """The (n, 3) positions of the `trace_atoms`, in Å."""
        return np.array([atom.pos.tolist() for atom in self.trace_atoms])

    def positions(self, atom_name: str) -> Floats:
        """The (n, 3) positions in Å of each residue's atom of this name, NaN if it has none."""
        atoms = (residue.find_atom(atom_name, "*") for residue in self.residues)
        return np.array([atom.pos.tolist() if atom else [np.nan] * 3 for atom in atoms])

    @cached_property
    def is_broken(self) -> Mask:
        """An (n − 1,) mask of the residues that lie too far from the next to be bonded to it."""
        steps = np.linalg.norm(np.diff(self.trace, axis=0), axis=1)
        return steps > _LONGEST_STEP[is_nucleic(self.alphabet)]

    @cached_property
    def heavy_atoms(self) -> list[Floats]:
        """For each residue, the (atoms, 3) positions in Å of its atoms other than hydrogen."""
        return [
            np.array([atom.pos.tolist() for atom in _heavy(residue)]) for residue in self.residues
        ]

    @cached_property
    def roles(self) -> list[list[int]]:
        """The role of each of a protein's `heavy_atoms`, as a constant of `domain.structure`."""
        return [
            [
                _BACKBONE.get(atom.name, APOLAR if atom.name[:1] in "CS" else POLAR)
                for atom in _heavy(each)
            ]
            for each in self.residues
        ]

    @cached_property
    def beta_atoms(self) -> list[Floats]:
        """For each residue, the (1, 3) position in Å of its Cβ, or else of its Cα.

        A nucleotide gives its glycosidic nitrogen, or else its phosphorus.
        """
        names = ("N9", "N1", "P") if is_nucleic(self.alphabet) else ("CB", "CA")
        return [np.array([_atom(residue, *names).pos.tolist()]) for residue in self.residues]


def _atom(residue: Any, *names: str) -> Any:
    """The first of these atoms that the residue has, or else its first atom."""
    atoms = (residue.find_atom(name, "*") for name in names)
    return next(filter(None, atoms), residue[0])


def _heavy(residue: Any) -> list[Any]:
    """A residue's atoms other than hydrogen, each at the first of its alternative sites.

    Hydrogens are recognised by name, because in a file with no element column gemmi takes one such
    as HG11 for mercury.
    """
    return [atom for atom in residue.first_conformer() if not _HYDROGEN.match(atom.name)] or [
        residue[0]
    ]
