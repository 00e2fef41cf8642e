"""Choosing the query: the sequence whose residues name the columns."""

import difflib
import re
from dataclasses import dataclass

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Ints
from phylocore.domain.errors import AmbiguityError, InputError, Question
from phylocore.family.alignments import AlignmentFile, Residues, without_gaps
from phylocore.family.pairwise import align, are_related, follow, homology_aligner, likely_rows
from phylocore.formats import limits
from phylocore.formats.alignments.read import read_records
from phylocore.formats.alignments.records import first_word
from phylocore.formats.letters import NOT_A_LETTER, codes_of, respelled
from phylocore.formats.notes import Notes, examples, shortened
from phylocore.formats.source import Source

_ACCESSION_EXTRAS = re.compile(r"^UNIREF[0-9]+_|\.[0-9]+$")
_MOST_OFFERED = 40


@dataclass(frozen=True, eq=False)
class Query:
    """The sequence whose residues name the columns.

    `chains` and `headers` have one entry for each chain. `row` is the query's row in the alignment,
    or None if the alignment lacks it.
    """

    name: str
    row: int | None
    chains: list[Residues]
    headers: list[str]

    def label(self, index: int) -> str:
        """The name of a chain in messages: "the query", or "chain B of the query" in a complex."""
        return f"chain {chr(ord('A') + index)} of " * (len(self.chains) > 1) + "the query"

    def chain_of_columns(self) -> Ints:
        """The chain (from 0) that each match column belongs to."""
        return np.repeat(range(len(self.chains)), [len(chain.position) for chain in self.chains])

    def positions_of_chain(self, index: int) -> Ints:
        """Each match column's position in one chain's sequence; −1 at gaps and in other chains."""
        position = np.concatenate([chain.position for chain in self.chains])
        return np.where(self.chain_of_columns() == index, position, -1)

    def in_columns(self, values: list[Ints]) -> Ints:
        """Spread one value for each residue of each chain over the columns, with 0 at gaps."""
        pairs = zip(values, self.chains, strict=True)
        return np.concatenate([np.append(own, 0)[chain.position] for own, chain in pairs])

    def codes(self, alphabet: Alphabet) -> Codes:
        """The query's letter code in each match column, with 0 at gaps."""
        codes = self.in_columns([codes_of(chain.letters, alphabet) for chain in self.chains])
        return codes.astype(np.uint8)


def query_of_row(file: AlignmentFile, row: int) -> Query:
    """The `Query` made from one row of an alignment."""
    chains = file.residues(row)
    # One header cannot give the range of several chains.
    header = file.records.headers[row] if len(chains) == 1 else ""
    return Query(file.alignment.names[row], row, chains, [header] * len(chains))


def choose_query(
    file: AlignmentFile, name: str | None, guides: dict[str, list[str]], notes: Notes
) -> Query:
    """The query, chosen from the alignment's rows.

    It is the row called `name`, if a name is given. Otherwise it is the row closest to the first
    guide that has sequences, or failing that the first row. A guide is another of the family's
    files: `guides` maps words for it, such as "the structure", to its sequences.
    """
    guide = next((guide for guide, sequences in guides.items() if sequences), None)
    if name is not None:
        row, reason = _named_row(file, name), "as asked"
    elif guide:
        row, reason = closest_row(file, guides[guide]), f"the row that best matches {guide}"
    else:
        row, reason = 0, "the first row"
    query = query_of_row(file, row)
    notes.add(f"The query in {file.name} is {shortened(query.name)}, {reason}.")
    return query


def _named_row(file: AlignmentFile, name: str) -> int:
    names, headers, name = file.alignment.names, file.records.headers, name.strip()
    if name in names:
        return names.index(name)
    rows = [row for row, header in enumerate(headers) if name in (header, first_word(header))]
    if len(rows) == 1:
        return rows[0]
    if rows:
        raise InputError(
            f"{file.name} has {len(rows)} different sequences named {shortened(name)}, so the "
            f"query is ambiguous. Choose one of {examples([names[row] for row in rows])}."
        )
    rows = _rows_of_protein(file, name)
    if len(rows) == 1:
        return rows[0]
    if rows:
        text = f"{shortened(name)} has {len(rows):,} rows in {file.name}. Which is the query?"
        answers = tuple((names[row], names[row]) for row in rows[:_MOST_OFFERED])
        raise AmbiguityError(Question(text, "query", answers))
    nearest = [other for other in names if name.lower() in other.lower()]
    nearest = nearest or difflib.get_close_matches(name, names[:20_000], cutoff=0.3)
    raise InputError(
        f"{file.name} has no sequence named {shortened(name)}. The nearest names are "
        f"{examples(nearest or names)}. Give one in full, or add the protein with --query-sequence."
    )


