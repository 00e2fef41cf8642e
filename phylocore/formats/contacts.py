"""Pair scores in the formats of other DCA tools. `scores` is always a symmetric (L, L) matrix."""

import textwrap

import numpy as np

from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.numbering import Numbering
from phylocore.formats.csv_text import format_csv
from phylocore.formats.models import single_numbers


def format_evcouplings(
    scores: Floats, numbering: Numbering, probabilities: Floats | None = None
) -> str:
    """The pairs as EVcouplings' `_CouplingScores.csv`, with each chain as a segment.

    `cn` holds the coupling score. Rows are sorted by `score`, which is the log-odds of the contact
    `probability` if (L, L) `probabilities` are given, and otherwise equals `cn`. As in EVcouplings'
    own files, `fn` is 0, and so is a `probability` that was not computed. Given probabilities cover
    only pairs within a chain, so both cells are blank for pairs between chains.
    """
    ranking = scores
    if probabilities is not None:
        probabilities = np.where(numbering.between_chains(), np.nan, probabilities)
        clipped = np.clip(probabilities, 1e-12, 1 - 1e-12)
        ranking = np.log(clipped / (1 - clipped))
    i, j = _ranked_pairs(ranking, numbering)
    numbers, letters = numbering.residue, np.array(list(numbering.letter))
    segments = np.array([f"{name}_1" for name in numbering.chain_names()])
    return format_csv(
        {
            "i": numbers[i],
            "A_i": letters[i],
            "j": numbers[j],
            "A_j": letters[j],
            "fn": np.zeros(len(i)),
            "cn": scores[i, j],
            "segment_i": segments[i],
            "segment_j": segments[j],
            "probability": np.zeros(len(i)) if probabilities is None else probabilities[i, j],
            "score": ranking[i, j],
        }
    )


def format_ccmpred(scores: Floats, numbering: Numbering, input_length: int) -> str:
    """The scores as CCMpred's matrix, shifted so that the lowest score is 0.

    The format has no numbering, so the matrix spans all the `input_length` match columns of the
    input, with zeros for those that were filtered out.
    """
    matrix, kept = np.zeros((input_length, input_length)), numbering.column - 1
    if len(kept) > 1:
        matrix[np.ix_(kept, kept)] = scores - scores[np.triu_indices(len(kept), 1)].min()
    np.fill_diagonal(matrix, 0)
    line = "%.8e\t" * input_length + "\n"
    return "".join(line % tuple(row) for row in matrix.tolist())


def format_casp_rr(
    scores: Floats, numbering: Numbering, probabilities: Floats | None = None
) -> str:
    """The pairs in CASP's RR format, best first.

    Positions index the sequence in the file, which is the query with X for residues that were not
    kept. The last column is the score rescaled to lie in 0 to 1. If (L, L) `probabilities` are
    given, they are written instead, and pairs between chains are left out.
    """
    position = _sequence_positions(numbering)
    sequence = ["X"] * position.max(initial=0)
    for column in np.flatnonzero(numbering.has_residue):
        sequence[position[column] - 1] = numbering.letter[column]
    if probabilities is None:
        i, j = _ranked_pairs(scores, numbering)
        values = scores[i, j] - scores[i, j].min(initial=np.inf)
        values /= values.max(initial=0) or 1
        meaning = "a score rescaled to lie in 0 to 1, not a probability"
    else:
        i, j = _ranked_pairs(probabilities, numbering)
        i, j = np.array([i, j])[:, numbering.chain[i] == numbering.chain[j]]
        values, meaning = (
            probabilities[i, j],
            "the probability that the beta carbons lie within 8 angstroms",
        )
    low, high = np.sort([position[i], position[j]], axis=0).tolist()
    lines = [
        "PFRMAT RR",
        "TARGET query",
        "AUTHOR phylocore",
        f"REMARK The last column is {meaning}.",
        "METHOD Direct coupling analysis with phylocore",
        "MODEL 1",
        *textwrap.wrap("".join(sequence), 50),
        *(f"{a} {b} 0 8 {p:.6f}" for a, b, p in zip(low, high, values.tolist(), strict=True)),
        "END",
    ]
    return "\n".join(lines) + "\n"


def _sequence_positions(numbering: Numbering) -> Ints:
    """Each column's position, from 1, in the sequence that a CASP file holds.

    `single_numbers` are used if they are positive, rising and not huge. Otherwise the query's
    residues are counted in order.
    """
    numbers = np.where(numbering.has_residue, single_numbers(numbering), 0)
    used = numbers[numbering.has_residue]
    if (np.diff(used, prepend=0) > 0).all() and numbers.max() < 40_000:
        return numbers
    return np.cumsum(numbering.has_residue)


def _ranked_pairs(scores: Floats, numbering: Numbering) -> tuple[Ints, Ints]:
    """Pairs of columns in which the query has residues, best first."""
    i, j = np.nonzero(np.triu(np.outer(numbering.has_residue, numbering.has_residue), 1))
    order = np.argsort(-scores[i, j], kind="stable")
    return i[order], j[order]
