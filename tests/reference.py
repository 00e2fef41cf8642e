"""The mathematics written plainly, with dense matrices and sums over everything."""

import itertools

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax


def ancestry(tree):
    """[n, k] is 1 where the branch above node k lies on the way from the root to node n."""
    on_path = np.eye(tree.size)
    for node in range(1, tree.size):
        on_path[node] += on_path[tree.parent[node]]
    return on_path


def leaf_nodes(tree):
    return [list(tree.row).index(row) for row in range(max(tree.row) + 1)]


def path_lengths(tree):
    paths = ancestry(tree)[leaf_nodes(tree)]
    return np.abs(paths[:, None] - paths[None]) @ tree.length


def site_propagator(omega, time):
    """Eq. 8, from row to column."""
    return np.exp(-time) * np.eye(len(omega)) + (1 - np.exp(-time)) * omega


def pair_propagator(omega, rows, columns, time):
    """Eq. 11 over the q² states, with the marginals given apart from the table."""
    q, kept = len(omega), np.exp(-time)
    table = np.zeros((q, q, q, q))
    for a, b, c, d in itertools.product(range(q), repeat=4):
        one = omega[a, d] / rows[a] * (a == c) + omega[c, b] / columns[b] * (b == d)
        table[a, b, c, d] = (
            kept**2 * (a == c and b == d) + kept * (1 - kept) * one + (1 - kept) ** 2 * omega[c, d]
        )
    return table.reshape(q * q, q * q)


def enumerated_log_likelihood(tree, leaf_states, root, propagator):
    """The sum over every state of every inner node."""
    inner = [node for node in range(tree.size) if tree.row[node] < 0]
    states = np.empty((len(root) ** len(inner), tree.size), int)
    states[:, inner] = list(itertools.product(range(len(root)), repeat=len(inner)))
    states[:, leaf_nodes(tree)] = leaf_states
    chance = root[states[:, 0]]
    for node in range(1, tree.size):
        chance = (
            chance * propagator(tree.length[node])[states[:, tree.parent[node]], states[:, node]]
        )
    return np.log(chance.sum())


def finite_differences(function, point, step=1e-6):
    gradient = np.zeros(point.shape)
    for index in np.ndindex(point.shape):
        nudge = np.zeros(point.shape)
        nudge[index] = step
        gradient[index] = (function(point + nudge) - function(point - nudge)) / (2 * step)
    return gradient


def one_hot(codes, letters):
    return np.eye(letters)[codes].reshape(len(codes), -1)


def drift_design(tree, decay, spread):
    """The matrix that turns one ξ for each node into the tree effect at each row."""
    paths = ancestry(tree)
    depth = paths @ tree.length
    fading = np.exp(-decay * (depth[:, None] - depth[None])) * paths
    return (fading * spread * np.sqrt(1 - np.exp(-2 * decay * tree.length)))[leaf_nodes(tree)]


def plm(codes, weights, letters, penalties, drifts=None):
    """Fields (L, q) and couplings (L, L, q, q), each regression in the zero-sum gauge.

    `penalties` is (L, L), and `drifts` has a matrix for each site.
    """
    depth, length = codes.shape
    fields, couplings = np.zeros((length, letters)), np.zeros((length, length, letters, letters))
    for site in range(length):
        others = [j for j in range(length) if j != site]
        drift = drifts[site] if drifts else np.zeros((depth, 0))
        design = np.hstack([np.ones((depth, 1)), one_hot(codes[:, others], letters), drift])
        ridge = np.array(
            [0.01] + [*np.repeat(penalties[site, others], letters)] + [0.5] * drift.shape[1]
        )[:, None]
        target = np.eye(letters)[codes[:, site]]

        def objective(flat, design=design, ridge=ridge, target=target):
            parameters = flat.reshape(-1, letters)
            logs = log_softmax(design @ parameters, axis=1)
            value = -weights @ (logs * target).sum(axis=1) + (ridge * parameters**2).sum()
            gradient = (
                design.T @ (weights[:, None] * (np.exp(logs) - target)) + 2 * ridge * parameters
            )
            return value, gradient.ravel()

        options = {"ftol": 1e-14, "gtol": 1e-8, "maxiter": 5000}
        start = np.zeros(design.shape[1] * letters)
        best = minimize(objective, start, jac=True, method="L-BFGS-B", options=options).x.reshape(
            -1, letters
        )
        blocks = best[1 : 1 + len(others) * letters].reshape(len(others), letters, letters)
        fields[site] = best[0] + blocks.mean(axis=1).sum(axis=0)
        couplings[site, others] = zero_sum(blocks).transpose(0, 2, 1)
    return fields - fields.mean(axis=1, keepdims=True), (
        couplings + couplings.transpose(1, 0, 3, 2)
    ) / 2


def zero_sum(blocks):
    centring = np.eye(blocks.shape[-1]) - 1 / blocks.shape[-1]
    return centring @ blocks @ centring


def gaussian_couplings(covariance, letters, size):
    """(P, q, q), with the default ridge."""
    length = len(covariance) // letters
    inverse = np.linalg.inv(covariance + 4.5 / np.sqrt(size) * np.eye(len(covariance)))
    blocks = inverse.reshape(length, letters, length, letters)
    return np.array(
        [zero_sum(-blocks[i, :, j]) for i, j in itertools.combinations(range(length), 2)]
    )


def enumerated_surviving_draws(tree, letters_at_leaves, omega):
    """The mean number of distinct draws behind the known leaves; an unknown letter is None."""
    total = weight = 0.0
    known = [
        (n, a) for n, a in zip(leaf_nodes(tree), letters_at_leaves, strict=True) if a is not None
    ]
    for fresh in itertools.product((False, True), repeat=tree.size - 1):
        origin, chance, drawn = [0], 1.0, {}
        for node, is_fresh in enumerate(fresh, 1):
            origin.append(node if is_fresh else origin[tree.parent[node]])
            chance *= abs(is_fresh - np.exp(-tree.length[node]))
        if all(drawn.setdefault(origin[node], letter) == letter for node, letter in known):
            chance *= np.prod([omega[letter] for letter in drawn.values()])
            total, weight = total + chance * len(drawn), weight + chance
    return total / weight


def enumerated_branch_changes(tree, letters_at_leaves, omega):
    """For each branch: the mean −log ω of a fresh draw on it, and how far apart the chances of
    the letters at its two ends lie."""
    q, leaves = len(omega), leaf_nodes(tree)
    surprise, letters, weight = np.zeros(tree.size), np.zeros((tree.size, q)), 0.0
    for state in map(np.array, itertools.product(range(q), repeat=tree.size)):
        if list(state[leaves]) == list(letters_at_leaves):
            kept = np.exp(-tree.length[1:])
            drawn = (1 - kept) * omega[state[1:]]
            either = drawn + kept * (state[1:] == state[tree.parent[1:]])
            chance = omega[state[0]] * either.prod()
            surprise[1:] -= chance * drawn / either * np.log(omega[state[1:]])
            letters += chance * np.eye(q)[state]
            weight += chance
    apart = np.abs(letters[1:] - letters[tree.parent[1:]]).sum(axis=1) / 2
    return surprise[1:] / weight, apart / weight
