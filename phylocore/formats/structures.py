"""The polymer chains of a PDB or mmCIF file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.letters import is_nucleic, respelled
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source
from phylocore.formats.text import read_text


@dataclass(frozen=True, eq=False)
class Chain:
    """The residues that have coordinates, as gemmi's objects and as letters."""

    name: str
    letters: str
    residues: list[Any]
    alphabet: Alphabet

    @cached_property
    def numbers(self) -> Ints:
        return np.array([residue.seqid.num or 0 for residue in self.residues])

    @cached_property
    def labels(self) -> list[str]:
        """The author's residue numbers, with insertion codes."""
        return [str(residue.seqid) for residue in self.residues]

    @cached_property
    def trace(self) -> Floats:
        return np.array([_position(residue, "CA", "C4'", "C4*", "P") for residue in self.residues])

    @cached_property
    def heavy_atoms(self) -> list[Floats]:
        return [np.array([atom.pos.tolist() for atom in residue]) for residue in self.residues]

    @cached_property
    def beta_atoms(self) -> list[Floats]:
        names = ("N9", "N1", "P") if is_nucleic(self.alphabet) else ("CB", "CA")
        return [np.array([_position(residue, *names)]) for residue in self.residues]


def read_chains(source: Source, alphabet: Alphabet, notes: Notes) -> list[Chain]:
    """The first model's chains of the alphabet's kind, with the first of any alternative sites."""
    import gemmi

    text = read_text(source).encode("ascii", "replace")
    try:
        structure = gemmi.read_structure_string(text, format=gemmi.CoorFormat.Detect)
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(
            f"{source.name} cannot be read as PDB or mmCIF ({shortened(str(error))}). "
            "Download or save it again."
        ) from error
    if len(structure) > 1:
        notes.add(f"{source.name} holds {len(structure):,} models; the first was taken.")
        del structure[1:]
    structure.remove_alternative_conformations()
    structure.remove_hydrogens()
    structure.setup_entities()
    found = [_chain(chain, alphabet) for model in structure for chain in model]
    chains = [chain for chain in found if chain.letters]
    if not chains:
        kind = "nucleic acid" if is_nucleic(alphabet) else "protein"
        raise InputError(
            f"{source.name} holds no {kind} chain with coordinates. Give this family's structure "
            "as a PDB or mmCIF file."
        )
    limits.RESIDUES.check(max(len(chain.letters) for chain in chains), source.name)
    return chains


def _chain(chain: Any, alphabet: Alphabet) -> Chain:
    import gemmi

    residues, letters = [], ""
    for residue in chain.get_polymer():
        info = gemmi.find_tabulated_residue(residue.name)
        is_other_kind = info.is_amino_acid() if is_nucleic(alphabet) else info.is_nucleic_acid()
        if len(residue) and not is_other_kind:
            residues.append(residue)
            letters += info.one_letter_code.strip() or "X"
    letters = respelled(letters, alphabet) if letters.strip("X") else ""
    return Chain(chain.name, letters, residues, alphabet)


def _position(residue: Any, *names: str) -> list[float]:
    """Of the first of these atoms that the residue has, or else of its first atom."""
    atoms = (residue.find_atom(name, "*") for name in names)
    return next(filter(None, atoms), residue[0]).pos.tolist()
