"""MEGA's own format, sequential or interleaved."""

import re
from collections import defaultdict

from phylocore.formats.alignments.records import Records, with_usual_symbols
from phylocore.formats.notes import Notes

_COMMAND = re.compile(r"^[ \t]*(?:![^;]*+;|title\b.*)", re.IGNORECASE | re.MULTILINE)
_COMMENT = re.compile(r'\[[^\[\]]*\]|"[^"\n]*"')
_SYMBOL = re.compile(r"\b(indel|missing|identical|matchchar)\s*=\s*(\S)", re.IGNORECASE)
_GROUP = re.compile(r"_?\{[^{}]*\}$")


def parse_mega(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of a MEGA file, in upper case and without the `{group}` after a name."""
    symbols = {
        name.lower(): mark for name, mark in _SYMBOL.findall("".join(_COMMAND.findall(text)))
    }
    pieces: dict[str, list[str]] = defaultdict(list)
    # The first two parts are what precedes #MEGA, and that word itself.
    for entry in re.split(r"\n[ \t]*#", "\n" + _COMMAND.sub("", text))[2:]:
        name, *letters = _COMMENT.sub("", entry).split() or [""]
        pieces[_GROUP.sub("", name)] += letters
    rows = ["".join(piece).upper() for piece in pieces.values()]
    same = symbols.get("identical") or symbols.get("matchchar", ".")
    gap, missing = symbols.get("indel", ""), symbols.get("missing", "")
    return Records(list(pieces), with_usual_symbols(rows, gap, missing, same))
