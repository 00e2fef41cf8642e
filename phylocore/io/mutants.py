"""Mutants as people write them: `K50R`, `K50R:A51G`, `B:K50R`, `p.Lys50Arg`, `wt`."""

import re
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from Bio.Data.IUPACData import protein_letters_3to1

from phylocore.domain.alphabet import GAP, Alphabet
from phylocore.domain.mutants import Mutant
from phylocore.domain.numbering import Numbering
from phylocore.io.letters import respelled

OUTSIDE = "is outside the alignment's kept columns"
_WILD_TYPE = re.compile(r"_?wt|wild([ _-]?type)?|p\.=", re.IGNORECASE)
_CHANGE = re.compile(
    r"(?:([A-Z]):)?(?:P\.\[?)?([A-Z]{3}|[A-Z])(-?[0-9]{1,12})([A-Z]{3}|[A-Z*=_-])\]?"
    r"(?:[\s:,;/+]+|$)"
)
_ONE_LETTER = {name.upper(): letter for name, letter in protein_letters_3to1.items()}

# The kept column and the query's letter, by chain and residue number.
Sites: TypeAlias = Mapping[tuple[int, int], tuple[int, str]]


class Change(NamedTuple):
    chain: int
    number: int
    old: str
    new: str


def parse_mutant(text: str, numbering: Numbering, alphabet: Alphabet) -> Mutant:
    """A mutant in the query's numbering. What is wrong with it, if anything, is its `problem`."""
    return resolve(parse_changes(text, alphabet), sites_of(numbering), alphabet)


def parse_changes(text: str, alphabet: Alphabet) -> list[Change] | None:
    """None if the text is not a mutant. A change that names no chain is in the first."""
    text = text.strip().upper()
    if _WILD_TYPE.fullmatch(text):
        return []
    changes, end = [], 0
    while found := _CHANGE.match(text, end):
        old, new = (respelled(_ONE_LETTER.get(found[at]) or found[at], alphabet) for at in (2, 4))
        chain = ord(found[1] or "A") - ord("A")
        changes.append(Change(chain, int(found[3]), old, old if new == "=" else new))
        end = found.end()
    return changes if changes and end == len(text) else None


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
        if old != letter:
            return Mutant(problem=f"the query has {letter} at residue {number}, not {old}")
        if len(new) > 1 or new not in alphabet.letters[alphabet.residues]:
            return Mutant(problem=f"{new} is not a residue of the {alphabet.name} alphabet")
        if new_letters.setdefault(column, new) != new:
            return Mutant(problem=f"residue {number} is changed twice")
        if new == old:
            silent.add(column)
    columns = sorted(new_letters.keys() - silent)
    return Mutant(tuple(columns), tuple(alphabet.letters.index(new_letters[at]) for at in columns))
