"""Placing substitutions in the query's kept columns."""

from collections.abc import Mapping

from phylocore.domain.alphabet import GAP, Alphabet
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.mutants import Mutant
from phylocore.domain.numbering import Numbering
from phylocore.formats.mutants import Change, parse_changes

OUTSIDE = "is outside the alignment's kept columns"
# The kept column and the query's letter, by chain and residue number.
type Sites = Mapping[tuple[int, int], tuple[int, str]]


def parse_mutant(text: str, numbering: Numbering, alphabet: Alphabet) -> Mutant:
    """A mutant in the query's numbering. What is wrong with it, if anything, is its `problem`."""
    return resolve(parse_changes(text, alphabet), sites_of(numbering), alphabet)


def readings_of(text: str, family: Family) -> dict[str, Mutant]:
    """What a typed mutant means in each numbering that it fits: the query's first, and then that
    of the mutant table, if it has one of its own. The keys say whose it is."""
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
        raise InputError(f"{text} cannot be scored: {own.problem}")
    return sound


def sites_of(numbering: Numbering) -> Sites:
    keys = zip(numbering.chain.tolist(), numbering.residue.tolist(), strict=True)
    return {
        key: (column, letter)
        for column, (key, letter) in enumerate(zip(keys, numbering.letter, strict=True))
        if letter != GAP
    }


def resolve(changes: list[Change] | None, sites: Sites, alphabet: Alphabet) -> Mutant:
    if changes is None:
        return Mutant(problem="not a substitution such as K50R or K50R:A51G")
    new_letters: dict[int, str] = {}
    silent = set()
    for chain, number, old, new in changes:
        if (chain, number) not in sites:
            return Mutant(problem=f"residue {number} {OUTSIDE}")
        column, letter = sites[chain, number]
        if old and old != letter:
            return Mutant(problem=f"the query has {letter} at residue {number}, not {old}")
        if len(new) > 1 or new not in alphabet.letters[alphabet.residues]:
            return Mutant(problem=f"{new} is not a residue of the {alphabet.name} alphabet")
        if new_letters.setdefault(column, new) != new:
            return Mutant(problem=f"residue {number} is changed twice")
        if new == letter:
            silent.add(column)
    columns = sorted(new_letters.keys() - silent)
    return Mutant(tuple(columns), tuple(alphabet.letters.index(new_letters[at]) for at in columns))


def resolve_aliases(changes: list[Change] | None, sites: Sites, alphabet: Alphabet) -> Mutant:
    """One change under several numberings, of which the query's must be the only one to fit."""
    readings = [resolve([alias], sites, alphabet) for alias in changes or ()]
    sound = [reading for reading in readings if not reading.problem]
    if len(sound) > 1:
        return Mutant(problem="several of its isoforms' numberings fit the query")
    return next(iter(sound + readings), None) or resolve(changes, sites, alphabet)
