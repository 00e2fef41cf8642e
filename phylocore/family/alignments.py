"""An alignment's rows and match columns, before any filtering."""

from dataclasses import dataclass
from itertools import islice

import numpy as np

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Ints, Mask
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.family.alphabets import encode_rows
from phylocore.family.inputs import ReadOptions
from phylocore.family.match_columns import has_gaps, is_match, match_characters
from phylocore.family.names import unique_names
from phylocore.family.spellings import (
    looks_like_codons,
    preview_rows,
    translated,
    with_dots_read,
    without_annotations,
)
from phylocore.formats import limits
from phylocore.formats.alignments.read import parse_records, read_texts
from phylocore.formats.alignments.records import Records
from phylocore.formats.letters import GAPS, named_alphabet, respelled
from phylocore.formats.notes import Notes, shortened
from phylocore.formats.source import Source
from phylocore.sources.famsa import align_sequences

# The end of a note, which the report's methods text looks for.
ALIGNED_BY_FAMSA = "were aligned with FAMSA."
_MOST_OFFERED = 12


@dataclass(frozen=True, eq=False)
class Residues:
    """A sequence without gaps, and where it lies in the alignment.

    `position` gives each match column's index into `letters`, or −1 at a gap.
    """

    letters: str
    position: Ints


@dataclass(frozen=True, eq=False)
class AlignmentFile:
    """All rows and match columns of a file, before any filtering.

    `chain` gives each match column's chain, from 0. `records` holds the rows as text, inserts
    included. `match` marks the match columns in that text, and is None for A2M and A3M, where they
    lie differently in each row.
    """

    name: str
    alignment: Alignment
    chain: Ints
    records: Records
    match: Mask | None

    def match_offsets(self, row: int) -> Ints:
        """The index of each match column in a row's text, which includes inserts."""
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
    """The row's text with every gap character removed."""
    return row.translate(dict.fromkeys(GAPS.encode()))


def aligned_records(source: Source, entry: str | None, work: Work = SERIAL) -> Records | None:
    """The file's sequences as FAMSA aligns them, or None if they have gaps, and so are aligned."""
    records = parse_records(_chosen_text(source, entry, Notes()), source.name, Notes())
    return None if has_gaps(records) else align_sequences(records, source.name, work)


def read_alignment(
    source: Source, options: ReadOptions, notes: Notes, aligned: Records | None = None
) -> AlignmentFile:
    """Read an alignment's file, and find its match columns, alphabet, names and chains.

    `aligned`, from `aligned_records`, takes the place of the file's own rows. Raises AmbiguityError
    if only the user can say how the file is meant.
    """
    alphabet = named_alphabet(options.alphabet) if options.alphabet else None
    if aligned:
        notes.add(f"The sequences of {source.name} {ALIGNED_BY_FAMSA}")
    records = aligned or parse_records(
        _chosen_text(source, options.entry, notes), source.name, notes
    )
    records = with_dots_read(records, options.dots, source.name, notes)
    records = without_annotations(records, source.name, notes)
    if alphabet in (None, PROTEIN) and looks_like_codons(records):
        if alphabet is None:
            text = f"{source.name} looks like the codons of a gene. Is its protein meant?"
            answers = (
                ("protein", "translate them into protein"),
                ("dna", "analyse the nucleotides"),
            )
            raise AmbiguityError(Question(text, "alphabet", answers, preview_rows(records)))
        records = translated(records, source.name, notes)
    characters, match = match_characters(records, source.name, notes)
    codes, alphabet = encode_rows(characters, records.headers, alphabet, source.name, notes)
    alignment = Alignment(unique_names(records.headers, codes, notes), codes, alphabet)
    chain = _chains(records.chain_lengths, alignment.length, source.name, notes)
    if max(records.chain_copies, default=1) > 1:
        copies = " + ".join(map(str, records.chain_copies))
        notes.add(
            f"{source.name} was made for an oligomer of {shortened(copies)} copies, so a strong "
            "pair may touch between copies of a chain. Give the assembly as the structure."
        )
    return AlignmentFile(source.name, alignment, chain, records, match)


def _chosen_text(source: Source, entry: str | None, notes: Notes) -> str:
    texts = read_texts(source)
    if len(texts) == 1:
        return next(iter(texts.values()))
    if entry in texts:
        notes.add(f"Took alignment {shortened(entry)} of the {len(texts):,} in {source.name}.")
        return texts[entry]
    preview: list[tuple[str, ...]] = [("Alignment", "Sequences", "First name", "First sequence")]
    for name, text in islice(texts.items(), _MOST_OFFERED):
        records = parse_records(text, source.name, Notes())
        preview.append((name, f"{len(records.rows):,}", *preview_rows(records)[1]))
    answers = tuple((name, f"{name}: {first} and others") for name, _, first, _ in preview[1:])
    text = f"{source.name} holds several alignments ({len(texts):,}). Which is meant?"
    raise AmbiguityError(Question(text, "entry", answers, tuple(preview)))


def _chains(lengths: tuple[int, ...], length: int, source_name: str, notes: Notes) -> Ints:
    """Each column's chain, from the chain `lengths` on ColabFold's # line."""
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
