"""Joining the alignments of two interacting proteins, species by species."""

import re
from collections import defaultdict
from collections.abc import Container

import numpy as np

from phylocore.compute.work import Work
from phylocore.domain.alignment import Alignment
from phylocore.domain.arrays import Ints
from phylocore.domain.errors import InputError
from phylocore.domain.pairing import Pairing
from phylocore.family.alignments import AlignmentFile
from phylocore.family.pairing.paralogues import match_paralogues
from phylocore.family.query import Query
from phylocore.formats.notes import Notes, counted, examples

_NAME, _ENDING = "name", "name ending (_SPECIES)"
# The labels in headers by which rows can be paired. NCBI's headers end in [Genus species], and a
# genus alone will not do.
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
# Name endings count as species only if a file has _MANY_SPECIES different ones, or at least one
# for every _MOST_ROWS_A_SPECIES rows.
_MANY_SPECIES, _MOST_ROWS_A_SPECIES = 20, 3
# A label with more rows than this, such as "uncultured bacterium", cannot be a single genome.
_MOST_PARALOGUES = 1000


def pair_by_species(
    files: tuple[AlignmentFile, AlignmentFile], queries: tuple[Query, Query], work: Work
) -> Pairing:
    """Pair the rows of two alignments by the species, or else the names, in their headers.

    If both queries are rows, they are paired with each other and come first. Raises InputError if
    the files have no species or names in common.
    """
    tag, by_species = _species_of_rows(files)
    first, second = (query.row for query in queries)
    own_pair = [] if first is None or second is None else [([first], [second])]
    labels = [next((name for name, rows in by_species[0].items() if first in rows), "")]
    labels, groups, crowded = labels[: len(own_pair)], list(own_pair), []
    for name in (name for name in by_species[0] if name in by_species[1]):
        left, right = (
            [row for row in rows[name] if not own_pair or row != query.row]
            for rows, query in zip(by_species, queries, strict=True)
        )
        if max(len(left), len(right)) > _MOST_PARALOGUES:
            crowded.append(name)
        elif left and right:
            labels.append(name)
            groups.append((left, right))
    if crowded and len(groups) == len(own_pair):
        raise InputError(
            f"{files[0].name} and {files[1].name} cannot be paired: {_too_crowded(crowded)}. Give "
            "each row its own species or strain."
        )
    codes = files[0].alignment.codes, files[1].alignment.codes
    found = match_paralogues(codes, [(np.array(a), np.array(b)) for a, b in groups], work)
    sizes = np.array([list(map(len, group)) for group in groups]).T
    notes, chosen = Notes(), sizes.max(axis=0)[found.species] > 1
    notes.add(f"Paired {counted(len(chosen), 'row')} by {tag}.")
    if own_pair and labels[0] and tag != _NAME and second not in by_species[1].get(labels[0], ()):
        notes.add("The two queries were paired with each other, though their species differ.")
    if chosen.any():
        notes.add(
            f"In {int((sizes.max(axis=0) > 1).sum()):,} species there were paralogues to choose "
            f"among. Their {counted(int(chosen.sum()), 'pair')} were matched by coevolution."
        )
    if crowded:
        notes.add(f"Left out some rows, because {_too_crowded(crowded)}.")
    for file, own, other, kept in zip(files, by_species, by_species[::-1], found.rows, strict=True):
        _report_unpaired(file, own, other, kept, notes)
    left_names, right_names = (
        tuple(file.alignment.names[row] for row in rows)
        for file, rows in zip(files, found.rows, strict=True)
    )
    return Pairing(
        found.rows,
        (left_names, right_names),
        tuple(labels[index] for index in found.species),
        sizes[:, found.species],
        found.confidence,
        tuple(notes.lines),
    )


def _too_crowded(species: list[str]) -> str:
    return f"over {_MOST_PARALOGUES:,} rows are too many for one species, as in {examples(species)}"


def _species_of_rows(
    files: tuple[AlignmentFile, AlignmentFile],
) -> tuple[str, list[dict[str, list[int]]]]:
    """The kind of label by which the files share most species, and each file's rows by label."""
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
    return tag, species


def join_partners(
    files: tuple[AlignmentFile, AlignmentFile], queries: tuple[Query, Query], rows: Ints
) -> tuple[Alignment, Query]:
    """The paired rows side by side, under the first file's names, and the joined query.

    `rows` is (2, n), from `pair_by_species`, which puts the queries' pair first.
    """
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
    """Whether any name that both files have belongs to a different species in each."""
    first, second = ({row: key for key, rows in own.items() for row in rows} for own in species)
    pairs = [(rows[0], names[1][name][0]) for name, rows in names[0].items() if name in names[1]]
    return any(first[a] != second[b] for a, b in pairs if a in first and b in second)


def _report_unpaired(
    file: AlignmentFile,
    species: dict[str, list[int]],
    others: Container[str],
    kept: Ints,
    notes: Notes,
) -> None:
    dropped = set(range(file.alignment.depth)) - set(kept.tolist())
    named = dropped.intersection(row for rows in species.values() for row in rows)
    paralogues = dropped.intersection(
        row for name in species if name in others for row in species[name]
    )
    if dropped:
        notes.add(
            f"Dropped {counted(len(dropped), 'unpaired row')} of {file.name}: "
            f"{len(dropped) - len(named):,} with no species, {len(named) - len(paralogues):,} from "
            f"species that the other file lacks, and {counted(len(paralogues), 'paralogue')} left "
            "over."
        )
