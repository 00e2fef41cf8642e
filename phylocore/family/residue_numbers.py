"""The query's residue numbers, from its header or from the other files."""

import re
from collections.abc import Mapping

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Ints
from phylocore.domain.errors import InputError
from phylocore.family.inputs import ReadOptions
from phylocore.family.matching.structure import align_to_chain
from phylocore.family.pairwise import BLANK, align, follow, make_aligner
from phylocore.family.query import Query
from phylocore.family.scans.read import MutantFile
from phylocore.formats.alignments.records import first_word
from phylocore.formats.notes import Notes, examples, shortened
from phylocore.formats.structures.chain import Chain

_RANGE = re.compile(r"/([0-9]{1,9})-([0-9]{1,9})$")
# Part of a note, which the findings and the page on mutants look for.
BY_TABLE = "by the mutant table's wild-type letters"
_BY_COUNTING = "by counting its letters"
_SAME_PROTEIN = 0.9
_WIDEST_TABLE = 20_000


def number_query(
    query: Query,
    alphabet: Alphabet,
    options: ReadOptions,
    table: MutantFile | None,
    chains: list[Chain],
    notes: Notes,
) -> tuple[Ints, Ints]:
    """The query's residue number in each match column, and the mutant table's number for it.

    The query's numbers come from the first of these that applies: `options.first_residue`, a range
    in its header that fits its length, the table's wild-type letters, the structure's `chains`
    (only if the header's range does not fit), or counting from 1. So the two results differ only
    where the option or the header states numbers that the table does not use. Both are 0 at the
    query's gaps.
    """
    own: list[Ints] = []
    in_table: list[Ints] = []
    for index, (residues, header) in enumerate(zip(query.chains, query.headers, strict=True)):
        letters, span = residues.letters, _header_range(header)
        first, step = (span.start, span.step) if span else (1, 1)
        stated = "as in its header" if span and len(span) == len(letters) else ""
        if index == 0 and options.first_residue is not None:
            first, step, stated = options.first_residue, 1, "as asked"
        counted: Ints = first + step * np.arange(len(letters))
        fitted = _fit_table(table, index, letters, counted, alphabet, notes) if table else None
        if stated:
            numbers, origin = counted, stated
        elif fitted is not None:
            numbers, origin = fitted, BY_TABLE
        elif span and (aligned := _structure_numbers(letters, chains)) is not None:
            numbers, origin = aligned, "by aligning it to the structure"
        else:
            numbers, origin = 1 + np.arange(len(letters)), _BY_COUNTING
        if span and not stated:
            _report_unfilled(header, len(letters), len(span), origin != _BY_COUNTING, notes)
        if letters:
            label = query.label(index)
            notes.add(f"Numbered {label} from {numbers[0]} to {numbers[-1]}, {origin}.")
        own.append(numbers)
        in_table.append(numbers if fitted is None else fitted)
    return query.in_columns(own), query.in_columns(in_table)


def _report_unfilled(header: str, count: int, span: int, is_solved: bool, notes: Notes) -> None:
    remedy = " For its true numbers, give --query-sequence, a structure or a mutant table."
    notes.add(
        f"The query {shortened(first_word(header))} has {count:,} letters but its header's range "
        f"spans {span:,}, as when inserts were stripped earlier, so the range cannot number it."
        + remedy
        * (not is_solved),
        warn=not is_solved,
    )


def _header_range(header: str) -> range | None:
    if found := _RANGE.search(first_word(header)):
        start, end = int(found[1]), int(found[2])
        return range(start, end + 1) if start <= end else range(start, end - 1, -1)
    return None


def _structure_numbers(letters: str, chains: list[Chain]) -> Ints | None:
    """The structure's number for each of the letters, or None if no chain is the same protein."""
    if not chains:
        return None
    pairing, chain = max(
        ((align_to_chain(c, letters), c) for c in chains), key=lambda fit: fit[0].score
    )
    if pairing.identity < _SAME_PROTEIN:
        return None
    return _completed(follow(pairing.partner, chain.numbers), pairing.partner)


