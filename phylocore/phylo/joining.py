"""Neighbour joining in O(M²), for when speed matters or no tree program is at hand.

Instead of searching all pairs for each join, it walks from a node to its best partner until
two nodes prefer each other (relaxed neighbour joining; Evans, Sheneman and Foster 2006).
That still recovers a tree exactly from its path lengths.
"""

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.matches import RowMatcher
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.tree import Tree

# The distance matrix takes 1.6 GB at this many distinct sequences.
MAX_JOINED = 20_000
_ROWS_AT_ONCE = 128
_LEAST_OVERLAP = 0.2


def neighbour_joining_tree(
    codes: Codes, alphabet: Alphabet, *, max_joined: int = MAX_JOINED, work: Work = SERIAL
) -> Tree:
    """Join the distinct rows. Beyond `max_joined`, the rest hang beside their nearest."""
    distinct, copies_of = distinct_rows(codes)
    # A fixed shuffle of the sorted rows, so that the order of the file changes nothing.
    order = np.random.default_rng(0).permutation(len(distinct))
    measure = _Distances(distinct[order], alphabet)
    joined = min(len(distinct), max_joined)
    matrix = np.empty((joined, joined), np.float32)
    work.part(0, 0.4).map(
        lambda rows: measure.fill(rows, matrix[rows]), blocks(joined, _ROWS_AT_ONCE)
    )
    parent, length = join_neighbours(matrix)
    del matrix
    nearest, distance = measure.nearest_among_first(joined, work.part(0.7, 1))
    # Each extra sequence leaves its nearest's branch halfway between the two, if it can.
    fork = np.zeros(joined)
    np.maximum.at(fork, nearest, np.minimum(distance / 2, length[nearest]))
    length[:joined] -= fork
    tips = len(parent) + np.argsort(order)[copies_of]
    return Tree.from_parents(
        np.concatenate([parent, np.arange(joined), nearest, tips]),
        np.concatenate([length, fork, np.maximum(distance - fork[nearest], 0), 0 * tips]),
        np.concatenate([np.full(len(parent) + len(distinct), -1), np.arange(len(codes))]),
    ).simplified()


def distinct_rows(codes: Codes) -> tuple[Codes, Ints]:
    """The sorted distinct rows, and which of them each row is."""
    as_bytes = np.ascontiguousarray(codes).view(f"V{codes.shape[1]}").ravel()
    _, first, copies_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return codes[first], copies_of


def join_neighbours(distances: Floats) -> tuple[Ints, Floats]:
    """Parents and branch lengths, the first M nodes being the rows. Overwrites `distances`."""
    parent = np.full(2 * len(distances) - 1, -1, np.int32)
    length = np.zeros(len(parent))
    _join(distances, distances.sum(axis=1, dtype=np.float64), parent, length)
    return parent, length


class _Distances:
    """Substitutions a site by Eq. 10's curve, from the columns where both rows have a letter."""

    def __init__(self, codes: Codes, alphabet: Alphabet) -> None:
        present = codes >= alphabet.residues.start
        self._depth, self._length = codes.shape
        self._same = RowMatcher(codes, present)
        self._shared = RowMatcher(np.zeros_like(codes), present)
        shared, same = np.ogrid[: self._length + 1, : self._length + 1]
        # Rows that barely overlap count as distant, not as identical.
        unseen = np.maximum(_LEAST_OVERLAP * self._length - shared, 0)
        different = (shared - same + unseen / 2) / (shared + unseen)
        saturation = 1 - 1 / max(len(alphabet.letters[alphabet.residues]), 2)
        left = np.maximum(1 - different / saturation, 0.05)
        self._table = (-saturation * np.log(left)).astype(np.float32)

    def fill(self, rows: slice, out: Floats) -> None:
        """Distances from `rows` to as many of the first rows as `out` is wide."""
        others = slice(0, out.shape[1])
        _look_up(
            self._table, self._shared.matches(rows, others), self._same.matches(rows, others), out
        )
        own = np.arange(rows.start, min(rows.stop, others.stop))
        out[own - rows.start, own] = 0

    def nearest_among_first(self, count: int, work: Work) -> tuple[Ints, Floats]:
        """For each row after the first `count`, the nearest of those and its distance."""
        nearest, distance = np.zeros(self._depth - count, int), np.zeros(self._depth - count)

        def search(part: slice) -> None:
            block = np.empty((part.stop - part.start, count), np.float32)
            self.fill(slice(count + part.start, count + part.stop), block)
            nearest[part], distance[part] = block.argmin(axis=1), block.min(axis=1)

        work.map(search, blocks(len(nearest), _ROWS_AT_ONCE))
        return nearest, distance


@kernel
def _look_up(table: Floats, shared: Ints, same: Ints, out: Floats) -> None:
    for m in range(out.shape[0]):
        for n in range(out.shape[1]):
            out[m, n] = table[shared[m, n], same[m, n]]


@kernel
def _join(distances: Floats, sums: Floats, parent: Ints, length: Floats) -> None:
    count = len(distances)
    node = np.arange(count)
    i = 0
    for active in range(count, 1, -1):
        share = 1 / max(active - 2, 1)
        j, best = i, np.inf
        while True:
            row, partner, lowest = distances[i], i, np.inf
            for k in range(active):
                value = row[k] - share * sums[k]
                if value < lowest and k != i:
                    partner, lowest = k, value
            lowest -= share * sums[i]
            if lowest > best - 1e-9:
                break
            i, j, best = partner, i, lowest
        i, j, last = min(i, j), max(i, j), active - 1
        between = distances[i, j]
        to_i = min(max((between + share * (sums[i] - sums[j])) / 2, 0), max(between, 0))
        joined = 2 * count - active
        parent[node[i]] = parent[node[j]] = joined
        length[node[i]], length[node[j]] = to_i, max(between - to_i, 0)
        sums[i] = 0
        for k in range(active):
            if k != i and k != j:
                both = distances[i, k] + distances[j, k]
                merged = np.float32((both - between) / 2)
                sums[k] += merged - both
                sums[i] += merged
                distances[i, k] = merged
        # The joined node takes row i, and the last row fills the hole at j.
        distances[last, i] = distances[i, last]
        for k in range(last):
            distances[j, k] = distances[last, k]
        for k in range(last):
            distances[k, i], distances[k, j] = distances[i, k], distances[j, k]
        node[i], node[j], sums[j] = joined, node[last], sums[last]
