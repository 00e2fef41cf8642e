"""The polymer chains of a PDB or mmCIF file."""

import re
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.letters import is_nucleic, respelled
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source
from phylocore.formats.structures.chain import Chain
from phylocore.formats.structures.confidence import with_doubts
from phylocore.formats.text import read_text

# What CHARMM, Amber and GROMACS call a residue in each state of protonation or bonding. gemmi's
# table has only the names of the Protein Data Bank.
_FORCE_FIELD_NAMES = {
    "HIS": "HSD HSE HSP HID HIE HIP HISA HISB HISD HISE HISH",
    "CYS": "CYX CYM CYS1 CYS2 CYSH",
    "ASP": "ASH ASPP ASPH",
    "GLU": "GLH GLUP GLUH",
    "LYS": "LYN LSN LYSH LYSN",
    "ARG": "ARN ARGN",
    "TYR": "TYM",
    "A": "ADE RA RA3 RA5 A3 A5 DA3 DA5",
    "C": "CYT RC RC3 RC5 C3 C5 DC3 DC5",
    "G": "GUA RG RG3 RG5 G3 G5 DG3 DG5",
    "U": "URA RU RU3 RU5 U3 U5",
    "DT": "THY DT3 DT5",
}
_USUAL_NAME = {odd: usual for usual, names in _FORCE_FIELD_NAMES.items() for odd in names.split()}
_LONG_NAME = re.compile(r"^((?:ATOM  |HETATM).{11})([A-Z]{3}[A-Z12])", re.MULTILINE)
# Two pieces with this many residues in a row in common are copies, not parts of one chain.
_SHARED_RUN = 10


def read_chains(
    source: Source, alphabet: Alphabet, plddt: bool | None, notes: Notes
) -> list[Chain]:
    """A file's protein or nucleic acid chains, whichever kind the alphabet is for.

    Only the first of any alternative sites is kept, and only the first model unless the models are
    copies in an assembly. `plddt` says whether the B-factors are a prediction's confidence, and is
    None if the user has not said. Raises `InputError` if there is no such chain.
    """
    text = read_text(source)
    structure = _parse(text, source.name)
    chains = _chains_of(structure[0], alphabet) if len(structure) else []
    if not chains:
        kind = "nucleic acid" if is_nucleic(alphabet) else "protein"
        raise InputError(
            f"{source.name} holds no {kind} chain with coordinates. Give this family's structure "
            "as a PDB or mmCIF file."
        )
    limits.RESIDUES.check(max(len(chain.letters) for chain in chains), source.name)
    method = dict(structure.info).get("_exptl.method", "").upper()
    if len(structure) > 1:
        if "NMR" not in method and _lie_side_by_side(chains, _chains_of(structure[1], alphabet)):
            notes.add(f"The {len(structure):,} models of {source.name} are copies in an assembly.")
            chains = [chain for model in structure for chain in _chains_of(model, alphabet)]
        else:
            notes.add(f"{source.name} holds {len(structure):,} models; the first was taken.")
    return with_doubts(chains, text, method, plddt, source.name, notes)


def _parse(text: str, source_name: str) -> Any:
    import gemmi

    try:
        if re.search(r"^(data_|_atom_site\.)", text, re.MULTILINE) or text.lstrip()[0] == "{":
            content = text.encode("ascii", "replace")
            structure = gemmi.read_structure_string(content, format=gemmi.CoorFormat.Detect)
        else:
            content = _LONG_NAME.sub(_with_short_name, text).encode("ascii", "replace")
            structure = gemmi.read_pdb_string(content, split_chain_on_ter=True)
    except (RuntimeError, ValueError, IndexError) as error:
        raise InputError(
            f"{source_name} cannot be read as PDB or mmCIF ({shortened(str(error))}). "
            "Download or save it again."
        ) from error
    structure.remove_hydrogens()
    return structure


def _with_short_name(found: re.Match[str]) -> str:
    """The start of an atom's line, with a known four-letter residue name cut to fit its field.

    The fourth letter would spill into the chain's field. Amber puts N or C before the name of a
    residue that ends a chain, as in NALA and CALA.
    """
    name = _USUAL_NAME.get(found[2]) or (found[2][1:] if found[2][0] in "NC" else None)
    return f"{found[1]}{name} " if name else found[0]


