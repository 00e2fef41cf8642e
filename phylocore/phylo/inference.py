"""Inferring a tree for an alignment that came without one, or with one that does not fit."""

from dataclasses import dataclass, replace

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes
from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.phylo.joining import MAX_JOINED, distinct_rows, neighbour_joining_tree
from phylocore.phylo.kinship import Kinship
from phylocore.phylo.programs import PROGRAMS, find_program, programs_can_read, run_program

JOINING = "neighbour-joining"


@dataclass(frozen=True, eq=False)
class InferredTree:
    """A tree, with notes for the user.

    The first note says how the tree was inferred. A given tree that was kept has no notes.
    """

    tree: Tree
    notes: tuple[str, ...]


def choose_program(program: str, search: str, alphabet: Alphabet) -> str:
    """The name of the tree program to run: `JOINING` or a key of `PROGRAMS`.

    "auto" means neighbour joining, or for a "thorough" search the first usable program. Raises
    InputError if a program asked for by name is missing or cannot read the alphabet.
    """
    usable = (name for name in PROGRAMS if programs_can_read(alphabet) and find_program(name))
    if program == "auto":
        return next(usable, JOINING) if search == "thorough" else JOINING
    if program != JOINING and program not in usable:
        raise InputError(
            f"{PROGRAMS[program]} is not installed, or cannot read this alphabet. "
            "Install it, or leave the tree program on auto."
        )
    return program


def infer_tree(
    codes: Codes, alphabet: Alphabet, program: str, search: str, work: Work = SERIAL
) -> InferredTree:
    """A tree for the rows of `codes`, with lengths in substitutions per site.

    `program` comes from `choose_program`. If `search` is "thorough", an outside program uses
    maximum likelihood instead of minimum evolution.
    """
    executable = program != JOINING and find_program(program)
    if executable:
        thorough = search == "thorough"
        tree = run_program(executable, codes, alphabet, thorough=thorough)
        criterion = "maximum likelihood" if thorough else "minimum evolution"
        notes = [f"The tree was inferred by {PROGRAMS[program]} ({criterion})."]
        if negative := np.count_nonzero(tree.length < 0):
            notes.append(f"{negative:,} of its branches had a negative length and were set to 0.")
        return InferredTree(replace(tree, length=np.maximum(tree.length, 0)), tuple(notes))
    notes = ["The tree was inferred by neighbour joining."]
    if search == "thorough":
        notes.append("A thorough search needs VeryFastTree or FastTree, and at most 20 letters.")
    if len(codes) > MAX_JOINED and (rest := len(distinct_rows(codes)[0]) - MAX_JOINED) > 0:
        notes.append(
            f"The tree joins a subsample of {MAX_JOINED:,} distinct sequences; each of the "
            f"other {rest:,} hangs beside its nearest among those."
        )
    return InferredTree(neighbour_joining_tree(codes, alphabet, work=work), tuple(notes))


def keep_or_replace(
    codes: Codes,
    alphabet: Alphabet,
    given: Tree,
    kinship: Kinship,
    program: str,
    search: str,
    work: Work = SERIAL,
) -> InferredTree:
    """The given tree, unless it fits the alignment far worse than an inferred one."""
    if not kinship.rejects_given:
        return InferredTree(given, ())
    return infer_tree(codes, alphabet, choose_program(program, search, alphabet), search, work)


def tree_cost(size: Size, program: str, search: str) -> Cost:
    """The estimated cost of `infer_tree`."""
    if program != JOINING:
        seconds_a_cell = 1e-4 if search == "thorough" else 1e-5
        return Cost(seconds_a_cell * size.cells, 300 * size.cells)
    joined = min(size.depth, MAX_JOINED)
    seconds = joined * (15e-9 * joined + 4e-11 * size.cells)
    return Cost(seconds, 4 * joined**2 + 8 * size.cells + 1000 * size.depth)
