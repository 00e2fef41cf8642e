"""Two columns evolving together (Eq. 11, 12): the likelihood and its expected counts.

With the marginals fixed, the propagator is linear in ω, so the expected counts are
n = ω·∂logL/∂ω, and one pass down the tree after the pruning pass gives them. A node's table
has the first column's letters as rows, each of which is one vector.
"""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import Width, aligned_zeros, filled, load, store, total, width_for
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.clock import second_children
from phylocore.phylo.sites import SiteFit, kept_shares, letters_at_nodes


class PairLikelihood:
    """Any pair of an alignment's columns on a clock tree, under the marginals of `sites`.

    It holds scratch space, so each thread needs its own.
    """

    def __init__(self, codes: Codes, tree: Tree, sites: SiteFit) -> None:
        self._codes, self._tree, self._sites = codes, tree, sites
        self._second = second_children(tree)
        self._letters = letters = sites.omega.shape[1]
        self._width = width_for(letters)
        lanes, inner = len(self._width), self._second > 0
        # Tables 0 and 1 are zero but for a one between them, so that every leaf can read its
        # one-hot table there at an offset. Table 2 takes what is sent down to a leaf.
        self._table_at = np.where(inner, 2 + np.cumsum(inner), 2) * letters * lanes
        self._tables = aligned_zeros(((inner.sum() + 3) * letters * lanes,))
        self._tables[letters * lanes] = 1
        self._row_terms, self._column_terms = aligned_zeros((2, tree.size, lanes))
        self._scale = np.ones(tree.size, np.float32)
        self._omega, self._counts = aligned_zeros((2, letters, lanes))
        self._inverse_marginals = aligned_zeros((2, lanes))

    def select(self, i: int, j: int) -> None:
        """Turn to the pair of columns i and j."""
        self._kept = np.array([kept_shares(self._tree, self._sites.rates[k]) for k in (i, j)])
        self._observed = np.array([letters_at_nodes(self._codes[:, k], self._tree) for k in (i, j)])
        self._inverse_marginals[:, : self._letters] = 1 / self._sites.omega[[i, j]]

    def log_likelihood(self, omega: Floats) -> float:
        """Of a (q, q) table that has the two columns' marginals."""
        self._omega[:, : self._letters] = omega
        _prune(*self._arrays())
        return -float(np.log(self._scale).sum(dtype=np.float64))

    def expected_counts(self) -> Floats:
        """The (q, q) counts for the table just given to `log_likelihood`; ask only once."""
        _count_draws(self._counts, *self._arrays())
        return (self._counts * self._omega)[:, : self._letters].astype(np.float64)

    def _arrays(self) -> tuple:
        return (
            self._second,
            self._observed,
            self._kept,
            self._omega,
            self._inverse_marginals,
            self._tables,
            self._table_at,
            self._row_terms,
            self._column_terms,
            self._scale,
            self._width,
        )


@kernel
def _conditional_at(node: int, second: Ints, observed: Codes, table_at: Ints, omega: Floats) -> int:
    if second[node] > 0:
        return table_at[node]
    return omega.size - np.int64(observed[0, node]) * omega.shape[1] - np.int64(observed[1, node])


