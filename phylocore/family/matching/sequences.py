"""Sequences to be scored under a family's model."""

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import GAP
from phylocore.domain.arrays import Codes
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.family.alignments import without_gaps
from phylocore.family.alphabets import encode_rows
from phylocore.family.match_columns import match_characters
from phylocore.family.names import unique_names
from phylocore.family.pairwise import align, homology_aligner
from phylocore.formats import limits
from phylocore.formats.alignments.read import read_records
from phylocore.formats.alignments.records import Records
from phylocore.formats.letters import respelled
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source

MIN_COVERAGE = 0.3


def read_sequences(source: Source, family: Family) -> Alignment:
    """The sequences in the family's kept columns.

    Rows as long as the input's match columns, or as the kept ones, are taken as aligned.
    Any others are aligned to the query.
    """
    unused = Notes()
    records = read_records(source, unused)
    characters = _as_aligned(records, family, source.name)
    if characters is None:
        characters = _aligned_to_query(records, family, source.name)
    alphabet = family.alignment.alphabet
    codes, _ = encode_rows(characters, records.headers, alphabet, source.name, unused)
    return Alignment(unique_names(records.headers, codes, unused), codes, alphabet)


def _as_aligned(records: Records, family: Family, source_name: str) -> Codes | None:
    try:
        characters, _ = match_characters(records, source_name, Notes())
    except InputError:
        return None
    if characters.shape[1] == family.input_length:
        return characters.take(family.numbering.column - 1, axis=1)
    return characters if characters.shape[1] == family.alignment.length else None


def _aligned_to_query(records: Records, family: Family, source_name: str) -> Codes:
    alphabet, length = family.alignment.alphabet, family.alignment.length
    aligner = homology_aligner(alphabet, local=False)
    columns = np.flatnonzero(family.numbering.has_residue)
    query = alphabet.decode(family.query[columns])
    characters = np.full((len(records.rows), length), ord(GAP), np.uint8)
    for row, (header, text) in enumerate(zip(records.headers, records.rows, strict=True)):
        sequence = respelled(without_gaps(text), alphabet)
        limits.RESIDUES.check(len(sequence), source_name)
        pairing = align(query, sequence, aligner)
        if pairing.aligned < MIN_COVERAGE * len(query):
            raise InputError(
                f"{source_name}: sequence {shortened(header)} aligns to only {pairing.aligned} of "
                f"the query's {len(query)} residues. Remove it, or give the sequences aligned to "
                f"the family's {family.input_length} columns."
            )
        letters = np.frombuffer((sequence + GAP).encode(), np.uint8)
        characters[row, columns] = letters[pairing.partner]
    return characters
