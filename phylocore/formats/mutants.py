"""Mutants as people write them: `K50R`, `K50R:A51G`, `B:K50R`, `p.Lys50Arg`, `wt`."""

import re
from typing import NamedTuple

from Bio.Data.IUPACData import protein_letters_3to1

from phylocore.domain.alphabet import Alphabet
from phylocore.formats.letters import respelled

_WILD_TYPE = re.compile(r"_?wt|wild([ _-]?type)?|p\.=", re.IGNORECASE)
_CHANGE = re.compile(
    r"(?:([A-Z]):)?(?:P\.\[?)?([A-Z]{3}|[A-Z])(-?[0-9]{1,12})([A-Z]{3}|[A-Z*=_-])\]?"
    r"(?:[\s:,;/+]+|$)"
)
_ONE_LETTER = {name.upper(): letter for name, letter in protein_letters_3to1.items()}


class Change(NamedTuple):
    chain: int
    number: int
    old: str
    new: str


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
