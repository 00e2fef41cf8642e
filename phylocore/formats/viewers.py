"""Scripts that draw pairs of columns on the structure that is open in PyMOL or ChimeraX.

A script names no file. The only text that it takes from the user's structure is chain names
and residue numbers, and only those that are plain letters and digits, or like `A-2`.
"""

import math
import re
from collections.abc import Iterator

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Ints
from phylocore.domain.structure import Structure
from phylocore.formats.letters import is_nucleic

_COLOURS = {"contact": "0072B2", "between_copies": "009E73", "apart": "D55E00"}
_LEGEND = "# Blue: in contact. Green: in contact only between copies of a chain. Orange: apart."
_DEFINITION = "# Residues are in contact if their {} lie within {:g} angstroms."
_ATOMS = {"heavy": "closest heavy atoms", "beta": "beta carbons"}
_CHAIN = re.compile(r"([A-Za-z0-9]+(-[0-9]+)*)?")
_RESIDUE = re.compile(r"-?[0-9]+[A-Za-z]?")


def format_pymol(
    pairs: Ints, structure: Structure, alphabet: Alphabet, atoms: str, cutoff: float
) -> str:
    """`pairs` is (n, 2) kept columns, which touch if their `atoms` lie within `cutoff` Å."""

    def atom(column: int) -> str:
        # PyMOL reads a bare minus as a range.
        residue = structure.residue[column].replace("-", "\\-")
        return (
            f'first (polymer and chain "{structure.chain[column]}" and resi {residue} '
            f"and name {_trace_atom(alphabet)})"
        )

    drawn = list(_drawable(pairs, structure, atoms, cutoff))
    lines = [
        "# Open the structure in PyMOL, then run this file (File > Run Script).",
        _LEGEND,
        _DEFINITION.format(_ATOMS[atoms], cutoff),
        f"# {len(drawn)} of {len(pairs)} pairs lie in the structure.",
        "delete pairs_*",
        "as cartoon, polymer",
        "color grey80, polymer",
        *(f"distance pairs_{kind}, {atom(i)}, {atom(j)}" for i, j, kind in drawn),
    ]
    for kind in sorted({kind for *_, kind in drawn}):
        lines += [f"color 0x{_COLOURS[kind]}, pairs_{kind}", f"hide labels, pairs_{kind}"]
    return "\n".join([*lines, "set dash_gap, 0", "set dash_radius, 0.15", ""])


def format_chimerax(
    pairs: Ints, structure: Structure, alphabet: Alphabet, atoms: str, cutoff: float
) -> str:
    """As `format_pymol`."""

    def atom(column: int) -> str:
        name = structure.chain[column]
        # ChimeraX would read /A-2 as a range of chains.
        chain = f'//chain_id="{name}"' if "-" in name else f"/{name}" * bool(name)
        return f"{chain}:{structure.residue[column]}@{_trace_atom(alphabet)}"

    drawn = list(_drawable(pairs, structure, atoms, cutoff))
    lines = [
        "# Open one model of the structure in ChimeraX, then open this file.",
        _LEGEND,
        _DEFINITION.format(_ATOMS[atoms], cutoff),
        f"# {len(drawn)} of {len(pairs)} pairs lie in the structure.",
        "cartoon",
        "color light gray",
        *(
            f"pbond {atom(i)} {atom(j)} color #{_COLOURS[kind]} radius 0.15 dashes 0 "
            f"name pairs_{kind}"
            for i, j, kind in drawn
        ),
    ]
    return "\n".join(lines) + "\n"


def _trace_atom(alphabet: Alphabet) -> str:
    return "C4'" if is_nucleic(alphabet) else "CA"


def _drawable(
    pairs: Ints, structure: Structure, atoms: str, cutoff: float
) -> Iterator[tuple[int, int, str]]:
    is_plain = [
        _CHAIN.fullmatch(chain) and _RESIDUE.fullmatch(residue)
        for chain, residue in zip(structure.chain, structure.residue, strict=True)
    ]
    distances = getattr(structure, atoms)
    for i, j in pairs.tolist():
        if not (is_plain[i] and is_plain[j]) or math.isnan(distances.within[i, j]):
            continue
        if distances.within[i, j] < cutoff:
            yield i, j, "contact"
        else:
            yield i, j, "between_copies" if distances.between_copies[i, j] < cutoff else "apart"
