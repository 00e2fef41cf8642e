"""VeryFastTree and FastTree, run as separate processes."""

import importlib.util
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from phylocore.domain.alphabet import DNA, PROTEIN, Alphabet
from phylocore.domain.arrays import Codes
from phylocore.domain.errors import PhylocoreError
from phylocore.domain.tree import Tree
from phylocore.formats.trees.newick import parse_newick

PROGRAMS = {"veryfasttree": "VeryFastTree", "fasttree": "FastTree"}


def find_program(program: str) -> str | None:
    """The path of a program in `PROGRAMS`, from its makers' wheel or PATH, or None if missing."""
    # Importing the wheel's package would spend over a second on probing the CPU.
    wheel = importlib.util.find_spec("veryfasttree") if program == "veryfasttree" else None
    if wheel and wheel.origin:
        for executable in Path(wheel.origin).with_name("bin").glob("VeryFastTree-sse2*"):
            return str(executable)
    found = shutil.which(PROGRAMS[program]) or shutil.which(program)
    return found and str(Path(found).absolute())


def programs_can_read(alphabet: Alphabet) -> bool:
    """Whether the alphabet's residues can be spelled as the programs' 20 amino acids."""
    return len(alphabet.letters[alphabet.residues]) <= 20


def run_program(executable: str, codes: Codes, alphabet: Alphabet, *, thorough: bool) -> Tree:
    """The program's minimum-evolution tree or, if `thorough`, its maximum-likelihood tree.

    Branch lengths can be negative. Raises PhylocoreError if the program fails.
    """
    nucleic = len(alphabet.letters[alphabet.residues]) <= 4
    spelling = DNA if nucleic else PROTEIN
    rows = (spelling.decode(row + (not alphabet.has_gap)) for row in codes)
    # The programs cut names short and break on punctuation, so they get row numbers.
    fasta = "".join(f">s{number}\n{row}\n" for number, row in enumerate(rows))
    model = ["-nt"] if nucleic else ["-lg"] * thorough
    search = [] if thorough else ["-noml", "-fastest"]
    with tempfile.TemporaryDirectory() as folder:
        # The programs get a relative name, since on Windows they cannot open every Unicode path.
        Path(folder, "alignment.fasta").write_bytes(fasta.encode())
        finished = subprocess.run(
            [executable, "-quiet", "-nopr", "-nosupport", *model, *search, "alignment.fasta"],
            cwd=folder,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            # VeryFastTree searches differently on several threads.
            env=os.environ | {"OMP_NUM_THREADS": "1"},
        )
    if finished.returncode:
        raise PhylocoreError(
            f"{Path(executable).name} failed: {finished.stderr.strip()[-300:]} "
            "Choose neighbour joining as the tree program, or give a tree."
        )
    tree, names = parse_newick(finished.stdout, Path(executable).name)
    return tree.keep_rows(np.array([int(name[1:]) for name in names]))
