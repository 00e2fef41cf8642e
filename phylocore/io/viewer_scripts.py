"""Scripts that draw pairs on a structure that is already open in a viewer.

They hold no file name, and only chain and residue names made of letters and digits, so that
nothing a user wrote can become a command.
"""

import re
from collections.abc import Iterator

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Ints, Mask
from phylocore.domain.errors import InputError
from phylocore.domain.structure import Structure
from phylocore.io.letters import is_nucleic
from phylocore.io.notes import shortened

_PREAMBLE = (
    "# Open the structure, then run this script. Blue pairs are contacts, and red ones are not."
)
_Residue = tuple[str, str]


def format_pymol(structure: Structure, alphabet: Alphabet, i: Ints, j: Ints, touch: Mask) -> str:
    def atom(chain: str, residue: str) -> str:
        number = residue.replace("-", "\\-")  # a bare minus would make a range
        return f'(first (chain "{chain}" and resi {number} and name {_trace_atom(alphabet)}))'

    lines = [_PREAMBLE, "as cartoon, polymer", "color gray80, polymer"]
    for first, second, group in _links(structure, i, j, touch):
        lines.append(f"distance {group}, {atom(*first)}, {atom(*second)}")
    for group, colour, drawn in (("hits", "blue", touch), ("misses", "red", ~touch)):
        lines += [f"color {colour}, {group}"] * bool(drawn.any())
    return "\n".join([*lines, "hide labels", "set dash_gap, 0"]) + "\n"


def format_chimerax(structure: Structure, alphabet: Alphabet, i: Ints, j: Ints, touch: Mask) -> str:
    def atom(chain: str, residue: str) -> str:
        return f"{'/' * bool(chain)}{chain}:{residue}@{_trace_atom(alphabet)}"

    lines = [_PREAMBLE, "cartoon", "color lightgray"]
    for first, second, group in _links(structure, i, j, touch):
        style = f"color {'blue' if group == 'hits' else 'red'} radius 0.2 dashes 0 name {group}"
        lines.append(f"pbond {atom(*first)} {atom(*second)} {style}")
    return "\n".join(lines) + "\n"


def _trace_atom(alphabet: Alphabet) -> str:
    return "C4'" if is_nucleic(alphabet) else "CA"


def _links(
    structure: Structure, i: Ints, j: Ints, touch: Mask
) -> Iterator[tuple[_Residue, _Residue, str]]:
    def residue(column: int) -> _Residue:
        chain, number = structure.chain[column], structure.residue[column]
        if not re.fullmatch(r"[A-Za-z0-9]* -?[0-9]+[A-Za-z]?", f"{chain} {number}"):
            raise InputError(
                f"A viewer script cannot name residue {shortened(number)} of chain "
                f"{shortened(chain)}. Rename it in the structure, with letters and digits only."
            )
        return chain, number

    for first, second, is_hit in zip(i, j, touch, strict=True):
        yield residue(first), residue(second), "hits" if is_hit else "misses"
