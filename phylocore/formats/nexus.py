"""NEXUS files, for their character matrix or their trees."""

import re
from collections.abc import Iterator

from phylocore.domain.errors import InputError
from phylocore.formats.alignments.records import Records, with_usual_symbols
from phylocore.formats.notes import Notes
from phylocore.formats.trees.newick import QUOTED, unquoted

_MARK = re.compile(rf"(?<!\w){QUOTED}|[\[;]")
_BRACKET = re.compile(r"[\[\]]")
_WORD = re.compile(rf"{QUOTED}|[^\s,]+")
_TREE_NAME = re.compile(rf"(?:{QUOTED}|[^='])*+=")
_SETTING = re.compile(r"(\w+)(?:\s*=\s*['\"]?([^\s'\"]+))?")
_AMBIGUOUS_STATE = re.compile(r"[{(][^{}()]*[})]")


def is_nexus(text: str) -> bool:
    """Whether the text starts with #NEXUS, in any case."""
    return text[:1000].lstrip()[:6].upper() == "#NEXUS"


def nexus_trees(text: str) -> tuple[list[str], dict[str, str]]:
    """Each tree as Newick text, and the first tree's TRANSLATE table from leaf label to name."""
    trees: list[str] = []
    names: dict[str, str] = {}
    for keyword, body in _commands(text):
        if keyword == "translate" and not trees:
            words = _words(body)
            names = dict(zip(words[::2], words[1::2], strict=False))
        elif keyword in ("tree", "utree") and (name := _TREE_NAME.match(body)):
            trees.append(body[name.end() :] + ";")
    return trees, names


def parse_nexus_matrix(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of the first MATRIX, in upper case. Raises `InputError` if there is none."""
    settings: dict[str, str] = {}
    taxa: list[str] = []
    matrices: list[Records] = []
    for keyword, body in _commands(text):
        if keyword in ("dimensions", "format"):
            settings.update(_SETTING.findall(body.upper()))
        elif keyword == "taxlabels":
            taxa = _words(body)
        elif keyword == "matrix":
            matrices.append(_matrix(body, settings, taxa))
    if not matrices:
        raise InputError(
            f"{source_name} is a NEXUS file with no complete MATRIX of sequences. "
            "If it holds a tree, give it as the tree."
        )
    if len(matrices) > 1:
        notes.add(f"{source_name} holds {len(matrices)} matrices; the first was taken.", warn=True)
    return matrices[0]


def _matrix(body: str, settings: dict[str, str], taxa: list[str]) -> Records:
    lines = [line.strip() for line in body.split("\n") if line.strip()]
    stated_length = settings.get("NCHAR", "")[:9]
    length = int(stated_length) if stated_length.isdecimal() else 0
    interleaved = settings.get("INTERLEAVE", "NO") != "NO"
    names: list[str] = []
    rows: list[str] = []
    row_of_name: dict[str, int] = {}
    for at, line in enumerate(lines):
        if not interleaved and rows and len(rows[-1]) < length:
            rows[-1] += _states(line)
            continue
        if "NOLABELS" in settings and taxa:
            name = taxa[(at if interleaved else len(rows)) % len(taxa)]
        else:
            label = word[0] if (word := _WORD.match(line)) else ""
            name, line = unquoted(label), line[len(label) :]
        name = "_".join(name.split())  # NEXUS holds the two spellings to be the same name.
        row = row_of_name.setdefault(name, len(rows)) if interleaved else len(rows)
        if row == len(rows):
            names.append(name)
            rows.append("")
        rows[row] += _states(line)
    symbols = (settings.get(name, "") for name in ("GAP", "MISSING", "MATCHCHAR"))
    return Records(names, with_usual_symbols(rows, *symbols))


def _states(line: str) -> str:
    """A line's letters in upper case, with `?` for each set of states such as {AG}."""
    return _AMBIGUOUS_STATE.sub("?", "".join(line.split())).upper()


def _words(body: str) -> list[str]:
    return [unquoted(word) for word in _WORD.findall(body)]


def _commands(text: str) -> Iterator[tuple[str, str]]:
    """The lower-case keyword and the rest of each command, without comments."""
    pieces, at = [], 0
    while mark := _MARK.search(text, at):
        pieces.append(text[at : mark.start()])
        at = mark.end()
        if mark[0] == "[":
            at = _comment_end(text, at)
        elif mark[0] == ";":
            keyword, body, *_ = [*"".join(pieces).split(None, 1), "", ""]
            yield keyword.lower(), body
            pieces = []
        else:
            pieces.append(mark[0])


def _comment_end(text: str, start: int) -> int:
    """The index just past the comment that is open at `start`. NEXUS comments may nest."""
    depth = 1
    for bracket in _BRACKET.finditer(text, start):
        depth += 1 if bracket[0] == "[" else -1
        if depth == 0:
            return bracket.end()
    return len(text)
