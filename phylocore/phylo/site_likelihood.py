"""The likelihood of single columns on a clock tree (Eq. 7, 8), for several columns at once.

A mutation draws a fresh letter from the column's frequencies ω, which may be the old letter again.
The pruning pass up the tree gives the likelihood. A pass down then gives the probability that each
branch drew a fresh letter, and which. Each column has one lane of a vector, so one walk over the
tree serves them all.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import (
    aligned_empty,
    equal,
    exponential,
    filled,
    load,
    store,
    width_for,
)
from phylocore.compute.work import blocks
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.tree import Tree
from phylocore.phylo.clock import second_children, stack_places

# The code of a leaf whose letter is not known.
UNKNOWN_LETTER = 255
COLUMNS = 8
GROUP = width_for(COLUMNS)
# Sums over nodes are kept in float32 for this many nodes at a time, to limit rounding error.
_RUN = 256


def column_groups(length: int) -> list[slice]:
    """The columns of an alignment, in the groups that one `SiteLikelihood` can take."""
    return blocks(length, COLUMNS)


def kept_shares(tree: Tree, rate: float = 1.0) -> Floats:
    """The chance of no mutation on the branch above each node, at `rate` times μ.

    It is 0 at the root, whose letter counts as a fresh draw.
    """
    kept = np.exp(-(rate * tree.length).astype(np.float32))
    kept[0] = 0
    return kept


@dataclass(frozen=True, eq=False)
class Draws:
    """What is expected to have happened on the whole tree, in each of n columns.

    `counts` (n, q) are the fresh draws of each letter. `mutations` (n,) include the silent ones.
    `surviving` (n,) are the fresh draws that some known leaf inherits unchanged.
    """

    counts: Floats
    mutations: Floats
    surviving: Floats


class SiteLikelihood:
    """The likelihoods and posteriors of the n ≤ `COLUMNS` columns of the (M, n) `codes`.

    Methods take the columns' (n, q) frequencies `omega`, and their `rates` as multiples of μ. An
    instance holds scratch space, so each thread needs its own.
    """

    def __init__(self, codes: Codes, letters: int, tree: Tree) -> None:
        self._tree, self._letters, self._count = tree, letters, codes.shape[1]
        self._second, self._places = second_children(tree), stack_places(tree)
        self._observed = np.full((tree.size, COLUMNS), UNKNOWN_LETTER, np.float32)
        self._observed[:, : self._count] = codes[tree.row]
        self._kept, self._scale, self._lost, self._fresh = aligned_empty((4, tree.size, COLUMNS))
        self._omega = np.full((letters, COLUMNS), 1 / letters, np.float32)
        self._rates = np.ones(COLUMNS, np.float32)
        # A leaf's table is quicker made again than read back, so leaves share tables 0 and 1.
        is_inner, is_first = self._second > 0, tree.parent == np.arange(tree.size) - 1
        self._tables = np.where(is_inner, 1 + np.cumsum(is_inner), is_first).astype(np.int32)
        self._below = self._new_tables(int(self._tables.max()) + 1)

    def log_likelihoods(self, omega: Floats, rates: float | Floats = 1.0) -> Floats:
        """The (n,) log-likelihoods of the columns, in nats."""
        self._prune(omega, rates, self._below, self._tables)
        return -np.log(self._scale).sum(axis=0, dtype=np.float64)[: self._count]

    def draws(self, omega: Floats, rates: float | Floats = 1.0) -> Draws:
        """The expected numbers of fresh draws and of mutations, given the leaves."""
        outside = self._new_tables(int(self._places.max()) + 1)
        sums = self._both_passes(omega, rates, self._below, self._tables, outside, self._places)
        return Draws(omega * sums[:-2].T, *sums[-2:])

    def posteriors(self, omega: Floats, rates: float | Floats = 1.0) -> tuple[Floats, Floats]:
        """The probability of each letter at each node, and the freshly drawn part of it.

        That part is the probability that the node has the letter and drew it on the branch just
        above. Both arrays are (nodes, q, `COLUMNS`), and lanes past n mean nothing.
        """
        below, outside = self._new_tables(self._tree.size), self._new_tables(self._tree.size)
        own = np.arange(self._tree.size, dtype=np.int32)
        self._both_passes(omega, rates, below, own, outside, own)
        _to_posteriors(self._kept, self._omega, self._scale, self._fresh, outside, below)
        return outside, below

    def conditionals(self, omega: Floats) -> Floats:
        """The (nodes, q, n) likelihoods of the leaves below each node, given its letter (Eq. 7)."""
        below = self._new_tables(self._tree.size)
        self._prune(omega, 1.0, below, np.arange(self._tree.size, dtype=np.int32))
        logs = np.log(self._scale, dtype=np.float64)
        beneath = np.apply_along_axis(self._tree.subtree_sums, 0, logs) - logs
        return (below * np.exp(-beneath)[:, None])[..., : self._count]

    def _new_tables(self, count: int) -> Floats:
        return aligned_empty((count, self._letters, COLUMNS))

    def _prune(self, omega: Floats, rates: float | Floats, below: Floats, tables: Ints) -> None:
        self._omega[:, : self._count] = omega.T
        self._rates[: self._count] = rates
        _fill_kept(self._tree.length, self._rates, self._kept)
        _pass_up(*self._arrays(), below, tables)

    def _both_passes(
        self,
        omega: Floats,
        rates: float | Floats,
        below: Floats,
        tables: Ints,
        outside: Floats,
        places: Ints,
    ) -> Floats:
        self._prune(omega, rates, below, tables)
        run, sums = (np.zeros((self._letters + 2, COLUMNS), kind) for kind in ("f4", "f8"))
        length, fresh = self._tree.length, self._fresh
        _pass_down(*self._arrays(), below, tables, outside, places, length, fresh, run, sums)
        sums[-2] *= self._rates
        return sums[:, : self._count]

    def _arrays(self) -> tuple[Ints, Floats, Floats, Floats, Floats, Floats]:
        return self._second, self._observed, self._kept, self._omega, self._scale, self._lost


@kernel
def _fill_kept(length: Floats, rates: Floats, kept: Floats) -> None:
    """Fill `kept` with what `kept_shares` would give at each column's rate."""
    store(kept, 0, filled(0, GROUP))
    for node in range(1, len(length)):
        store(kept, node * COLUMNS, exponential(-length[node] * load(rates, 0, GROUP)))


