"""Newick trees, read strictly and without recursion."""

import math
import re
from collections.abc import Sequence

import numpy as np

from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.formats import limits
from phylocore.formats.notes import shortened

QUOTED = r"'(?:[^'\n]|'')*+'"
# HyPhy, PAML and PHYLIP let a tree, or a count and some trees, follow an alignment.
APPENDED_TREE = re.compile(r"\n(?:[ 0-9]+\n+)?[ \t]*(?=\(|\[&)")
# Scripts write names such as contig7:100-171(+) without quotes. Only the last colon ends the name.
_BARE_WORD = r"[^\s(),:;\[\]']{0}(?::{0}(?=:))*".format(r"(?:[^(),:;\[\]]++|\([+-]\))*+")
_TOKEN = re.compile(rf"(?P<comment>\[[^\]]*\])|(?P<word>{QUOTED}|\"[^\"\n]*\"|{_BARE_WORD})|\S")
_PLAIN_NAME = re.compile(r"[\w.|/+@#-]+")
# The tokens that may come just before each token. "label" and "length" are the two kinds of word.
_NODE_END = (")", "label", "length")
_MAY_FOLLOW = {
    "(": ("", "(", ","),
    "label": ("(", ",", ")"),
    ":": (")", "label"),
    "length": (":",),
    ",": _NODE_END,
    ")": _NODE_END,
    ";": _NODE_END,
}


def parse_newick(text: str, source_name: str) -> tuple[Tree, list[str]]:
    """The first tree of the text, and the leaf names that `Tree.row` indexes.

    Raises `InputError` for bad syntax, a tree that is cut short or a missing branch length.
    """
    parent, length, labels = [-1], [math.nan], [""]
    node, previous = 0, ""
    for token in _TOKEN.finditer(text):
        kind = token[0]
        if token.lastgroup == "comment":
            continue
        word = kind.replace("\n", "").rstrip()  # Some programs wrap lines in mid-word.
        if token.lastgroup == "word":
            kind = "length" if previous == ":" else "label"
        is_misplaced = kind in (",", ")", ";") and (node == 0) != (kind == ";")
        if is_misplaced or previous not in _MAY_FOLLOW.get(kind, ()):
            raise _syntax_error(text, token.start(), source_name)
        if kind in ("(", ","):
            parent.append(node if kind == "(" else parent[node])
            length.append(math.nan)
            labels.append("")
            node = len(parent) - 1
            limits.TREE_NODES.check(len(parent), source_name)
        elif kind == ")":
            node = parent[node]
        elif kind == "label":
            labels[node] = unquoted(word)
        elif kind == "length":
            length[node] = branch_length(word, source_name)
        elif kind == ";":
            break
        previous = kind
    if node != 0 or previous not in _NODE_END:
        raise InputError(
            f"{source_name} ends before its tree does. Check that it was saved or copied in full."
        )
    return build_tree(parent, length, labels, source_name)


def _syntax_error(text: str, at: int, source_name: str) -> InputError:
    line, column = text.count("\n", 0, at) + 1, at - text.rfind("\n", 0, at)
    return InputError(
        f"{source_name} is not a Newick tree: unexpected “{shortened(text[at : at + 20])}” at "
        f"line {line}, character {column}. Give a Newick, NEXUS or PhyloXML tree in which every "
        "leaf has a name, with names that hold ( ) , : or ; in single quotes."
    )


def unquoted(word: str) -> str:
    """The word without its enclosing quotes, and with each doubled apostrophe made single."""
    if len(word) > 1 and word[0] == word[-1] and word[0] in "'\"":
        return word[1:-1].replace("''", "'")
    return word


def branch_length(word: str, source_name: str) -> float:
    """The word as a number. Raises `InputError` unless its magnitude is below 1e100."""
    try:
        length = float(word)
    except ValueError:
        length = math.nan
    if not abs(length) < 1e100:
        raise InputError(
            f"{source_name} has “{shortened(word)}” where a branch length should be. "
            "Correct it; if it is part of a name, put the name in single quotes."
        )
    return length


def build_tree(
    parent: list[int], length: list[float], labels: list[str], source_name: str
) -> tuple[Tree, list[str]]:
    """A tree and its leaf names, from lists that describe the nodes in preorder.

    Nodes with one child are removed. A missing length is given as NaN, and raises `InputError`
    unless it is the root's.
    """
    child_count = np.bincount(np.array(parent[1:], int), minlength=len(parent))
    leaves = np.flatnonzero(child_count == 0)
    row = np.full(len(parent), -1, np.int32)
    row[leaves] = np.arange(len(leaves))
    tree = Tree(np.array(parent, np.int32), np.array([0.0, *length[1:]]), row)
    if (child_count == 1).any():
        tree = tree.keep_rows(np.arange(len(leaves)))
    if missing := int(np.isnan(tree.length).sum()):
        branches = tree.size - 1
        cause = f"no length on {missing:,} of its {branches:,} branches"
        raise InputError(
            f"{source_name} has {'no branch lengths' if missing == branches else cause}. Give a "
            "tree with branch lengths, or leave the tree out so that one is inferred."
        )
    return tree, [labels[leaf] for leaf in leaves]


def format_newick(tree: Tree, names: Sequence[str]) -> str:
    """The tree as Newick text, with its leaves named by `names[row]`.

    Lengths are not rounded, so that reading the text gives the same tree.
    """
    parent, length = tree.parent.tolist(), tree.length.tolist()
    parts, open_nodes = [], [-1]
    for node, row in enumerate(tree.row.tolist()):
        while open_nodes[-1] != parent[node]:
            parts.append(f"):{length[open_nodes.pop()]}")
        if node != parent[node] + 1:
            parts.append(",")
        if row < 0:
            parts.append("(")
            open_nodes.append(node)
        else:
            parts.append(f"{_quoted(names[row])}:{length[node]}")
    parts += [f"):{length[node]}" for node in reversed(open_nodes[2:])]
    return "".join(parts) + ");\n" if tree.size > 1 else f"({parts[0]});\n"


def _quoted(name: str) -> str:
    return name if _PLAIN_NAME.fullmatch(name) else "'" + name.replace("'", "''") + "'"
