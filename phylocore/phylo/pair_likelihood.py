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
from phylocore.phylo.clock import second_children, stack_places
from phylocore.phylo.site_likelihood import kept_shares


class PairLikelihood:
    """The likelihood of any pair of columns on a clock tree, under fixed (L, q) marginals.

    Call `select`, then `log_likelihood`, then `expected_counts`. An instance holds scratch space,
    so each thread needs its own.
    """

    def __init__(self, codes: Codes, tree: Tree, marginals: Floats) -> None:
        self._codes, self._tree, self._marginals = codes, tree, marginals
        self._places = stack_places(tree)
        self._second, self._kept = second_children(tree), kept_shares(tree)
        self._letters = letters = marginals.shape[1]
        self._width = width_for(letters)
        lanes, inner = len(self._width), self._second > 0
        # Tables 0 and 1 are zero but for a one between them, so that every leaf can read its
        # one-hot table there at an offset.
        self._table_at = (1 + np.cumsum(inner)) * letters * lanes
        self._tables = aligned_zeros(((inner.sum() + 2) * letters * lanes,))
        self._outside = aligned_zeros((self._places.max() + 1, letters, lanes))
        self._tables[letters * lanes] = 1
        self._row_terms, self._column_terms = aligned_zeros((2, tree.size, lanes))
        self._scale = np.ones(tree.size, np.float32)
        self._omega, self._counts = aligned_zeros((2, letters, lanes))
        self._inverse_marginals = aligned_zeros((2, lanes))

    def select(self, i: int, j: int) -> None:
        """Make columns i and j the pair that later calls refer to."""
        self._observed = np.array([self._codes[self._tree.row, k] for k in (i, j)])
        self._inverse_marginals[:, : self._letters] = 1 / self._marginals[[i, j]]

    def log_likelihood(self, omega: Floats) -> float:
        """The selected pair's log-likelihood, in nats, under the (q, q) frequencies `omega`.

        The marginals of `omega` must be those of the two columns.
        """
        self._omega[:, : self._letters] = omega
        _prune(*self._arrays())
        return -float(np.log(self._scale).sum(dtype=np.float64))

    def expected_counts(self) -> Floats:
        """The (q, q) expected draws of each pair of letters, under the last `log_likelihood`'s ω.

        This overwrites that call's results, so call it at most once after each.
        """
        _count_draws(self._counts, self._outside, self._places, *self._arrays())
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
    """The offset in `tables` of a node's conditional likelihoods, which are one-hot at a leaf."""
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
    """The pruning pass of Eq. 12, from the leaves to the root.

    A node whose conditional likelihood is U, with scale·Σω·U = 1, sends its parent the message
    kept²·scale·U(A, B) + row_terms(A) + column_terms(B).
    """
    lanes, one = len(width), np.float32(1)
    for node in range(len(second) - 1, -1, -1):
        left, right = node + 1, second[node]
        one_kept, neither = kept[node] * (one - kept[node]), (one - kept[node]) ** 2
        if right == 0:
            a, b = observed[0, node], observed[1, node]
            scale[node] = one / omega[a, b]
            store(row_terms, node * lanes, filled(neither, width))
            store(column_terms, node * lanes, filled(0, width))
            row_terms[node, a] += one_kept * inverse_marginals[0, a]
            column_terms[node, b] = one_kept * inverse_marginals[1, b]
            continue
        left_at = _conditional_at(left, second, observed, table_at, omega)
        right_at = _conditional_at(right, second, observed, table_at, omega)
        left_both = kept[left] ** 2 * scale[left]
        right_both = kept[right] ** 2 * scale[right]
        left_columns = load(column_terms, left * lanes, width)
        right_columns = load(column_terms, right * lanes, width)
        own_at, columns = table_at[node], filled(0, width)
        # The nodes' tables come in falling order, so falling rows let the processor fetch ahead.
        for row in range(len(omega) - 1, -1, -1):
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
        store(row_terms, node * lanes, one_kept * scale[node] * rows + neither)
        columns *= load(inverse_marginals, lanes, width)
        store(column_terms, node * lanes, one_kept * scale[node] * columns)


@kernel
def _count_draws(
    counts: Floats,
    outside: Floats,
    places: Ints,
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

    `outside` is a stack that holds each node's O at its place. O is the chance of everything
    outside the node's subtree, given its parent's letters. Once a node's message has been used,
    its `column_terms` are replaced by O's column sums.
    """
    lanes, one = len(width), np.float32(1)
    counts[:] = 0
    for node in range(len(second)):
        left, right = node + 1, second[node]
        one_kept = kept[node] * (one - kept[node])
        sums = load(column_terms, node * lanes, width)
        neither = one if node == 0 else (one - kept[node]) ** 2 * total(sums)
        by_column = one_kept * sums * load(inverse_marginals, lanes, width)
        by_column = (by_column + neither) * scale[node]
        by_row, own_at = one_kept * scale[node], places[node] * omega.size
        if right == 0:
            a, b = observed[0, node], observed[1, node]
            store(column_terms, node * lanes, by_column)
            row_sum = total(load(outside, own_at + a * lanes, width))
            counts[a, b] += column_terms[node, b] + by_row * row_sum * inverse_marginals[0, a]
            continue
        left_at = _conditional_at(left, second, observed, table_at, omega)
        right_at = _conditional_at(right, second, observed, table_at, omega)
        left_both = kept[left] ** 2 * scale[left]
        right_both = kept[right] ** 2 * scale[right]
        left_columns = load(column_terms, left * lanes, width)
        right_columns = load(column_terms, right * lanes, width)
        left_out, right_out = places[left] * omega.size, places[right] * omega.size
        both = kept[node] ** 2 * scale[node]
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
            own = load(outside, own_at + at, width)
            drawn = by_column + by_row * total(own) * inverse_marginals[0, row]
            store(counts, at, load(counts, at, width) + drawn * from_left * from_right)
            above = both * own + drawn * load(omega, at, width)
            to_left, to_right = above * from_right, above * from_left
            store(outside, left_out + at, to_left)
            store(outside, right_out + at, to_right)
            left_sums += to_left
            right_sums += to_right
        store(column_terms, left * lanes, left_sums)
        store(column_terms, right * lanes, right_sums)
