"""A Stockholm `SS_cons` line: an RNA's base pairs, or a protein's helices and strands."""

import string
from collections import defaultdict

import numpy as np

from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Ints
from phylocore.domain.structure import COIL, HELIX, STRAND
from phylocore.family.alignments import AlignmentFile
from phylocore.formats.letters import is_nucleic
from phylocore.formats.notes import Notes, counted

# WUSS notation: four kinds of bracket, and letter pairs such as Aa for pseudoknots.
_OPENER = dict(zip(">)]}" + string.ascii_lowercase, "<([{" + string.ascii_uppercase, strict=True))
_DSSP = dict.fromkeys("HGI", HELIX) | {"E": STRAND}


def read_base_pairs(file: AlignmentFile, columns: Ints, notes: Notes) -> Ints | None:
    """An RNA's or DNA's base pairs, as (n, 2) indices into the kept `columns`.

    The result is None if the file gives no pair with both ends in those columns.
    """
    marks = file.records.base_pairs
    if not marks or not is_nucleic(file.alignment.alphabet):
        return None
    pairs = _paired_offsets(marks)
    if pairs is None or len(marks) != len(file.records.rows[0]):
        notes.add(f"Ignored the SS_cons line of {file.name}: it is unbalanced or cut.", warn=True)
        return None
    own_columns = columns[columns < file.alignment.length]
    position = {offset: at for at, offset in enumerate(file.match_offsets(0)[own_columns])}
    kept = sorted((position[i], position[j]) for i, j in pairs if i in position and j in position)
    notes.add(f"SS_cons gives {counted(len(pairs), 'base pair')}, {len(kept)} in kept columns.")
    return np.array(kept) if kept else None


def read_secondary(file: AlignmentFile, columns: Ints) -> str:
    """A protein's HELIX, STRAND or COIL in each kept column, or "" if the file states none."""
    marks = file.records.base_pairs
    if file.alignment.alphabet != PROTEIN or not marks or len(marks) != len(file.records.rows[0]):
        return ""
    own = file.match_offsets(0)[columns[columns < file.alignment.length]]
    return "".join(_DSSP.get(marks[offset], COIL) for offset in own).ljust(len(columns), COIL)


def _paired_offsets(marks: str) -> list[tuple[int, int]] | None:
    """The pairs of indices that WUSS marks join, or None if the brackets are unbalanced."""
    pairs, waiting = [], defaultdict(list)
    for offset, mark in enumerate(marks):
        if mark in _OPENER.values():
            waiting[mark].append(offset)
        elif mark in _OPENER:
            if not waiting[_OPENER[mark]]:
                return None
            pairs.append((waiting[_OPENER[mark]].pop(), offset))
    return None if any(waiting.values()) else pairs
