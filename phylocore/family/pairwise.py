"""Comparing a sequence with another, or with all rows of an alignment."""

import string
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import PROTEIN, Alphabet
from phylocore.domain.arrays import Ints
from phylocore.formats.letters import NOT_A_LETTER, codes_of

# Stands for a residue whose letter is unknown. It scores zero against any letter.
BLANK = "?"
_SYMBOLS = string.ascii_uppercase + string.digits + "*" + BLANK
_AS_SYMBOL = {code: BLANK for code in range(128) if chr(code) not in _SYMBOLS}


@dataclass(frozen=True, eq=False)
class AlignedPair:
    """An alignment of two sequences.

    `partner` gives each position of the first sequence its position in the second, or −1.
    `identical` counts the aligned positions with equal letters, and `score` is the aligner's.
    """

    partner: Ints
    identical: int
    score: float

    @property
    def aligned(self) -> int:
        """The number of positions that have a partner."""
        return int((self.partner >= 0).sum())

    @property
    def identity(self) -> float:
        """The share of the aligned positions that have equal letters, or 0 if none is aligned."""
        return self.identical / max(self.aligned, 1)


def follow(position: Ints, values: Ints) -> Ints:
    """`values[position]`, and −1 where the position is −1."""
    return np.append(values, -1)[position]


def make_aligner(match: float, mismatch: float, gap_open: float, gap_extend: float) -> Any:
    """A Biopython aligner with these scores, in which overhanging ends cost nothing."""
    from Bio.Align import PairwiseAligner, substitution_matrices

    scores = np.where(np.eye(len(_SYMBOLS)), float(match), mismatch)
    scores[-1] = scores[:, -1] = 0
    return PairwiseAligner(
        substitution_matrix=substitution_matrices.Array(_SYMBOLS, 2, scores),
        open_gap_score=gap_open,
        extend_gap_score=gap_extend,
        end_gap_score=0,
    )


@cache
def homology_aligner(alphabet: Alphabet, *, local: bool) -> Any:
    """An aligner for homologues: BLOSUM62 for proteins, and identity scores for anything else.

    The aligner is cached and shared, so callers must not change it.
    """
    from Bio.Align import substitution_matrices

    aligner = make_aligner(5, -4, -11, -1)
    if alphabet == PROTEIN:
        scores, blosum = aligner.substitution_matrix, substitution_matrices.load("BLOSUM62")
        known = [_SYMBOLS.index(letter) for letter in blosum.alphabet]
        np.asarray(scores)[np.ix_(known, known)] = blosum
        aligner.substitution_matrix = scores
    if local:
        aligner.mode = "local"
    return aligner


def align(first: str, second: str, aligner: Any) -> AlignedPair:
    """The best alignment of two upper-case sequences. Nothing is aligned if either is empty."""
    first, second = first.translate(_AS_SYMBOL), second.translate(_AS_SYMBOL)
    partner = np.full(len(first), -1)
    best = next(iter(aligner.align(first, second)), None) if first and second else None
    if best is None:
        return AlignedPair(partner, 0, 0.0)
    for (start, stop), (other_start, other_stop) in zip(*best.aligned, strict=True):
        partner[start:stop] = np.arange(other_start, other_stop)
    identical = sum(first[i] == second[j] for i, j in enumerate(partner.tolist()) if j >= 0)
    return AlignedPair(partner, identical, best.score)


def are_related(first: str, second: str, alphabet: Alphabet) -> bool:
    """Whether two sequences are homologous.

    They are if most of `first` is nearly identical to part of `second`, or if they align far better
    than they do with `first` shuffled.
    """
    aligner = homology_aligner(alphabet, local=True)
    pairing = align(first, second, aligner)
    if pairing.identity >= 0.8 and pairing.aligned >= 0.7 * len(first):
        return True
    random = np.random.default_rng(0)
    shuffles = ("".join(random.permutation(list(first))) for _ in range(40))
    chance = [align(shuffle, second, aligner).score for shuffle in shuffles]
    return bool(pairing.score > np.mean(chance) + 6 * np.std(chance))


def likely_rows(alignment: Alignment, sequences: list[str], count: int = 8) -> list[int]:
    """A shortlist of the rows that may be closest to `sequences`, found without aligning.

    It holds row 0 and the `count` rows that share the most k-mers with them, in rising order.
    """
    size = alignment.alphabet.size
    width = min(int(np.log(400_000) / np.log(size)), alignment.length)
    is_known = np.zeros(size**width, bool)
    for sequence in sequences:
        codes = codes_of(sequence, alignment.alphabet)
        is_letter = (codes != NOT_A_LETTER) & (codes >= alignment.alphabet.residues.start)
        is_whole = _words(~is_letter[None], 2, width) == 0
        is_known[_words(codes[None], size, width)[is_whole]] = True
    blocks = np.array_split(alignment.codes, alignment.codes.size // 200_000 + 1)
    shared = np.concatenate([is_known[_words(block, size, width)].sum(axis=1) for block in blocks])
    return sorted({0, *np.argsort(-shared, kind="stable")[:count].tolist()})


def _words(codes: np.ndarray, base: int, width: int) -> Ints:
    """Each run of `width` codes along the rows, as one number."""
    count = max(codes.shape[1] - width + 1, 0)
    words = np.zeros((len(codes), count), np.int32)
    for offset in range(width):
        words *= base
        words += codes[:, offset : offset + count]
    return words
