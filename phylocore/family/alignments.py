"""An alignment's rows and match columns, before any filtering."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Ints, Mask
from phylocore.domain.errors import InputError
from phylocore.family.alphabets import encode_rows
from phylocore.family.match_columns import is_match, match_characters
from phylocore.family.names import unique_names
from phylocore.formats import limits
from phylocore.formats.alignments.read import read_records
from phylocore.formats.alignments.records import Records
from phylocore.formats.letters import GAPS, respelled
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source


@dataclass(frozen=True, eq=False)
class Residues:
    """A sequence without gaps, and its position (from 0; −1 for none) in each match column."""

    letters: str
    position: Ints


@dataclass(frozen=True, eq=False)
class AlignmentFile:
    """All rows and match columns of a file. `chain` gives each column's chain, from 0."""

    name: str
    alignment: Alignment
    chain: Ints
    records: Records
    match: Mask | None

    def match_offsets(self, row: int) -> Ints:
        """Where the match columns lie in a row as the file spells it."""
        text = self.records.rows[row]
        return np.flatnonzero(is_match(text) if self.match is None else self.match)

    def residues(self, row: int) -> list[Residues]:
        """A row's sequence, inserts included, in each chain."""
        text, offsets = self.records.rows[row], self.match_offsets(row)
        starts = [0, *offsets[1:][np.diff(self.chain) > 0], len(text)]
        chains = []
        for chain in range(len(starts) - 1):
            piece = text[starts[chain] : starts[chain + 1]]
            is_residue = np.array([letter not in GAPS for letter in piece])
            position = np.where(is_residue, np.cumsum(is_residue) - 1, -1)
            letters = respelled(without_gaps(piece), self.alignment.alphabet)
            limits.RESIDUES.check(len(letters), self.name)
            chains.append(Residues(letters, position[offsets[self.chain == chain] - starts[chain]]))
        return chains


def without_gaps(row: str) -> str:
    return row.translate(dict.fromkeys(GAPS.encode()))


def read_alignment(source: Source, alphabet: Alphabet | None, notes: Notes) -> AlignmentFile:
    records = read_records(source, notes)
    characters, match = match_characters(records, source.name, notes)
    codes, alphabet = encode_rows(characters, records.headers, alphabet, source.name, notes)
    alignment = Alignment(unique_names(records.headers, codes, notes), codes, alphabet)
    chain = _chains(records.chain_lengths, alignment.length, source.name, notes)
    return AlignmentFile(source.name, alignment, chain, records, match)


def _chains(lengths: tuple[int, ...], length: int, source_name: str, notes: Notes) -> Ints:
    if len(lengths) < 2:
        return np.zeros(length, int)
    stated = " + ".join(map(str, lengths))
    if sum(lengths) != length or 0 in lengths or len(lengths) > 26:
        raise InputError(
            f"{source_name}: the # line gives chains of {shortened(stated)} columns, but the rows "
            f"have {length:,}. Correct that line (at most 26 chains), or remove it."
        )
    notes.add(f"{source_name} is a complex of {len(lengths)} chains, with {stated} columns.")
    return np.repeat(np.arange(len(lengths)), lengths)