@kernel
def _allows(seen: Any, letter: int) -> Any:
    """A leaf's conditional likelihood: 1 in the lanes where it has `letter` or an unknown one."""
    return equal(seen, letter) + equal(seen, UNKNOWN_LETTER)


@kernel
def _pass_up(
    second: Ints,
    observed: Floats,
    kept: Floats,
    omega: Floats,
    scale: Floats,
    lost: Floats,
    below: Floats,
    tables: Ints,
) -> None:
    """The pruning pass of Eq. 7, from the leaves to the root.

    A node's table in `below` is its conditional likelihood, and scale·Σω·below = 1. `lost` is the
    chance, given a fresh draw at a node, that every path to a known leaf mutates.
    """
    letters = len(omega)
    for node in range(len(second) - 1, -1, -1):
        if second[node] == 0:
            continue
        for child in (node + 1, np.int64(second[node])):
            if second[child] == 0:
                seen, weight = load(observed, child * COLUMNS, GROUP), filled(0, GROUP)
                for letter in range(letters):
                    allowed = _allows(seen, letter)
                    store(below, (tables[child] * letters + letter) * COLUMNS, allowed)
                    weight += allowed * load(omega, letter * COLUMNS, GROUP)
                store(scale, child * COLUMNS, 1 / weight)
                store(lost, child * COLUMNS, equal(seen, UNKNOWN_LETTER))
        left, right = (node + 1) * COLUMNS, second[node] * COLUMNS
        left_at, right_at = tables[node + 1] * omega.size, tables[second[node]] * omega.size
        left_kept, right_kept = load(kept, left, GROUP), load(kept, right, GROUP)
        left_gain = left_kept * load(scale, left, GROUP)
        right_gain = right_kept * load(scale, right, GROUP)
        own_at, weight = tables[node] * omega.size, filled(0, GROUP)
        for letter in range(letters):
            at = letter * COLUMNS
            product = left_gain * load(below, left_at + at, GROUP) + (1 - left_kept)
            product *= right_gain * load(below, right_at + at, GROUP) + (1 - right_kept)
            store(below, own_at + at, product)
            weight += product * load(omega, at, GROUP)
        both_lost = 1 - left_kept * (1 - load(lost, left, GROUP))
        both_lost *= 1 - right_kept * (1 - load(lost, right, GROUP))
        store(scale, node * COLUMNS, 1 / weight)
        store(lost, node * COLUMNS, both_lost / weight)


