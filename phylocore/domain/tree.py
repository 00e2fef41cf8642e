"""Rooted trees as flat arrays, so that no depth of tree can overflow the stack."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints, Mask


@dataclass(frozen=True, eq=False)
class Tree:
    """A rooted tree, as arrays with one entry for each node.

    Nodes are in preorder, so the root is node 0 and each subtree is a run of nodes. `parent` is −1
    at the root. `length` is the branch above each node, 0 at the root. `row` is a leaf's row in the
    alignment (or list of names) and −1 at inner nodes.
    """

    parent: Ints
    length: Floats
    row: Ints

    @classmethod
    def from_parents(cls, parent: Ints, length: Floats, row: Ints) -> Tree:
        """The tree of nodes in any order, renumbered in preorder. Siblings keep their order."""
        by_parent = np.argsort(parent, kind="stable")
        is_sibling = np.diff(parent[by_parent]) == 0
        first_child, next_sibling = np.full((2, len(parent) + 1), -1)
        next_sibling[by_parent[:-1][is_sibling]] = by_parent[1:][is_sibling]
        eldest = by_parent[np.append(True, ~is_sibling)]
        # The root's parent is −1, so the root lands in the spare last entry.
        first_child[parent[eldest]] = eldest
        below, beside = first_child.tolist(), next_sibling.tolist()
        visited, stack = [], [below[-1]]
        while stack:
            node = stack.pop()
            while node >= 0:
                visited.append(node)
                stack.append(beside[node])
                node = below[node]
        order = np.array(visited)
        position = np.full(len(parent) + 1, -1, np.int32)
        position[order] = np.arange(len(order))
        lengths = length[order].astype(np.float64)
        lengths[0] = 0
        return cls(position[parent[order]], lengths, row[order].astype(np.int32))

    @property
    def size(self) -> int:
        """The number of nodes, leaves included."""
        return len(self.parent)

    @property
    def leaves(self) -> Ints:
        """Leaf nodes, in drawing order."""
        return np.flatnonzero(self.row >= 0)

    @property
    def leaf_of_row(self) -> Ints:
        """The node of each row, for a tree whose leaves are rows 0 to M − 1."""
        leaves = self.leaves
        return leaves[np.argsort(self.row[leaves])]

    def depths(self) -> Floats:
        """Path length from the root to each node."""
        depth = self.length.tolist()
        for node, above in enumerate(self.parent.tolist()[1:], 1):
            depth[node] += depth[above]
        return np.array(depth)

    def subtree_sums(self, values: Floats) -> Floats:
        """For each node, the sum of `values` (one for each node) over its subtree."""
        total = values.tolist()
        parent = self.parent.tolist()
        for node in range(self.size - 1, 0, -1):
            total[parent[node]] += total[node]
        return np.array(total)

    def subtree_ends(self) -> Ints:
        """For each node, the index just past its subtree, which is `range(node, end)`."""
        return np.arange(self.size) + self.subtree_sums(np.ones(self.size)).astype(int)

    def keep_rows(self, new_row: Ints) -> Tree:
        """The simplified tree with each row r renumbered `new_row[r]`, or dropped if that is −1."""
        row = np.where(self.row >= 0, new_row[self.row], -1)
        return Tree(self.parent, self.length, row).simplified()

    def simplified(self) -> Tree:
        """The tree without nodes that lead to no row or have one child.

        Path lengths between the remaining leaves are unchanged.
        """
        alive = self.subtree_sums((self.row >= 0).astype(float)) > 0
        child_count = np.bincount(self.parent[1:][alive[1:]], minlength=self.size)
        return self.without_nodes(~alive | (child_count == 1))

    def without_nodes(self, dropped: Mask) -> Tree:
        """The tree without the masked nodes, whose children join the nearest kept ancestor.

        A dropped node's branch length is added to its children's.
        """
        if not dropped.any():
            return self
        parent, length, is_dropped = self.parent.tolist(), self.length.tolist(), dropped.tolist()
        for node in range(1, self.size):
            above = parent[node]
            if is_dropped[above]:
                parent[node] = parent[above]
                length[node] += length[above]
        kept = ~dropped
        position = np.append(np.cumsum(kept) - 1, -1)
        return Tree.from_parents(position[parent][kept], np.array(length)[kept], self.row[kept])

    def ladderised(self) -> Tree:
        """The tree with small clades first, in an order independent of how it was written."""
        clade_sizes = self.subtree_sums(np.ones(self.size))
        row_sums = self.subtree_sums((self.row + 1.0) ** 2)
        relative_lengths = (self.length / (self.length.max() or 1)).round(5)
        order = np.lexsort((row_sums, relative_lengths, clade_sizes))
        position = np.append(np.argsort(order), -1)
        return Tree.from_parents(position[self.parent[order]], self.length[order], self.row[order])
