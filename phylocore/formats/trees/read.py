"""Reading a Newick, NEXUS or PhyloXML tree. The content decides the format, not the file name."""

import re
from dataclasses import replace

import numpy as np

from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.formats import limits
from phylocore.formats.nexus import is_nexus, nexus_trees
from phylocore.formats.notes import Notes, counted
from phylocore.formats.source import Source
from phylocore.formats.text import LINE_ENDS, read_text
from phylocore.formats.trees.newick import APPENDED_TREE, parse_newick
from phylocore.formats.trees.phyloxml import parse_phyloxml

_ALIGNMENT_START = re.compile(r"\s*(>|[0-9]+ +[0-9])")
_NEXT_TREE = re.compile(r";\s*(?:\[[^\[\]]*\]\s*)?\(")


def read_tree(source: Source, notes: Notes) -> tuple[Tree, list[str]]:
    """The file's first tree, and the leaf names that `Tree.row` indexes.

    Negative branch lengths become zero. The tree may follow a FASTA or PHYLIP alignment.
    """
    text = read_text(source, LINE_ENDS | {b",": limits.TREE_NODES})
    if is_nexus(text):
        trees, translation = nexus_trees(text)
        if not trees:
            raise InputError(f"{source.name} is a NEXUS file with no TREE. Give a tree file.")
        tree, labels = parse_newick(trees[0], source.name)
        names, count = [translation.get(label, label) for label in labels], len(trees)
    elif text.lstrip().startswith("<"):
        tree, names, count = parse_phyloxml(text, source.name)
    else:
        if _ALIGNMENT_START.match(text) and (appended := APPENDED_TREE.search(text)):
            text = text[appended.end() :]
        tree, names = parse_newick(text, source.name)
        count = 1 + len(_NEXT_TREE.findall(text))
    if count > 1:
        notes.add(f"{source.name} holds {count:,} trees; the first was taken.", warn=True)
    if negative := int((tree.length < 0).sum()):
        notes.add(f"Clamped {counted(negative, 'negative branch length')} to zero.")
    return replace(tree, length=np.maximum(tree.length, 0)), names
