"""Reading PhyloXML trees."""

import math
from xml.etree import ElementTree

from phylocore.domain.errors import InputError
from phylocore.domain.tree import Tree
from phylocore.formats import limits
from phylocore.formats.trees.newick import branch_length, build_tree

_NAME_PATHS = (
    "{*}name",
    "{*}sequence/{*}name",
    "{*}taxonomy/{*}scientific_name",
    "{*}taxonomy/{*}code",
)


def parse_phyloxml(text: str, source_name: str) -> tuple[Tree, list[str], int]:
    """The first tree, its leaf names, and the number of trees in the file."""
    limits.TREE_NODES.check(text.count("<clade"), source_name)
    try:
        roots = ElementTree.fromstring(text.lstrip()).findall("{*}phylogeny/{*}clade")
    except ElementTree.ParseError as error:
        raise InputError(
            f"{source_name} is not well-formed XML ({error}). Save the tree again, as Newick."
        ) from error
    if not roots:
        raise InputError(f"{source_name} holds no PhyloXML phylogeny. Save the tree as Newick.")
    parent: list[int] = []
    length, labels = [], []
    stack = [(roots[0], -1)]
    while stack:
        clade, above = stack.pop()
        stack += [(child, len(parent)) for child in reversed(clade.findall("{*}clade"))]
        parent.append(above)
        stated = clade.get("branch_length") or clade.findtext("{*}branch_length")
        length.append(branch_length(stated, source_name) if stated else math.nan)
        labels.append(next(filter(None, map(clade.findtext, _NAME_PATHS)), "").strip())
    return *build_tree(parent, length, labels, source_name), len(roots)
