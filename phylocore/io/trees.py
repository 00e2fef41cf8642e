"""Reading a tree of any format and matching its leaves to an alignment's rows."""

import re
from dataclasses import replace

import numpy as np

from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.io.inputs import Source
from phylocore.io.names import RowNames
from phylocore.io.newick import parse_newick
from phylocore.io.nexus import is_nexus, nexus_trees
from phylocore.io.notes import Notes, counted, examples
from phylocore.io.phyloxml import parse_phyloxml
from phylocore.io.text import read_text

MIN_SHARE_IN_COMMON = 0.25
_NEXT_TREE = re.compile(r";\s*(?:\[[^\[\]]*\]\s*)?\(")


def read_tree(source: Source, notes: Notes) -> tuple[Tree, list[str]]:
    """The file's first tree, with no negative length, and its leaf names."""
    text = read_text(source)
    if is_nexus(text):
        trees, translation = nexus_trees(text)
        if not trees:
            raise InputError(f"{source.name} is a NEXUS file with no TREE. Give a tree file.")
        tree, labels = parse_newick(trees[0], source.name)
        names, count = [translation.get(label, label) for label in labels], len(trees)
    elif text.lstrip().startswith("<"):
        tree, names, count = parse_phyloxml(text, source.name)
    else:
        tree, names = parse_newick(text, source.name)
        count = 1 + len(_NEXT_TREE.findall(text))
    if count > 1:
        notes.add(f"{source.name} holds {count:,} trees; the first was taken.", warn=True)
    if negative := int((tree.length < 0).sum()):
        notes.add(f"Clamped {counted(negative, 'negative branch length')} to zero.")
    return replace(tree, length=np.maximum(tree.length, 0)), names


def read_matched_tree(source: Source, rows: RowNames, notes: Notes) -> Tree:
    """The tree on the leaves that name a sequence, with `Tree.row` indexing `rows`."""
    tree, labels = read_tree(source, notes)
    row_of_leaf, ambiguous = rows.match(labels)
    strangers = [label for label, row in zip(labels, row_of_leaf, strict=True) if row < 0]
    common, possible = len(labels) - len(strangers), min(len(labels), len(rows.names))
    ambiguity = (
        f"Repeated names make {counted(len(ambiguous), 'leaf', 'leaves')} ambiguous "
        f"({examples(ambiguous)}); give each sequence and leaf a name of its own."
    )
    if common < max(min(2, possible), MIN_SHARE_IN_COMMON * possible):
        raise InputError(
            f"Only {common:,} of the {len(labels):,} leaves in {source.name} match a sequence. "
            f"Leaves are named like {examples(strangers)}; sequences like {examples(rows.names)}. "
            + (ambiguity if ambiguous else "Give this alignment's tree, or leave the tree out.")
        )
    if ambiguous:
        notes.add(ambiguity, warn=True)
    if strangers:
        notes.add(
            f"Dropped {counted(len(strangers), 'leaf', 'leaves')} of {source.name} "
            f"with no matching sequence: {examples(strangers)}."
        )
    return tree.keep_rows(row_of_leaf)
