"""Placing substitutions in the query's kept columns."""

from collections.abc import Mapping, Sequence
from itertools import chain, count

import numpy as np

from phylocore.domain.alphabet import GAP, Alphabet
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.mutants import Mutant, MutantBatch
from phylocore.domain.numbering import Numbering
from phylocore.formats.mutants import Change, parse_changes

# Callers look for these words in a mutant's problem.
OUTSIDE = "is outside the alignment's kept columns"
_UNREADABLE = "not a substitution such as K50R or K50R:A51G"
# The kept column and the query's letter, by chain and residue number.
type Sites = Mapping[tuple[int, int], tuple[int, str]]


def parse_mutant(text: str, numbering: Numbering, alphabet: Alphabet) -> Mutant:
    """The mutant that a text such as K50R means in the given numbering.

    A bad mutant raises no error. Its `problem` says what is wrong.
    """
    [mutant] = place_mutants([parse_changes(text, alphabet)], numbering, alphabet)
    return mutant


def readings_of(text: str, family: Family) -> dict[str, Mutant]:
    """The mutants that a typed text can mean, one for each numbering that it fits.

    The keys are "the query's" and, if the mutant table's numbering gives a different mutant, "your
    table's", in that order. Raises InputError if the text fits neither.
    """
    alphabet, table = family.alignment.alphabet, family.mutants
    own = parse_mutant(text, family.numbering, alphabet)
    readings = {"the query's": own}
    if (
        table
        and table.numbering
        and (other := parse_mutant(text, table.numbering, alphabet)) != own
    ):
        readings["your table's"] = other
    if not (sound := {whose: each for whose, each in readings.items() if not each.problem}):
        why = ". Those leave out insertions and columns of mostly gaps." * (OUTSIDE in own.problem)
        raise InputError(f"{text} cannot be scored: {own.problem}{why}")
    return sound


def place_mutants(
    mutants: Sequence[list[Change] | None],
    numbering: Numbering,
    alphabet: Alphabet,
    has_aliases: bool = False,
) -> MutantBatch:
    """The mutants as kept columns and new letter codes, with a problem for each bad one.

    Each of `mutants` is a list of changes, or None if its text was unreadable. With `has_aliases`,
    each list is one change as several isoforms number it, and exactly one of those must fit the
    query.
    """
    written = list(chain.from_iterable(filter(None, mutants)))
    row = np.repeat(np.arange(len(mutants)), [len(changes or ()) for changes in mutants])
    # However long the table, it has few different changes, and each is looked up once.
    kinds, sites = dict(zip(dict.fromkeys(written), count())), _sites(numbering)
    kind = np.fromiter(map(kinds.__getitem__, written), int)
    faults = [_fault(change, sites, alphabet) for change in kinds]
    places = [
        (-1, -1, -1) if fault else _place(change, sites, alphabet)
        for change, fault in zip(kinds, faults, strict=True)
    ]
    columns, old, new = np.array(places, int).reshape(-1, 3)[kind].T
    problems = ["" if changes is not None else _UNREADABLE for changes in mutants]
    is_faulty = columns < 0
    if has_aliases:
        fitting = np.bincount(row, ~is_faulty, len(mutants))
        is_faulty &= fitting[row] == 0
        for at in np.flatnonzero(fitting > 1):
            problems[at] = "several of its isoforms' numberings fit the query"
    for at in np.flatnonzero(is_faulty):
        problems[row[at]] = problems[row[at]] or faults[kind[at]]
    order = np.argsort(row * (len(numbering.letter) + 1) + columns, kind="stable")
    row, columns, old, new = (each[order[columns[order] >= 0]] for each in (row, columns, old, new))
    repeats = (np.diff(row, prepend=-1) == 0) & (np.diff(columns, prepend=-1) == 0)
    for at in np.flatnonzero(repeats & (new != np.roll(new, 1))):
        twice = f"residue {numbering.residue[columns[at]]} is changed twice"
        problems[row[at]] = problems[row[at]] or twice
    kept = ~repeats & (old != new) & ~np.fromiter(map(bool, problems), bool)[row]
    return MutantBatch(row[kept], columns[kept], new[kept], problems)


def _sites(numbering: Numbering) -> Sites:
    keys = zip(numbering.chain.tolist(), numbering.residue.tolist(), strict=True)
    return {
        key: (column, letter)
        for column, (key, letter) in enumerate(zip(keys, numbering.letter, strict=True))
        if letter != GAP
    }


def _fault(change: Change, sites: Sites, alphabet: Alphabet) -> str:
    """Why a change cannot be scored, or "" if it can."""
    if change[:2] not in sites:
        return f"residue {change.number} {OUTSIDE}"
    if change.old not in ("", letter := sites[change[:2]][1]):
        return f"the query has {letter} at residue {change.number}, not {change.old}"
    if len(change.new) > 1 or change.new not in alphabet.letters[alphabet.residues]:
        return f"{change.new} is not a residue of the {alphabet.name} alphabet"
    return ""


def _place(change: Change, sites: Sites, alphabet: Alphabet) -> tuple[int, int, int]:
    """The column, and the codes of its old and new letters."""
    column, letter = sites[change[:2]]
    return column, alphabet.letters.find(letter), alphabet.letters.index(change.new)