def _chains_of(model: Any, alphabet: Alphabet) -> list[Chain]:
    """The chains of one gemmi model.

    A TER record, a new segment or a break in an unnamed chain may end a chain, or may only mark a
    missing loop. So chains are cut at all of these, and the pieces that continue one another are
    joined again.
    """
    chains: list[Chain] = []
    for chain in model:
        for _, segment in groupby(chain, key=lambda residue: residue.segment):
            for piece in _pieces(chain.name, list(segment), alphabet):
                if chains and _continues(chains[-1], piece):
                    last = chains.pop()
                    piece = replace(
                        last,
                        letters=last.letters + piece.letters,
                        residues=last.residues + piece.residues,
                    )
                chains.append(piece)
    return [chain for chain in chains if chain.letters.strip("X")]


def _pieces(name: str, residues: list[Any], alphabet: Alphabet) -> list[Chain]:
    """The polymer residues of one segment as a chain, cut at its breaks if it has no name."""
    # Two residues of one number are alternatives for one site.
    firsts = (next(same) for _, same in groupby(residues, key=lambda residue: str(residue.seqid)))
    lettered = [(residue, letter) for residue in firsts if (letter := _letter(residue, alphabet))]
    # Amino acids that are ligands are written as HETATM, after the chain or its TER.
    while lettered and lettered[-1][0].het_flag == "H" and not _is_bonded(lettered[-2:], alphabet):
        del lettered[-1]
    if not lettered:
        return []
    whole = Chain(
        name, "".join(letter for _, letter in lettered), [each for each, _ in lettered], alphabet
    )
    cuts = [0, *([] if name else 1 + np.flatnonzero(whole.is_broken)), len(lettered)]
    return [
        Chain(name, whole.letters[a:b], whole.residues[a:b], alphabet) for a, b in pairwise(cuts)
    ]


def _is_bonded(two: list[tuple[Any, str]], alphabet: Alphabet) -> bool:
    return len(two) == 2 and not Chain("", "", [each for each, _ in two], alphabet).is_broken[0]


def _letter(residue: Any, alphabet: Alphabet) -> str:
    """The residue's letter: X if it is unknown, and empty for another kind, such as water."""
    import gemmi

    info = gemmi.find_tabulated_residue(_USUAL_NAME.get(residue.name, residue.name))
    is_known = info.is_nucleic_acid() if is_nucleic(alphabet) else info.is_amino_acid()
    backbone = ("C4'", "C3'", "P") if is_nucleic(alphabet) else ("N", "CA", "C")
    if not is_known and (
        info.found() or not all(residue.find_atom(name, "*") for name in backbone)
    ):
        return ""
    return respelled(info.one_letter_code.strip() or "X", alphabet) if len(residue) else ""


def _continues(chain: Chain, piece: Chain) -> bool:
    """Whether the piece is the next part of the chain, and not another chain or a copy."""
    if chain.name != piece.name or piece.numbers[0] < chain.numbers[-1]:
        return False
    runs = [
        piece.letters[at : at + _SHARED_RUN] for at in range(len(piece.letters) - _SHARED_RUN + 1)
    ]
    return 2 * sum(run in chain.letters for run in runs) <= len(runs)


def _lie_side_by_side(first: list[Chain], second: list[Chain]) -> bool:
    """Whether the chains of two models are different parts of one assembly.

    The models of an assembly are rigid copies that do not overlap. Those of an ensemble or a
    trajectory lie on top of one another, or differ in shape.
    """
    import gemmi

    partner = {(chain.name, chain.letters): chain for chain in second}
    pairs = [(a, partner[a.name, a.letters]) for a in first if (a.name, a.letters) in partner]
    if not pairs:
        return bool(second)
    one, other = pairs[0]
    positions = ([atom.pos for atom in chain.trace_atoms] for chain in (one, other))
    is_rigid = not gemmi.superpose_positions(*positions).rmsd > 0.05
    nearest = [np.linalg.norm(other.trace - point, axis=1).min() for point in one.trace]
    return bool(is_rigid and np.mean(np.array(nearest) < 3) < 0.05)
