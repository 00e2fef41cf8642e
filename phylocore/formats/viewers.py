"""Scripts that colour the structure that is open in PyMOL or ChimeraX, and draw pairs on it.

A script names no file. The only text that it takes from the user's structure is chain names
and residue numbers, and only those that are plain letters and digits, or like `A-2`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from phylocore.domain.arrays import Ints
from phylocore.domain.structure import Structure

_CHAIN = re.compile(r"([A-Za-z0-9]+(-[0-9]+)*)?")
_RESIDUE = re.compile(r"-?[0-9]+[A-Za-z]?")


@dataclass(frozen=True, eq=False)
class Scene:
    """What a viewer script shows: a structure with coloured residues and lines between pairs.

    Colours are #RRGGBB. Everything is first given the colour `ground`, and then each kept column
    gets its entry of `colours`. Each of the `groups` is a set of lines: a plain word that names it,
    a colour, and (n, 2) kept columns. Lines join the atoms called `atom`. `comments` are written to
    the script unescaped, so they must hold no text from the user.
    """

    structure: Structure
    atom: str
    ground: str
    colours: Sequence[str]
    groups: Sequence[tuple[str, str, Ints]]
    comments: Sequence[str] = ()

    @property
    def columns(self) -> list[int]:
        """The kept columns that have a residue whose chain and number are safe in a script."""
        names = enumerate(zip(self.structure.chain, self.structure.residue, strict=True))
        return [
            at
            for at, (chain, residue) in names
            if _CHAIN.fullmatch(chain) and _RESIDUE.fullmatch(residue)
        ]

    def drawable(self, pairs: Ints) -> list[list[int]]:
        """The rows of (n, 2) `pairs` that have both ends among `columns`."""
        columns = set(self.columns)
        return [pair for pair in pairs.tolist() if columns.issuperset(pair)]


def format_pymol(scene: Scene) -> str:
    """The scene as a PyMOL command script."""

    def residue(column: int) -> str:
        # PyMOL reads a bare minus as a range.
        number = scene.structure.residue[column].replace("-", "\\-")
        return f'polymer and chain "{scene.structure.chain[column]}" and resi {number}'

    lines = [
        "# Open the structure in PyMOL, then run this file (File > Run Script).",
        *(f"# {comment}" for comment in scene.comments),
        "delete pairs_*",
        "as cartoon, polymer",
        f"color 0x{scene.ground[1:]}, polymer",
        *(f"color 0x{scene.colours[at][1:]}, {residue(at)}" for at in scene.columns),
    ]
    for key, colour, pairs in scene.groups:
        if drawn := scene.drawable(pairs):
            ends = (
                [f"first ({residue(at)} and name {scene.atom})" for at in pair] for pair in drawn
            )
            lines += [f"distance pairs_{key}, {first}, {second}" for first, second in ends]
            lines += [f"color 0x{colour[1:]}, pairs_{key}", f"hide labels, pairs_{key}"]
    return "\n".join([*lines, "set dash_gap, 0", "set dash_radius, 0.15", ""])


def format_chimerax(scene: Scene) -> str:
    """The scene as a ChimeraX command script."""

    def residue(column: int) -> str:
        name = scene.structure.chain[column]
        # ChimeraX would read /A-2 as a range of chains.
        chain = f'//chain_id="{name}"' if "-" in name else f"/{name}" * bool(name)
        return f"{chain}:{scene.structure.residue[column]}"

    lines = [
        "# Open one model of the structure in ChimeraX, then open this file.",
        *(f"# {comment}" for comment in scene.comments),
        "cartoon",
        f"color {scene.ground}",
        *(f"color {residue(at)} {scene.colours[at]}" for at in scene.columns),
        *(
            f"pbond {residue(i)}@{scene.atom} {residue(j)}@{scene.atom} color {colour} "
            f"radius 0.15 dashes 0 name pairs_{key}"
            for key, colour, pairs in scene.groups
            for i, j in scene.drawable(pairs)
        ),
    ]
    return "\n".join(lines) + "\n"
