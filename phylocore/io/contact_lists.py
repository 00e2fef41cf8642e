"""Pair scores in other tools' formats.

None of them knows gaps or chains, so columns go by `single_numbers`.
"""

import textwrap
from io import StringIO

import numpy as np

from phylocore.domain.arrays import Floats, Ints, upper
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.io.csv_text import format_csv
from phylocore.io.models import single_numbers


def format_evcouplings(scores: Floats, family: Family) -> str:
    """As `_CouplingScores.csv`. Our score is both `cn` and `score`; `fn` is 0, as from plmc."""
    numbering = family.numbering
    i, j = _best_first(scores, family)
    numbers, letters = single_numbers(numbering), np.array(list(numbering.letter))
    columns = {"i": numbers[i], "A_i": letters[i], "j": numbers[j], "A_j": letters[j]}
    return format_csv(columns | {"fn": 0 * i, "cn": scores[i, j], "score": scores[i, j]})


def format_ccmpred(scores: Floats, family: Family) -> str:
    """A row for each match column of the input, shifted as in CCMpred so that the least is 0."""
    matrix, places = np.zeros((family.input_length,) * 2), family.numbering.column - 1
    matrix[np.ix_(places, places)] = scores - upper(scores).min()
    np.fill_diagonal(matrix, 0)
    np.savetxt(text := StringIO(), matrix, "%.8e", delimiter="\t")
    return text.getvalue()


def format_casp(scores: Floats, family: Family) -> str:
    """Positions index the sequence, in which X stands for residues outside the kept columns."""
    numbering = family.numbering
    numbers, known = single_numbers(numbering), numbering.has_residue
    if not 0 < numbers[known].min() <= numbers[known].max() < 100_000:
        raise InputError("CASP's format counts residues from 1. Set --first-residue to 1.")
    sequence = np.full(numbers[known].max(), "X")
    sequence[numbers[known] - 1] = np.array(list(numbering.letter))[known]
    i, j = _best_first(scores, family)
    shares = (scores[i, j] - scores[i, j].min(initial=0)) / (
        np.ptp(np.append(scores[i, j], 0)) or 1
    )
    pairs = zip(np.sort([numbers[i], numbers[j]], axis=0).T.tolist(), shares, strict=True)
    lines = [
        "PFRMAT RR",
        "TARGET query",
        "AUTHOR phylocore",
        "REMARK The last field is the score rescaled to lie from 0 to 1, not a probability.",
        "METHOD Direct coupling analysis",
        "MODEL 1",
        *textwrap.wrap("".join(sequence), 50),
        *(f"{first} {second} 0 8 {share:.6f}" for (first, second), share in pairs),
        "END",
    ]
    return "\n".join(lines) + "\n"


def _best_first(scores: Floats, family: Family) -> tuple[Ints, Ints]:
    """The pairs of columns in which the query has residues."""
    known = family.numbering.has_residue
    i, j = np.nonzero(np.triu(np.outer(known, known), 1))
    order = np.argsort(-scores[i, j], kind="stable")
    return i[order], j[order]
