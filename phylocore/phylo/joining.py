"""Neighbour joining in O(M²), for when speed matters or no tree program is at hand.

Instead of searching all pairs for each join, it remembers each node's best partner, takes the
best of those, and walks on until two nodes prefer each other (fast neighbour joining; Elias
and Lagergren 2005). That still recovers a tree exactly from its path lengths.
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
# Rows are searched in runs of this length. A vectorised count of each run's hits comes first,
# because most runs have none and can be skipped.
_RUN = 256
_LEAST_OVERLAP = 0.2
# The two rows of `ages`: when each row of distances was written, and when it was last updated.
_WRITTEN, _CAUGHT_UP = range(2)


def neighbour_joining_tree(
    codes: Codes, alphabet: Alphabet, *, max_joined: int = MAX_JOINED, work: Work = SERIAL
) -> Tree:
    """The neighbour-joining tree of the rows, with lengths in substitutions per site.

    At most `max_joined` distinct rows are joined, and each of the rest is attached beside its
    nearest joined row. Identical rows hang from one node by branches of length 0.
    """
    distinct, copies_of = distinct_rows(codes)
    # A fixed shuffle of the sorted rows, so that the order of the file changes nothing.
    order = np.random.default_rng(0).permutation(len(distinct))
    measure = _Distances(distinct[order], alphabet)
    joined = min(len(distinct), max_joined)
    parent, length = join_neighbours(measure.among_first(joined, work.part(0, 0.4)))
    nearest, distance = measure.nearest_among_first(joined, work.part(0.7, 1))
    # An extra row forks off its nearest row's branch halfway between the two, if that branch is
    # long enough.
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
    """The sorted distinct rows, and for each row of `codes` its index among them."""
    as_bytes = np.ascontiguousarray(codes).view(f"V{codes.shape[1]}").ravel()
    _, first, copies_of = np.unique(as_bytes, return_index=True, return_inverse=True)
    return codes[first], copies_of


def join_neighbours(distances: Floats) -> tuple[Ints, Floats]:
    """The parents and branch lengths of the 2M − 1 nodes that join an (M, M) distance matrix.

    The first M nodes are the matrix's rows, and the last is the root. Overwrites `distances`.
    """
    count, sums = len(distances), distances.sum(axis=1, dtype=np.float64)
    parent, length = np.full(2 * count - 1, -1, np.int32), np.zeros(2 * count - 1)
    ages, partner = np.full((2, count), count, np.int32), np.empty(count, np.int64)
    _join(distances, ages, sums, np.arange(count), partner, np.empty(count), parent, length)
    return parent, length


class _Distances:
    """Distances between rows, in substitutions per site by Eq. 10's curve.

    Two rows are compared in the columns where neither has a gap.
    """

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

    def _fill(self, rows: slice, out: Floats) -> None:
        """Distances from `rows` to as many of the first rows as `out` is wide."""
        others = slice(0, out.shape[1])
        _look_up(
            self._table, self._shared.matches(rows, others), self._same.matches(rows, others), out
        )
        own = np.arange(rows.start, min(rows.stop, others.stop))
        out[own - rows.start, own] = 0

    def among_first(self, count: int, work: Work) -> Floats:
        matrix = np.empty((count, count), np.float32)
        work.map(lambda rows: self._fill(rows, matrix[rows]), blocks(count, _ROWS_AT_ONCE))
        return matrix

    def nearest_among_first(self, count: int, work: Work) -> tuple[Ints, Floats]:
        """For each later row, the nearest of the first `count` rows and the distance to it."""
        nearest, distance = np.zeros(self._depth - count, int), np.zeros(self._depth - count)

        def search(part: slice) -> None:
            block = np.empty((part.stop - part.start, count), np.float32)
            self._fill(slice(count + part.start, count + part.stop), block)
            nearest[part], distance[part] = block.argmin(axis=1), block.min(axis=1)

        work.map(search, blocks(len(nearest), _ROWS_AT_ONCE))
        return nearest, distance


@kernel
def _look_up(table: Floats, shared: Ints, same: Ints, out: Floats) -> None:
    for m in range(out.shape[0]):
        for n in range(out.shape[1]):
            out[m, n] = table[shared[m, n], same[m, n]]


@kernel
def _best_partner(
    distances: Floats, ages: Ints, sums: Floats, active: int, own: int
) -> tuple[int, float]:
    """The best row to join with row `own`, and that pair's neighbour-joining criterion."""
    _catch_up(distances, ages, active, own)
    row, share, partner, lowest = distances[own], 1 / max(active - 2, 1), np.int64(own), np.inf
    for start in range(0, active, _RUN):
        run, lower = range(np.uint64(start), np.uint64(min(start + _RUN, active))), 0
        for k in run:
            lower += row[k] - share * sums[k] < lowest
        if lower:
            for k in run:
                value = row[k] - share * sums[k]
                if value < lowest and np.int64(k) != own:
                    partner, lowest = np.int64(k), value
    return int(partner), lowest - share * sums[own]


