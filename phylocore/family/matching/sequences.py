"""Reading the sequences that are to be scored under a family's model."""

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import GAP
from phylocore.domain.arrays import Codes, Mask
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.family.alignments import without_gaps
from phylocore.family.alphabets import encode_rows
from phylocore.family.match_columns import match_characters
from phylocore.family.names import unique_names
from phylocore.family.pairwise import align, homology_aligner
from phylocore.family.spellings import with_dots_read, without_annotations
from phylocore.formats import limits
from phylocore.formats.alignments.read import read_records
from phylocore.formats.alignments.records import Records
from phylocore.formats.letters import respelled
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source

MIN_COVERAGE = 0.3
# A row of the right length is realigned only if it then fits the family this many nats better.
_CLEAR_GAIN = 10.0


def read_sequences(source: Source, family: Family) -> tuple[Alignment, Mask]:
    """The file's sequences in the family's kept columns, and a mask of those aligned here.

    Rows as long as the input's match columns, or as the kept ones, are taken as aligned, unless
    they have no gap and fit the family clearly better once aligned afresh. Any other rows are
    aligned to the query, and raise an InputError if they cover too little of it.
    """
    unused, alphabet = Notes(), family.alignment.alphabet
    records = with_dots_read(read_records(source, unused), None, source.name, unused)
    records = without_annotations(records, source.name, unused)
    sequences = [respelled(without_gaps(text), alphabet) for text in records.rows]
    limits.RESIDUES.check(max(map(len, sequences)), source.name)

    def encoded(characters: Codes) -> Codes:
        return encode_rows(characters, records.headers, alphabet, source.name, unused)[0]

    given, is_moved = _as_aligned(records, family, source.name), np.ones(len(sequences), bool)
    if given is None:
        characters = _aligned_to_query(sequences, family)
        _check_coverage(characters, records, family, source.name)
        codes = encoded(characters)
    else:
        codes = encoded(given)
        # A gap shows that a row is aligned. Without one, its length may be a coincidence.
        members = set(map(bytes, family.alignment.codes))
        is_moved &= [
            alphabet.has_gap and len(sequence) == len(text) and bytes(row) not in members
            for sequence, text, row in zip(sequences, records.rows, codes, strict=True)
        ]
        if is_moved.any():
            doubtful = [
                each if moved else "" for each, moved in zip(sequences, is_moved, strict=True)
            ]
            moved = encoded(_aligned_to_query(doubtful, family))
            is_moved &= _fits_better(moved, codes, family.alignment)
            codes = np.where(is_moved[:, None], moved, codes)
    return Alignment(unique_names(records.headers, codes, unused), codes, alphabet), is_moved


def _as_aligned(records: Records, family: Family, source_name: str) -> Codes | None:
    try:
        characters, _ = match_characters(records, source_name, Notes())
    except InputError:
        return None
    if characters.shape[1] == family.input_length:
        return characters.take(family.numbering.column - 1, axis=1)
    return characters if characters.shape[1] == family.alignment.length else None


def _aligned_to_query(sequences: list[str], family: Family) -> Codes:
    alphabet = family.alignment.alphabet
    aligner = homology_aligner(alphabet, local=False)
    columns = np.flatnonzero(family.numbering.has_residue)
    query = alphabet.decode(family.query[columns])
    characters = np.full((len(sequences), family.alignment.length), ord(GAP), np.uint8)
    for row, sequence in enumerate(sequences):
        letters = np.frombuffer((sequence + GAP).encode(), np.uint8)
        characters[row, columns] = letters[align(query, sequence, aligner).partner]
    return characters


def _check_coverage(characters: Codes, records: Records, family: Family, source_name: str) -> None:
    aligned, residues = (characters != ord(GAP)).sum(axis=1), family.numbering.has_residue.sum()
    for row in np.flatnonzero(aligned < MIN_COVERAGE * residues)[:1]:
        raise InputError(
            f"{source_name}: sequence {shortened(records.headers[row])} aligns to only "
            f"{aligned[row]} of the query's {residues} residues. Remove it, or give the sequences "
            f"aligned to the family's {family.input_length} columns."
        )


def _fits_better(moved: Codes, given: Codes, family: Alignment) -> Mask:
    """Which rows fit the family clearly better as realigned (`moved`) than as `given`.

    The fit is the sum of the letters' log-odds in each column. Columns that realigning empties
    count for neither version, or else a sequence would gain by shedding its worst letters.
    """
    counts = 1 + np.array([np.bincount(c, minlength=family.alphabet.size) for c in family.codes.T])
    shares = counts / counts.sum(axis=1, keepdims=True)
    odds, columns = np.log(shares / shares.mean(axis=0)), np.arange(family.length)
    new, old = ((odds[columns, codes] * (moved != 0)).sum(axis=1) for codes in (moved, given))
    return new > np.maximum(old, 0) + _CLEAR_GAIN