def _completed(numbers: Ints, partner: Ints) -> Ints | None:
    """The numbers, with each unaligned position counted on from an aligned one.

    The result is None if nothing is aligned, or if the numbers do not rise throughout.
    """
    aligned, positions = np.flatnonzero(partner >= 0), np.arange(len(numbers))
    if not len(aligned):
        return None
    anchor = aligned[np.maximum(np.searchsorted(aligned, positions, side="right") - 1, 0)]
    completed = numbers[anchor] + positions - anchor
    return completed if (np.diff(completed) > 0).all() else None


def spelled_out(wild_type: Mapping[int, str]) -> tuple[str, int]:
    """A table's wild-type letters as one sequence, and the residue number at which it starts.

    Numbers that the table lacks become `BLANK`. Those far from the median are left out.
    """
    middle = sorted(wild_type)[len(wild_type) // 2]
    near = [number for number in wild_type if abs(number - middle) < _WIDEST_TABLE / 2]
    first = min(near)
    return "".join(wild_type.get(at, BLANK) for at in range(first, max(near) + 1)), first


def _fit_table(
    table: MutantFile, chain: int, letters: str, expected: Ints, alphabet: Alphabet, notes: Notes
) -> Ints | None:
    """The table's number for each residue of a chain; None if it has no mutant there."""
    if not (
        wild_type := table.wild_type(chain, dict(zip(expected.tolist(), letters, strict=True)))
    ):
        return None
    numbers = _table_numbers(letters, wild_type, expected, len(alphabet.letters[alphabet.residues]))
    if numbers is None:
        sites = [f"{letter}{number}" for number, letter in wild_type.items()]
        raise InputError(
            f"The wild-type letters in {table.name} ({examples(sites)}) fit nowhere in the query "
            "with certainty. Choose the measured protein with --query or --query-sequence, or give "
            "the table's number for its first residue as --first-residue. In a complex, name the "
            "chain, as in B:K50R."
        )
    if len(shifts := np.unique(numbers - expected)) > 1 or shifts.any():
        shift = f"{shifts[0]:+}" + f" to {shifts[-1]:+}" * (len(shifts) > 1)
        notes.add(
            f"Matched the numbering of {table.name} through its wild-type letters: it is offset "
            f"by {shift} from a count that starts at {expected[0]}."
        )
    return numbers


def _table_numbers(
    letters: str, wild_type: Mapping[int, str], expected: Ints, letter_count: int
) -> Ints | None:
    """Numbers for the query under which a table's wild-type letters fit, if there are any.

    The `expected` numbers stand unless others fit clearly better, and better than by chance.
    """

    def fit(numbers: Ints) -> tuple[int, int]:
        pairs = zip(numbers.tolist(), letters, strict=True)
        same = [wild_type[number] == letter for number, letter in pairs if number in wild_type]
        return sum(same), len(same) - sum(same)

    right, wrong = fit(expected)
    if right < len(wild_type) and (found := _aligned_numbers(letters, wild_type)) is not None:
        new_right, new_wrong = fit(found)
        by_chance = len(letters) / letter_count ** min(new_right, 50)
        is_convincing = by_chance < 0.05 and new_right >= max(
            4 * new_wrong, min(len(wild_type) / 2, 12)
        )
        if is_convincing and new_right - 2 * new_wrong > right - 2 * wrong + 1:
            return found
    return expected if right >= max(wrong, 1) else None


def _aligned_numbers(letters: str, wild_type: Mapping[int, str]) -> Ints | None:
    sequence, first = spelled_out(wild_type)
    # In a sparse table a gap must cost more than one wrong letter, or it would hide typos.
    is_dense = len(wild_type) > max(len(sequence) / 2, 15)
    aligner = make_aligner(1, -2, -1.5 if is_dense else -3.5, -0.01)
    aligner.open_internal_deletion_score = -1000  # Every residue of the query needs a number.
    partner = align(letters, sequence, aligner).partner
    return _completed(first + partner, partner)
