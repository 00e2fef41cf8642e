"""Matching a tree's leaves to an alignment's rows."""

from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.family.names import RowNames
from phylocore.formats.notes import Notes, counted, examples
from phylocore.formats.source import Source
from phylocore.formats.trees.read import read_tree

MIN_SHARE_IN_COMMON = 0.25


def read_matched_tree(source: Source, rows: RowNames, notes: Notes) -> Tree:
    """The file's tree, pruned to the leaves that name a sequence. `Tree.row` indexes `rows`.

    Raises InputError if too few leaves match.
    """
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
    matched = zip(labels, row_of_leaf, strict=True)
    if respelled := [
        f"{label} to {rows.names[row]}"
        for label, row in matched
        if row >= 0 and label != rows.names[row]
    ]:
        notes.add(
            f"Matched {counted(len(respelled), 'leaf', 'leaves')} by another spelling of the name, "
            f"such as {examples(respelled[:1])}."
        )
    if strangers:
        notes.add(
            f"Dropped {counted(len(strangers), 'leaf', 'leaves')} of {source.name} "
            f"with no matching sequence: {examples(strangers)}."
        )
    return tree.keep_rows(row_of_leaf)
