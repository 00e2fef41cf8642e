"""Potts models of a few columns, solved exactly, for the cluster expansion.

A solution is the penalised cross-entropy S and the parameters that reach it. Parameters
are one symmetric matrix over the columns' states: couplings act on states centred by their
frequencies, and the diagonal holds the fields beyond log f. Both are then zero for
independent columns, and add up over clusters.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.domain.arrays import Codes, Floats, Ints

_TOLERANCE = 1e-5
_MAX_ROUNDS = 200


@dataclass(frozen=True, eq=False)
class Moments:
    """The frequencies and covariance of columns that each have their own number of states.

    The n states are laid end to end, and column k has those from `starts[k]` up to `starts[k + 1]`.
    `sites` is (n,), and `covariance` is (n, n).
    """

    starts: Ints
    sites: Floats
    covariance: Floats

    def states_of(self, columns: tuple[int, ...]) -> Ints:
        """The indices of all the states of `columns`."""
        return np.concatenate([np.arange(self.starts[i], self.starts[i + 1]) for i in columns])

    def take(self, columns: tuple[int, ...]) -> Moments:
        """The moments of `columns` alone, with their states renumbered from 0."""
        states = self.states_of(columns)
        starts = np.cumsum([0, *(self.starts[i + 1] - self.starts[i] for i in columns)])
        return Moments(starts, self.sites[states], self.covariance[states][:, states])


def gaussian_solution(moments: Moments, penalty: float) -> tuple[float, Floats]:
    """The entropy and (n, n) parameters in the Gaussian approximation, in closed form.

    With γ the `penalty`, the precision K minimises ½[tr KC − log det K + γ‖K − K₀‖²], where K₀ is
    that of independent columns, so K⁻¹ − 2γK = C − 2γK₀. That has a positive definite root even if
    C has negative eigenvalues.
    """
    column = np.repeat(np.arange(len(moments.starts) - 1), np.diff(moments.starts))
    same = column[:, None] == column
    # A column's states sum to one. Giving that sum unit variance makes C invertible.
    covariance = moments.covariance + same / same.sum(axis=1)
    alone = np.linalg.inv(covariance * same)
    values, vectors = np.linalg.eigh(covariance - 2 * penalty * alone)
    precisions = 2 / (values + np.sqrt(values**2 + 8 * penalty))
    change = (vectors * precisions) @ vectors.T - alone
    volume = np.log(precisions).sum() - np.linalg.slogdet(alone)[1]
    entropy = (np.vdot(change, covariance + penalty * change) - volume) / 2
    own = change * same
    return entropy, own - change + np.diag(own @ moments.sites - np.diag(own) / 2)


def exact_solution(moments: Moments, penalty: float) -> tuple[float, Floats]:
    """The entropy and (n, n) parameters, found by listing every sequence of the columns."""
    sites, sizes = moments.sites, np.diff(moments.starts)
    states = np.indices(tuple(sizes), np.uint8).reshape(len(sizes), -1)
    states += moments.starts[:-1, None].astype(np.uint8)
    pairs = moments.covariance + np.outer(sites, sites)
    fields, couplings = np.zeros(len(sites)), np.zeros(pairs.shape)
    _fit_proportionally(states, moments.starts, sites, pairs, penalty, fields, couplings)
    entropy = -fields @ sites - np.vdot(couplings, pairs - penalty * couplings) / 2
    return entropy, couplings + np.diag(fields + couplings @ sites)


@kernel
def _fit_proportionally(
    states: Codes,
    starts: Ints,
    sites: Floats,
    pairs: Floats,
    penalty: float,
    fields: Floats,
    couplings: Floats,
) -> None:
    """Match one pair's, then one column's frequencies at a time, until all hold.

    `weights`, which is exp(parameters) times the product of frequencies, ends with sum one.
    """
    weights, table = np.ones(states.shape[1]), np.empty(pairs.shape)
    for column in states:
        for n in range(len(weights)):
            weights[n] *= sites[column[n]]
    for _ in range(_MAX_ROUNDS):
        error = 0.0
        for i in range(len(states)):
            rows = range(starts[i], starts[i + 1])
            for j in range(len(states) - 1, i - 1, -1):
                columns = range(starts[j], starts[j + 1])
                for a in rows:
                    for b in columns:
                        table[a, b] = 0
                for n in range(len(weights)):
                    table[states[i, n], states[j, n]] += weights[n]
                if i == j:
                    for a in rows:
                        error = max(error, abs(sites[a] - table[a, a]))
                        table[a, a] = sites[a] / table[a, a]
                        fields[a] += np.log(table[a, a])
                else:
                    error = max(
                        error, _pair_step(starts, i, j, pairs, penalty, table, fields, couplings)
                    )
                for n in range(len(weights)):
                    weights[n] *= table[states[i, n], states[j, n]]
        if error < _TOLERANCE:
            break


@kernel
def _pair_step(
    starts: Ints,
    i: int,
    j: int,
    pairs: Floats,
    penalty: float,
    table: Floats,
    fields: Floats,
    couplings: Floats,
) -> float:
    """Move one coupling towards its optimum, and turn its frequencies in `table` into factors."""
    rows, columns = range(starts[i], starts[i + 1]), range(starts[j], starts[j + 1])
    error = 0.0
    for a in rows:
        for b in columns:
            wanted = pairs[a, b] - 2 * penalty * couplings[a, b]
            step = (wanted - table[a, b]) / (max(wanted, table[a, b]) + 2 * penalty)
            error = max(error, abs(wanted - table[a, b]))
            couplings[a, b] += step
            couplings[b, a] += step
            table[a, b] = np.exp(step)
    _centre(rows, columns, fields, couplings)
    _centre(columns, rows, fields, couplings)
    return error


@kernel
def _centre(rows: range, columns: range, fields: Floats, couplings: Floats) -> None:
    """Move each row's mean into its field, where it costs no penalty."""
    for a in rows:
        mean = 0.0
        for b in columns:
            mean += couplings[a, b] / len(columns)
        fields[a] += mean
        for b in columns:
            couplings[a, b] -= mean
            couplings[b, a] -= mean
