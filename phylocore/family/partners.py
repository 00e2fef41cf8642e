"""Joining the alignments of two interacting proteins, species by species."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.arrays import Ints
from phylocore.domain.errors import InputError
from phylocore.family.alignments import AlignmentFile
from phylocore.family.query import Query
from phylocore.formats.notes import Notes, counted, examples

_NAME, _ENDING = "name", "name ending (_SPECIES)"
# What two rows may share. NCBI's headers end in [Genus species], and a genus alone will not do.
# UniProt's mnemonics that start with 9, such as 9BACT, stand for whole clades; an ending with more
# than two digits is a locus tag.
_SPECIES_TAGS = {
    "taxon number (OX=)": re.compile(r"\b(?:OX|TaxID|taxon)[=:]([0-9]+)"),
    "organism name": re.compile(
        r"\b(?:OS|Tax)=(.+?)(?=\s+\w+=|$)|\[organism=([^]]+)\]|\s\[(\[?[A-Z][a-z]+\]? [^][=]+)\]$"
    ),
    _ENDING: re.compile(r"^(?!UniRef)\S*_([A-Z](?!\w*[0-9]{3})[A-Z0-9]{1,9})(?=[/|\s]|$)"),
    _NAME: re.compile(r"^(\S+?)(?:/[0-9]+-[0-9]+)?(?:\s|$)"),
}
# Endings are species only if there are this many, or one for every so many rows.
_MANY_SPECIES, _MOST_ROWS_A_SPECIES = 20, 3


@dataclass(frozen=True, eq=False)
class Partners:
    """`rows` is (2, n): each pair's row in the first file and in the second."""

    rows: Ints
    notes: tuple[str, ...]


def pair_by_species(
    files: tuple[AlignmentFile, AlignmentFile], queries: tuple[Query, Query]
) -> Partners:
    """Each species gives one pair: of its paralogues, the one most like the query in each file.

    The two queries are always paired with each other, and come first.
    """
    by_tag = {tag: [_rows_by_species(file, tag) for file in files] for tag in _SPECIES_TAGS}
    # Names such as seq1 may be alike by chance, which shows if their species differ.
    if any(_contradicts(by_tag[_NAME], species) for species in by_tag.values()):
        del by_tag[_NAME]
    tag = max(by_tag, key=lambda tag: len(by_tag[tag][0].keys() & by_tag[tag][1].keys()))
    species = by_tag[tag]
    shared = [name for name in species[0] if name in species[1]]
    # Two queries of one name, as ColabFold's 101, do not make the other rows pairs.
    if len(shared) < 1 + (tag == _NAME):
        raise InputError(
            f"{files[0].name} and {files[1].name} cannot be paired: they have no species or names "
            f"in common. Their rows are named like {examples(files[0].records.headers, 1)} and "
            f"{examples(files[1].records.headers, 1)}. Give each row its species (OX=, OS=, "
            "NAME_SPECIES or [Genus species]) or its partner's name, or give one alignment that is "
            "already joined."
        )
    best = [
        _closest_to_query(file, query, [rows[name] for name in shared])
        for file, query, rows in zip(files, queries, species, strict=True)
    ]
    first, second = queries
    pairs = [(a, b) for a, b in zip(*best, strict=True) if a != first.row and b != second.row]
    if first.row is not None and second.row is not None:
        pairs.insert(0, (first.row, second.row))
    rows, notes = np.array(pairs, int).reshape(-1, 2).T, Notes()
    notes.add(f"Paired {counted(len(pairs), 'row')} by {tag}, one for each.")
    for file, own, kept in zip(files, species, rows, strict=True):
        _report_unpaired(file, own, shared, kept, notes)
    return Partners(rows, tuple(notes.lines))


def join_partners(
    files: tuple[AlignmentFile, AlignmentFile], queries: tuple[Query, Query], rows: Ints
) -> tuple[Alignment, Query]:
    """The paired `rows` side by side, under the first file's names, and the joined query."""
    left, right = (file.alignment.take_rows(own) for file, own in zip(files, rows, strict=True))
    joined = Alignment(left.names, np.hstack([left.codes, right.codes]), left.alphabet)
    first, second = queries
    row = None if first.row is None or second.row is None else 0
    return joined, Query(
        first.name, row, first.chains + second.chains, first.headers + second.headers
    )


def _rows_by_species(file: AlignmentFile, tag: str) -> dict[str, list[int]]:
    rows = defaultdict(list)
    for row, header in enumerate(file.records.headers):
        if file.records.has_names and (found := _SPECIES_TAGS[tag].search(header[:2000])):
            rows[found[found.lastindex or 0]].append(row)
    needed = min(_MANY_SPECIES, sum(map(len, rows.values())) / _MOST_ROWS_A_SPECIES)
    return {} if tag == _ENDING and len(rows) < needed else rows


def _contradicts(names: list[dict[str, list[int]]], species: list[dict[str, list[int]]]) -> bool:
    first, second = ({row: key for key, rows in own.items() for row in rows} for own in species)
    pairs = [(rows[0], names[1][name][0]) for name, rows in names[0].items() if name in names[1]]
    return any(first[a] != second[b] for a, b in pairs if a in first and b in second)


def _closest_to_query(file: AlignmentFile, query: Query, groups: list[list[int]]) -> list[int]:
    alphabet = file.alignment.alphabet
    codes = query.codes(alphabet)
    same = (file.alignment.codes == codes) & (codes >= alphabet.residues.start)
    identical = same.sum(axis=1).tolist()
    return [max(rows, key=lambda row: (identical[row], row == query.row)) for rows in groups]


def _report_unpaired(
    file: AlignmentFile, species: dict[str, list[int]], shared: list[str], kept: Ints, notes: Notes
) -> None:
    dropped = set(range(file.alignment.depth)) - set(kept.tolist())
    named = dropped.intersection(row for rows in species.values() for row in rows)
    paralogues = dropped.intersection(row for name in shared for row in species[name])
    if dropped:
        notes.add(
            f"Dropped {counted(len(dropped), 'unpaired row')} of {file.name}: "
            f"{len(dropped) - len(named):,} with no species, {len(named) - len(paralogues):,} from "
            f"species that the other file lacks, and {counted(len(paralogues), 'paralogue')} less "
            "like the query than the one kept."
        )
