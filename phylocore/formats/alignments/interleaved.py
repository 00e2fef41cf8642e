"""Stockholm, Clustal and PHYLIP: formats that may spread each sequence over several blocks."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator

from phylocore.domain.errors import InputError
from phylocore.formats.alignments.records import Records
from phylocore.formats.notes import Notes
from phylocore.formats.trees.newick import APPENDED_TREE

_COMMENTS_ABOVE = re.compile(r"(?:\s*[#;].*)*\s*")


def parse_stockholm(text: str, source_name: str, notes: Notes) -> Records:
    """The first alignment of a Stockholm file, with its RF, SS_cons, AC and DE annotations."""
    first, *rest = re.split(r"\n[ \t]*//", text)
    if more := sum("# STOCKHOLM" in part for part in rest):
        notes.add(f"{source_name} holds {more + 1:,} alignments; the first was taken.", warn=True)
    if not rest:
        notes.add(f"{source_name} lacks its closing //, so it may have been cut short.", warn=True)
    lines = first.split("\n")
    column_notes: dict[str, str] = defaultdict(str)
    descriptions: dict[str, str] = defaultdict(str)
    accessions = {}
    for line in lines:
        match line.split() if line.startswith(("#=GC", "#=GS")) else None:
            case ["#=GC", feature, marks]:
                column_notes[feature] += marks
            case ["#=GS", name, "AC", accession]:
                accessions[name] = accession
            case ["#=GS", name, "DE", *words]:
                descriptions[name] += " " + " ".join(words)
    names, rows = _join_blocks(line.split() for line in lines if not line.lstrip().startswith("#"))
    headers = [name + descriptions[name] for name in names]
    return Records(
        headers,
        rows,
        column_notes["RF"],
        column_notes["SS_cons"],
        dots_are_gaps=True,
        accessions=accessions,
    )


def parse_clustal(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of a Clustal file, in upper case."""
    lines = _COMMENTS_ABOVE.sub("", text, 1).split("\n")[1:]
    names, rows = _join_blocks(map(_clustal_words, lines))
    return Records(names, [row.upper() for row in rows])


def _clustal_words(line: str) -> list[str]:
    """The name and letters on a line, without conservation marks or a running residue count.

    Lines of conservation marks are recognised by their indentation.
    """
    words = [] if line[:1].isspace() else line.split()
    return words[:-1] if len(words) > 2 and words[-1].isdigit() else words


def _join_blocks(lines: Iterable[list[str]]) -> tuple[list[str], list[str]]:
    """The names and whole sequences in lines of words, where an empty line ends a block.

    A name that repeats within one block belongs to another sequence.
    """
    pieces: dict[tuple[str, int], list[str]] = defaultdict(list)
    seen: Counter[str] = Counter()
    for words in lines:
        if words:
            seen[words[0]] += 1
            pieces[words[0], seen[words[0]]] += words[1:]
        else:
            seen.clear()
    return [name for name, _ in pieces], ["".join(piece) for piece in pieces.values()]


def parse_phylip(text: str, source_name: str, notes: Notes) -> Records:
    """The first alignment of a PHYLIP file, in upper case.

    The file does not say whether it is sequential or interleaved, or whether names are ten
    characters wide. The first reading that gives the size stated on its first line is taken.
    """
    matrix = APPENDED_TREE.split(_COMMENTS_ABOVE.sub("", text, 1), 1)[0]
    size, *lines = (line for line in matrix.split("\n") if line.strip())
    depth, length = map(int, size.split()[:2])
    repeats = [at for at, line in enumerate(lines) if line.split() == size.split()]
    if repeats:
        count = len(repeats) + 1
        notes.add(f"{source_name} holds {count:,} alignments; the first was taken.", warn=True)
        lines = lines[: repeats[0]]
    for split in (_relaxed_name, _strict_name):
        for entries in (_sequential(lines, length, split), _interleaved(lines, depth, split)):
            found = list(entries)
            if len(found) == depth and all(len(row) == length for _, row in found):
                return Records([name for name, _ in found], [row.upper() for _, row in found])
    raise InputError(
        f"{source_name} starts like PHYLIP but does not hold the {depth:,} sequences of "
        f"{length:,} columns that its first line states. Correct that line, or save it as FASTA."
    )


_NameSplitter = Callable[[str], tuple[str, str]]


def _relaxed_name(line: str) -> tuple[str, str]:
    name, *pieces = line.split()
    return name, "".join(pieces)


def _strict_name(line: str) -> tuple[str, str]:
    return "_".join(line[:10].split()), "".join(line[10:].split())


def _sequential(lines: list[str], length: int, split: _NameSplitter) -> Iterator[tuple[str, str]]:
    remaining = iter(lines)
    for line in remaining:
        name, row = split(line)
        while len(row) < length and (more := next(remaining, "")):
            row += "".join(more.split())
        yield name, row


def _interleaved(lines: list[str], depth: int, split: _NameSplitter) -> Iterator[tuple[str, str]]:
    for at, line in enumerate(lines[:depth]):
        name, row = split(line)
        yield name, row + "".join("".join(lines[at + depth :: depth]).split())