def _rows_of_protein(file: AlignmentFile, name: str) -> list[int]:
    """The rows that have this name without its range, or this accession.

    Case and an accession's version are ignored.
    """

    def spellings(row_name: str) -> list[str]:
        protein = row_name.partition("/")[0]
        parts = [protein, *protein.split("|"), file.records.accessions.get(row_name, "")]
        return [_ACCESSION_EXTRAS.sub("", part.upper()) for part in parts if part]

    wanted = _ACCESSION_EXTRAS.sub("", name.upper())
    return [row for row, own in enumerate(file.alignment.names) if wanted in spellings(own)]


def closest_row(file: AlignmentFile, sequences: list[str]) -> int:
    """The earliest of the rows with the most residues identical to one of the sequences."""
    aligner = homology_aligner(file.alignment.alphabet, local=True)

    def identical(row: int) -> int:
        return sum(
            max(align(chain.letters, sequence, aligner).identical for sequence in set(sequences))
            for chain in file.residues(row)
        )

    return max(likely_rows(file.alignment, sequences), key=identical)


def read_query_sequence(
    source: Source, file: AlignmentFile, name: str | None, notes: Notes
) -> Query:
    """The query given in a file of its own, aligned to the match columns.

    The file holds one sequence for each chain. Each is aligned to the row called `name`, or else to
    the closest row, and takes its columns from that row. Raises InputError if the two are
    unrelated.
    """
    alphabet, records = file.alignment.alphabet, read_records(source, notes)
    sequences = [respelled(without_gaps(row), alphabet) for row in records.rows]
    limits.RESIDUES.check(max(map(len, sequences)), source.name)
    if len(sequences) != file.chain[-1] + 1:
        raise InputError(
            f"{source.name} holds {len(sequences):,} sequences. Give a FASTA file with one "
            f"sequence for each chain of the query ({file.chain[-1] + 1})."
        )
    if NOT_A_LETTER in codes_of("".join(sequences), alphabet):
        raise InputError(f"{source.name} has characters outside {alphabet.letters}. Remove them.")
    row = closest_row(file, sequences) if name is None else _named_row(file, name)
    guide = shortened(file.alignment.names[row])
    chains = []
    for index, (sequence, residues) in enumerate(zip(sequences, file.residues(row), strict=True)):
        if not residues.letters or not are_related(residues.letters, sequence, alphabet):
            raise InputError(
                f"The sequence in {source.name} is no closer than chance to {guide} in "
                f"{file.name}. Give a member of this family."
            )
        codes = file.alignment.codes[:, file.chain == index]
        chains.append(_aligned_in(sequence, residues, codes, alphabet))
    query = Query(first_word(records.headers[0]) or "query", None, chains, records.headers)
    if not alphabet.has_gap and any((chain.position < 0).any() for chain in chains):
        raise InputError(f"{source.name} leaves gaps, which {alphabet.letters} lacks. Complete it.")
    if np.array_equal(query.codes(alphabet), file.alignment.codes[row]):
        notes.add(f"The query is {guide}, numbered as the sequence in {source.name}.")
        return Query(file.alignment.names[row], row, chains, records.headers)
    notes.add(f"The query is the sequence in {source.name}, aligned in through {guide}.")
    return query


def _aligned_in(sequence: str, guide: Residues, codes: Codes, alphabet: Alphabet) -> Residues:
    aligner = homology_aligner(alphabet, local=False)
    pairing = align(guide.letters, sequence, aligner)
    if pairing.identical < len(guide.letters):
        # A mere relative may lack columns that the sequence has.
        guide = _with_gaps_filled(guide, codes, alphabet)
        pairing = align(guide.letters, sequence, aligner)
    return Residues(sequence, follow(guide.position, pairing.partner))


def _with_gaps_filled(row: Residues, codes: Codes, alphabet: Alphabet) -> Residues:
    """The row with each gap filled by its column's commonest letter, unless that is the gap."""
    letters, position, used = "", row.position.copy(), 0
    for column, at in enumerate(row.position):
        if at >= 0:
            letters, used = letters + row.letters[used : at + 1], at + 1
        elif commonest := np.bincount(codes[:, column]).argmax():
            letters += alphabet.letters[commonest]
        else:
            continue
        position[column] = len(letters) - 1
    return Residues(letters + row.letters[used:], position)