@kernel
def _prune(
    second: Ints,
    observed: Codes,
    kept: Floats,
    omega: Floats,
    inverse_marginals: Floats,
    tables: Floats,
    table_at: Ints,
    row_terms: Floats,
    column_terms: Floats,
    scale: Floats,
    width: Width,
) -> None:
    """Eq. 12. A node with conditional U, where scale·Σω·U = 1, sends its parent the message

    kept_i·kept_j·scale·U(A, B) + row_terms(A) + column_terms(B).
    """
    lanes, one = len(width), np.float32(1)
    for node in range(len(second) - 1, -1, -1):
        left, right = node + 1, second[node]
        keep_i, keep_j = kept[0, node], kept[1, node]
        only_i, only_j = keep_i * (one - keep_j), (one - keep_i) * keep_j
        neither = (one - keep_i) * (one - keep_j)
        if right == 0:
            a, b = observed[0, node], observed[1, node]
            scale[node] = one / omega[a, b]
            store(row_terms, node * lanes, filled(neither, width))
            store(column_terms, node * lanes, filled(0, width))
            row_terms[node, a] += only_i * inverse_marginals[0, a]
            column_terms[node, b] = only_j * inverse_marginals[1, b]
            continue
        left_at = _conditional_at(left, second, observed, table_at, omega)
        right_at = _conditional_at(right, second, observed, table_at, omega)
        left_both = kept[0, left] * kept[1, left] * scale[left]
        right_both = kept[0, right] * kept[1, right] * scale[right]
        left_columns = load(column_terms, left * lanes, width)
        right_columns = load(column_terms, right * lanes, width)
        own_at, columns = table_at[node], filled(0, width)
        for row in range(len(omega)):
            at = row * lanes
            product = (
                left_both * load(tables, left_at + at, width) + left_columns + row_terms[left, row]
            ) * (
                right_both * load(tables, right_at + at, width)
                + right_columns
                + row_terms[right, row]
            )
            store(tables, own_at + at, product)
            weighted = product * load(omega, at, width)
            columns += weighted
            row_terms[node, row] = total(weighted)
        scale[node] = one / total(columns)
        rows = load(row_terms, node * lanes, width) * load(inverse_marginals, 0, width)
        store(row_terms, node * lanes, only_i * scale[node] * rows + neither)
        columns *= load(inverse_marginals, lanes, width)
        store(column_terms, node * lanes, only_j * scale[node] * columns)


@kernel
def _count_draws(
    counts: Floats,
    second: Ints,
    observed: Codes,
    kept: Floats,
    omega: Floats,
    inverse_marginals: Floats,
    tables: Floats,
    table_at: Ints,
    row_terms: Floats,
    column_terms: Floats,
    scale: Floats,
    width: Width,
) -> None:
    """Fill `counts` with ∂logL/∂ω.

    Once a node's message is used, its table is replaced by O, the chance of everything
    outside its subtree given its parent's letters, and its terms by O's row and column sums.
    """
    lanes, one = len(width), np.float32(1)
    counts[:] = 0
    for node in range(len(second)):
        left, right = node + 1, second[node]
        keep_i, keep_j = kept[0, node], kept[1, node]
        sums = load(column_terms, node * lanes, width)
        neither = one if node == 0 else (one - keep_i) * (one - keep_j) * total(sums)
        by_column = (one - keep_i) * keep_j * sums * load(inverse_marginals, lanes, width)
        by_column = (by_column + neither) * scale[node]
        only_i = keep_i * (one - keep_j) * scale[node]
        if right == 0:
            a, b = observed[0, node], observed[1, node]
            store(column_terms, node * lanes, by_column)
            counts[a, b] += (
                column_terms[node, b] + only_i * row_terms[node, a] * inverse_marginals[0, a]
            )
            continue
        left_at = _conditional_at(left, second, observed, table_at, omega)
        right_at = _conditional_at(right, second, observed, table_at, omega)
        left_both = kept[0, left] * kept[1, left] * scale[left]
        right_both = kept[0, right] * kept[1, right] * scale[right]
        left_columns = load(column_terms, left * lanes, width)
        right_columns = load(column_terms, right * lanes, width)
        own_at, left_out, right_out = table_at[node], table_at[left], table_at[right]
        both = keep_i * keep_j * scale[node]
        left_sums, right_sums = filled(0, width), filled(0, width)
        for row in range(len(omega)):
            at = row * lanes
            from_left = (
                left_both * load(tables, left_at + at, width) + left_columns + row_terms[left, row]
            )
            from_right = (
                right_both * load(tables, right_at + at, width)
                + right_columns
                + row_terms[right, row]
            )
            drawn = by_column + only_i * row_terms[node, row] * inverse_marginals[0, row]
            store(counts, at, load(counts, at, width) + drawn * from_left * from_right)
            above = both * load(tables, own_at + at, width) + drawn * load(omega, at, width)
            to_left, to_right = above * from_right, above * from_left
            store(tables, left_out + at, to_left)
            store(tables, right_out + at, to_right)
            left_sums += to_left
            right_sums += to_right
            row_terms[left, row], row_terms[right, row] = total(to_left), total(to_right)
        store(column_terms, left * lanes, left_sums)
        store(column_terms, right * lanes, right_sums)
