"""A lesson in the pruning algorithm: one column of two letters, on a tree small enough to read."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.domain.tree import Tree
from phylocore.formats.trees.newick import parse_newick
from phylocore.phylo.site_likelihood import SiteLikelihood

LETTERS = "AB"
# Five close relatives, and three sequences with a long history of their own.
_TREE = "((((1:1.5,2:1.5):1.5,(3:1.5,4:1.5):1.5):1.5,5:4.5):9.5,((6:9,7:9):2.5,8:11.5):2.5);"
LEAVES = 8


@dataclass(frozen=True, eq=False)
class PrunedColumn:
    """One column's likelihood on the lesson's tree, and two estimates of ω(A), the frequency of A.

    `likelihood` has an entry for each value of ω(A) in `grid`. `conditionals` is (nodes, 2): the
    likelihood of the leaves below each node given its letter (Eq. 7), at the ω that the user chose.
    `counted` is the share of A among the leaves, and `corrected` the likeliest ω(A).
    """

    tree: Tree
    column: str
    conditionals: Floats
    grid: Floats
    likelihood: Floats
    counted: float
    corrected: float


def prune_column(column: str, mu: float, omega: float) -> PrunedColumn:
    """Prune a `column` of `LEAVES` letters, each A or B, at the rate `mu` and ω(A) = `omega`."""
    tree = parse_newick(_TREE, "the lesson's tree")[0]
    tree = Tree(tree.parent, mu * tree.length, tree.row)
    codes = np.array([LETTERS.index(letter) for letter in column], np.uint8)
    site, grid = SiteLikelihood(codes[:, None], len(LETTERS), tree), np.linspace(0.002, 0.998, 250)
    likelihood = np.exp([site.log_likelihoods(np.array([[value, 1 - value]]))[0] for value in grid])
    conditionals = site.conditionals(np.array([[omega, 1 - omega]]))[..., 0]
    counted, corrected = float(np.mean(codes == 0)), float(grid[likelihood.argmax()])
    return PrunedColumn(tree, column, conditionals, grid, likelihood, counted, corrected)
