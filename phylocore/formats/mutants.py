"""Parsing mutants as people and programs write them. docs/file-formats.md lists the spellings."""

import functools
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from Bio.Data.IUPACData import protein_letters_3to1

from phylocore.domain.alphabet import Alphabet
from phylocore.formats.letters import respelled

_ONE_LETTER = {name.upper(): letter for name, letter in protein_letters_3to1.items()} | {"TER": "*"}
_NAME = "|".join([*_ONE_LETTER, "DEL"])
_OLD = rf"(?P<old>{_NAME}|[A-Z])"
_NEW = rf"(?P<new>{_NAME}|[A-Z*=_-])"
_NUMBER = "[0-9]{1,12}"
_CHAIN = "(?:(?P<chain>[A-Z]):)?"
# Changes may also follow one another with nothing between them.
_END = r"(?:[\s:,;/+&|._-]+(?:AND\s+)?|(?=[A-Z][0-9]+[A-Z])|$)"
_SPELLINGS = [
    re.compile(spelling + _END)
    for spelling in (
        # PDBFixer's LYS-50-ARG, and Lys50>Arg or K 50 R. This spelling is tried first, so that
        # its dashes are not read as minus signs.
        rf"{_CHAIN}{_OLD}[ _-]?(?P<number>{_NUMBER})[ _>→-]{{1,4}}{_NEW}(?![A-Z]*[0-9])",
        rf"{_CHAIN}{_OLD}(?P<number>-?{_NUMBER}){_NEW}",  # K50R, Lys50Arg
        rf"(?P<old>[A-Z])(?P<chain>[A-Z])(?P<number>-?{_NUMBER}){_NEW}",  # FoldX: KA50R
        rf"{_CHAIN}(?P<number>{_NUMBER}){_OLD}-?[>→]{_NEW}",  # 50K>R
    )
]
_PLAIN, _PLAIN_JOINERS = re.compile(r"[A-Z][0-9]+[A-Z]"), ":,;/+ _-&"
_WILD_TYPE = re.compile(r"_?WT|WILD([ _-]?TYPE)?|P\.\(?=\)?")
# What HGVS puts before a protein change: an accession, or ClinVar's whole name of the variant.
_BEFORE_HGVS = re.compile(r"(?:\S+:)?C\.\S+\s+(?=\(?P\.)|(?![A-Z]:|P\.)[\w.()-]{2,}[: ] ?(?=P\.)")
# Changes on different alleles, or of unknown phase, are not one mutant.
_SEVERAL_ALLELES = re.compile(r"\]\s*;\s*\[|\(;\)")
_HGVS_MARKS = re.compile(r"(?<![A-Z0-9])P\.|[][(){}'\"]")
_SITE = re.compile(rf"({_NAME}|[A-Z])?[ _-]?({_NUMBER})(?:\.0)?")


class Change(NamedTuple):
    """One substitution as written: residue `number` goes from the letter `old` to `new`.

    `chain` counts from 0. `old` is empty if the text does not give it.
    """

    chain: int
    number: int
    old: str
    new: str


def parse_column(cells: Sequence[str], alphabet: Alphabet) -> list[list[Change] | None]:
    """The result of `parse_changes` for each cell of a table's column.

    A long mutational scan repeats a few thousand plain changes such as K50R, so each of those is
    parsed only once.
    """

    @functools.cache
    def plain(text: str) -> Change | None:
        changes = _PLAIN.fullmatch(text) and parse_changes(text, alphabet)
        return changes[0] if changes else None

    joiner = max(_PLAIN_JOINERS, key="".join(cells).count)
    found: list[Any] = [[*map(plain, cell.split(joiner))] for cell in cells]
    return [
        changes if all(changes) else parse_changes(cell, alphabet)
        for cell, changes in zip(cells, found, strict=True)
    ]


def parse_changes(text: str, alphabet: Alphabet) -> list[Change] | None:
    """The changes of one mutant, such as `K50R:A51G`, or None if the text is not wholly a mutant.

    The wild type gives an empty list. A change that names no chain is in the first chain.
    """
    text = text.strip().upper().replace("%3D", "=")
    if _WILD_TYPE.fullmatch(text):
        return []
    if _SEVERAL_ALLELES.search(text):
        return None
    if (before := _BEFORE_HGVS.match(text)) and not parse_changes(before[0], alphabet):
        text = text[before.end() :]
    text = _HGVS_MARKS.sub("", text)
    changes, end = [], 0
    while end < len(text):
        for spelling in _SPELLINGS:
            if found := spelling.match(text, end):
                break
        else:
            return None
        old, new = _letter(found["old"], alphabet), _letter(found["new"], alphabet)
        chain = ord(found["chain"] or "A") - ord("A")
        changes.append(Change(chain, int(found["number"]), old, old if new == "=" else new))
        end = found.end()
    return changes or None


def parse_letter(text: str, alphabet: Alphabet) -> str | None:
    """The letter of a cell such as `K` or `Lys`, `*` for a stop, and None for anything else."""
    letter = _letter(text.upper().replace("STOP", "*"), alphabet)
    return (
        letter if len(letter) == 1 and letter in f"{alphabet.letters[alphabet.residues]}*" else None
    )


def parse_site(text: str, alphabet: Alphabet) -> tuple[int, str] | None:
    """The number and letter of a cell such as `K50` or `Lys50`, or None if it names no site.

    The letter is empty for a bare number.
    """
    found = _SITE.fullmatch(text.upper())
    return (int(found[2]), _letter(found[1] or "", alphabet)) if found and text[0] != "-" else None


@functools.lru_cache(1024)
def _letter(name: str, alphabet: Alphabet) -> str:
    return respelled(_ONE_LETTER.get(name, name), alphabet)
