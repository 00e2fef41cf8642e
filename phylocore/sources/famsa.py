"""Aligning sequences with FAMSA (Deorowicz, Debudaj-Grabysz and Gudyś 2016)."""

from dataclasses import replace

import numpy as np

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import InputError
from phylocore.formats import limits
from phylocore.formats.alignments.records import Records
from phylocore.formats.letters import is_nucleic_text
from phylocore.sources.sequences import unaligned

# FAMSA knows neither the rare amino acids nor uracil.
_AS_PROTEIN, _AS_NUCLEOTIDES = str.maketrans("JOU", "XKC"), str.maketrans("JOU", "XXT")
# From this many rows, a guide tree of medoids saves comparing every sequence with every other.
_MANY_ROWS = 10_000


def align_sequences(records: Records, source_name: str, work: Work = SERIAL) -> Records:
    """The sequences aligned by FAMSA, in their given order. Any earlier gaps are dropped first."""
    import pyfamsa

    records = unaligned(records, source_name)
    if len(records.rows) < 2:
        raise InputError(f"{source_name} holds only one sequence, so there is nothing to align.")
    limits.TO_ALIGN.check(sum(map(len, records.rows)), source_name)
    spelling = _AS_NUCLEOTIDES if is_nucleic_text("".join(records.rows[:100])) else _AS_PROTEIN
    aligner = pyfamsa.Aligner(
        threads=work.threads, tree_heuristic="medoid", medoid_threshold=_MANY_ROWS
    )
    aligned = aligner.align(
        pyfamsa.Sequence(b"%d" % at, row.translate(spelling).encode())
        for at, row in enumerate(records.rows)
    )
    rows = list(records.rows)
    for each in aligned:
        # Only the gaps are taken from FAMSA, so that every letter stays as it was given.
        row, at = np.frombuffer(each.sequence, np.uint8).copy(), int(each.id)
        row[row != ord("-")] = np.frombuffer(rows[at].encode(), np.uint8)
        rows[at] = row.tobytes().decode()
    return replace(records, rows=rows)