@kernel
def _catch_up(distances: Floats, ages: Ints, active: int, own: int) -> None:
    """Copy into row `own` its distances to the nodes made since it was last brought up to date.

    A new node gets its row at once. Writing its column too would miss the cache at every row, so
    the other rows fetch their entry when they are next used. `ages` measures time by the number of
    nodes still active, so a smaller age is later.
    """
    known = ages[_CAUGHT_UP, own]
    if known > active:
        for start in range(0, active, _RUN):
            run, newer = range(np.uint64(start), np.uint64(min(start + _RUN, active))), 0
            for k in run:
                newer += ages[_WRITTEN, k] < known
            if newer:
                for k in run:
                    if ages[_WRITTEN, k] < known:
                        distances[own, k] = distances[k, own]
        ages[_CAUGHT_UP, own] = active


@kernel
def _next_pair(
    distances: Floats, ages: Ints, sums: Floats, active: int, partner: Ints, apart: Floats
) -> tuple[int, int]:
    share, i, best = 1 / max(active - 2, 1), 0, np.inf
    for k in range(active):
        value = apart[k] - share * (sums[k] + sums[np.uint64(partner[k])])
        if value < best:
            i, best = k, value
    j = partner[i]
    for _ in range(2):  # from either end of the pair
        while True:
            other, value = _best_partner(distances, ages, sums, active, i)
            if value > best - 1e-9:
                break
            i, j, best = other, i, value
        i, j = j, i
    return min(i, j), max(i, j)


@kernel
def _join(
    distances: Floats,
    ages: Ints,
    sums: Floats,
    node: Ints,
    partner: Ints,
    apart: Floats,
    parent: Ints,
    length: Floats,
) -> None:
    """Join nodes until one is left, filling in `parent` and `length`.

    Row k of `distances` belongs to the tree's node `node[k]` and adds up to `sums[k]`. Its best
    partner is row `partner[k]`, at the distance `apart[k]`.
    """
    count = len(distances)
    for k in range(count):
        partner[k] = _best_partner(distances, ages, sums, count, k)[0]
        apart[k] = distances[k, partner[k]]
    for active in range(count, 1, -1):
        i, j = _next_pair(distances, ages, sums, active, partner, apart)
        between, last, joined = distances[i, j], active - 1, 2 * count - active
        _catch_up(distances, ages, active, last)
        to_i = (between + (sums[i] - sums[j]) / max(active - 2, 1)) / 2
        length[node[i]] = max(min(to_i, between), 0)
        length[node[j]] = max(between - length[node[i]], 0)
        parent[node[i]] = parent[node[j]] = joined
        row, other, total = distances[i], distances[j], 0.0
        # With no tests in them, these loops run on vectors. What they do to i and j is overwritten.
        for k in range(active):
            both = np.float64(row[k]) + other[k]
            row[k] = (both - between) / 2
            sums[k] += row[k] - both
            total += row[k]
        for k in range(active):
            was_joined = (partner[k] == i) | (partner[k] == j)
            apart[k] = row[k] if was_joined else apart[k]
            partner[k] = i if was_joined else j if partner[k] == last else partner[k]
        # The joined node takes row i, and the last row fills the hole at j.
        for k in range(last):
            other[k] = distances[last, k]
        row[j] = other[i] = row[last]
        other[j] = 0
        node[j], sums[j], partner[j], apart[j] = node[last], sums[last], partner[last], apart[last]
        for age in (_WRITTEN, _CAUGHT_UP):
            ages[age, i] = ages[age, j] = last
        node[i], sums[i] = joined, total
        partner[i] = _best_partner(distances, ages, sums, last, i)[0]
        apart[i] = row[partner[i]]