@kernel
def _pass_down(
    second: Ints,
    observed: Floats,
    kept: Floats,
    omega: Floats,
    scale: Floats,
    lost: Floats,
    below: Floats,
    tables: Ints,
    outside: Floats,
    places: Ints,
    length: Floats,
    fresh: Floats,
    run: Floats,
    sums: Floats,
) -> None:
    """Fill `fresh` with each branch's chance of a draw, and `outside` with the chance of all that
    lies outside each node's subtree, given its parent's letter.

    The rows of `sums` get the draws of each letter over ω, the mutations at rate 1, and the
    surviving draws. They are gathered in `run` first.
    """
    letters, mutations, surviving = len(omega), omega.size, omega.size + COLUMNS
    store(fresh, 0, filled(1, GROUP))
    for letter in range(letters):
        store(outside, letter * COLUMNS, filled(0, GROUP))
    for node in range(len(second)):
        own_scale = load(scale, node * COLUMNS, GROUP)
        own_fresh = load(fresh, node * COLUMNS, GROUP)
        drawn, survives = own_fresh * own_scale, 1 - load(lost, node * COLUMNS, GROUP)
        store(run, surviving, load(run, surviving, GROUP) + own_fresh * survives)
        if second[node] > 0:
            first, last = node + 1, np.int64(second[node])
            for child in (first, last):
                if second[child] == 0:
                    seen = load(observed, child * COLUMNS, GROUP)
                    for letter in range(letters):
                        allowed = _allows(seen, letter)
                        store(below, (tables[child] * letters + letter) * COLUMNS, allowed)
            left, right = first * COLUMNS, last * COLUMNS
            left_at, right_at = tables[first] * omega.size, tables[last] * omega.size
            left_out, right_out = places[first] * omega.size, places[last] * omega.size
            left_kept, right_kept = load(kept, left, GROUP), load(kept, right, GROUP)
            left_gain = left_kept * load(scale, left, GROUP)
            right_gain = right_kept * load(scale, right, GROUP)
            inherited = load(kept, node * COLUMNS, GROUP) * own_scale
            own_out, left_sum, right_sum = places[node] * omega.size, 0 * drawn, 0 * drawn
            for letter in range(letters):
                at = letter * COLUMNS
                from_left = left_gain * load(below, left_at + at, GROUP) + (1 - left_kept)
                from_right = right_gain * load(below, right_at + at, GROUP) + (1 - right_kept)
                store(run, at, load(run, at, GROUP) + drawn * from_left * from_right)
                above = inherited * load(outside, own_out + at, GROUP)
                above += drawn * load(omega, at, GROUP)
                store(outside, left_out + at, above * from_right)
                store(outside, right_out + at, above * from_left)
                left_sum += above * from_right
                right_sum += above * from_left
            store(fresh, left, (1 - left_kept) * left_sum)
            store(fresh, right, (1 - right_kept) * right_sum)
            on_branches = length[first] * left_sum + length[last] * right_sum
            store(run, mutations, load(run, mutations, GROUP) + on_branches)
        else:
            seen = load(observed, node * COLUMNS, GROUP)
            for letter in range(letters):
                allowed = _allows(seen, letter)
                store(run, letter * COLUMNS, load(run, letter * COLUMNS, GROUP) + drawn * allowed)
        if node % _RUN == 0 or node == len(second) - 1:
            for row in range(len(run)):
                for lane in range(COLUMNS):
                    sums[row, lane] += run[row, lane]
                    run[row, lane] = 0


@kernel
def _to_posteriors(
    kept: Floats, omega: Floats, scale: Floats, fresh: Floats, outside: Floats, below: Floats
) -> None:
    """Turn `outside` into the posterior, and `below` into its freshly drawn part."""
    for node in range(len(kept)):
        own_kept, own_fresh = load(kept, node * COLUMNS, GROUP), load(fresh, node * COLUMNS, GROUP)
        for letter in range(len(omega)):
            at = node * omega.size + letter * COLUMNS
            conditional = load(below, at, GROUP) * load(scale, node * COLUMNS, GROUP)
            drawn = own_fresh * load(omega, letter * COLUMNS, GROUP) * conditional
            store(outside, at, own_kept * load(outside, at, GROUP) * conditional + drawn)
            store(below, at, drawn)
