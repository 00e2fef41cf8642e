"""FASTA, with its relatives A2M and A3M."""

import re

from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes
from phylocore.formats import limits
from phylocore.formats.alignments.records import Records
from phylocore.formats.notes import Notes
from phylocore.formats.trees.newick import APPENDED_TREE

_COLABFOLD_LINE = re.compile(
    r"\s*#(\d{1,6}(?:,\d{1,6})*)[ \t]+(\d{1,6}(?:,\d{1,6})*)[ \t]*$", re.MULTILINE
)
_HEADER_START = re.compile(r"\n[ \t]*>")
_COMMENT = re.compile(r"^[#;].*", re.MULTILINE)


def parse_fasta(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of a FASTA, A2M or A3M file, with their case and dots unchanged.

    Comment lines and an appended tree are left out. If the file starts with ColabFold's `#` line,
    the chains' lengths and copy numbers are read from it.
    """
    if tree := APPENDED_TREE.search(text, text.rfind("\n>") + 1):
        notes.add(
            f"The tree that ends {source_name} was not used. To use it, give the file as --tree."
        )
        text = text[: tree.start()]
    preamble, *entries = _HEADER_START.split("\n" + text)
    headers, rows = [], []
    for entry in entries:
        header, _, body = entry.partition("\n")
        if "#" in body or ";" in body:
            body = _COMMENT.sub("", body)
        headers.append(header.strip())
        rows.append("".join(body.split()))
    if colabfold := _COLABFOLD_LINE.match(preamble):
        lengths, copies = (tuple(map(int, part.split(","))) for part in colabfold.groups())
        return Records(headers, rows, chain_lengths=lengths, chain_copies=copies)
    return Records(headers, rows)


def parse_bare(text: str, source_name: str, notes: Notes) -> Records:
    """The sequences of a file that has one on each line and no names, as PSICOV and CCMpred use.

    The rows are named seq1, seq2 and so on.
    """
    limits.ROWS.check(text.count("\n"), source_name)
    rows = _COMMENT.sub("", text).split()
    return Records([f"seq{row + 1}" for row in range(len(rows))], rows, has_names=False)


def format_fasta(alignment: Alignment) -> str:
    """The alignment as FASTA text, with each sequence on one line."""
    letters, length = alignment.alphabet.decode(alignment.codes), alignment.length
    return "".join(
        f">{name}\n{letters[row * length : (row + 1) * length]}\n"
        for row, name in enumerate(alignment.names)
    )


def format_numbered_fasta(codes: Codes, alphabet: Alphabet) -> str:
    """FASTA text of (M, L) sampled sequences, named sample1, sample2 and so on."""
    names = tuple(f"sample{number}" for number in range(1, len(codes) + 1))
    return format_fasta(Alignment(names, codes, alphabet))
