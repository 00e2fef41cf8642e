"""The mutation rate μ, from Hamming distance against time on the tree (Eq. 9, 10)."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.tree import Tree

_SAMPLED_PAIRS = 40_000
_BINS = 30
_LEAST_SHARED = 0.2
_UNRELATED = (
    "The data cannot fix μ: sequences that are alike in some columns are no more alike in the "
    "others. They are taken as unrelated, so there is nothing for a tree to correct."
)


@dataclass(frozen=True, eq=False)
class RateFit:
    """The curve d(t) = plateau·(1 − exp(−μt)), fitted to the mean distance in bins of time.

    Distances are in columns, and times are path lengths on the tree. For each bin, `time` and
    `distance` are the means, `spread` is the distance's standard deviation, and `pairs` is the
    number of sequence pairs. `r_squared` is that of the fit with a free plateau.

    `problem` is empty, or says why the data cannot fix μ. In that case the plateau is the one that
    the columns' frequencies imply.
    """

    mu: float
    plateau: float
    r_squared: float
    time: Floats
    distance: Floats
    spread: Floats
    pairs: Ints
    problem: str


def expected_distance(time: Floats, mu: float | Floats, plateau: float | Floats) -> Floats:
    """The Hamming distance that Eq. 10 expects at path length `time`, in the plateau's units."""
    return plateau * -np.expm1(-mu * time)


def fit_rate(codes: Codes, tree: Tree, *, has_gap: bool = False, related: bool = True) -> RateFit:
    """The fit of μ and the plateau to the distances between rows. Gaps are not compared.

    If the rows are not `related`, they get the highest rate tried. A tree inferred from such rows
    still sorts them by their chance likenesses, which a fit would take for inheritance.
    """
    times, distances = _sample_pairs(codes, tree.ladderised(), has_gap)
    longest = times.max() or 1.0
    relative = (times / longest).round(9)  # so that equal times share a bin
    edges = np.unique(np.quantile(relative, np.linspace(0, 1, _BINS + 1)[:-1], method="lower"))
    bins = np.searchsorted(edges, relative, side="right") - 1
    pairs = np.bincount(bins)
    time, distance = np.bincount(bins, times) / pairs, np.bincount(bins, distances) / pairs
    spread = np.sqrt(np.bincount(bins, (distances - distance[bins]) ** 2) / pairs)

    rates = np.geomspace(1e-2, 1e4, 6001) / longest
    shapes = expected_distance(time, rates[:, None], 1.0)
    plateaus = shapes @ (pairs * distance) / np.maximum(shapes**2 @ pairs, 1e-300)
    plateaus = np.minimum(plateaus, codes.shape[1])
    errors = (shapes * plateaus[:, None] - distance) ** 2 @ pairs
    variation = (distance - np.average(distance, weights=pairs)) ** 2 @ pairs
    best = int(errors.argmin())
    explained = 1 - errors[best] / variation if variation > 0 else 0.0
    problem = _problem(len(pairs), explained) if related else _UNRELATED
    if problem:
        plateaus[:] = _implied_plateau(codes, has_gap)
        errors = (shapes * plateaus[:, None] - distance) ** 2 @ pairs
        # With no sign of relatedness, every high rate fits alike: take the highest.
        best = int(np.flatnonzero(errors <= errors.min() * 1.05)[-1]) if related else -1
    mu, plateau = float(rates[best]), float(plateaus[best])
    return RateFit(mu, plateau, max(float(explained), 0.0), time, distance, spread, pairs, problem)


def _problem(bin_count: int, explained: float) -> str:
    if bin_count < 3:
        return "The data cannot fix μ: all pairs lie about equally far apart, as on a star tree."
    if explained < 0.5:
        return (
            "The data cannot fix μ: distance does not grow with time on this tree. "
            "The sequences are as good as independent, or the tree is not theirs."
        )
    return ""


def _implied_plateau(codes: Codes, has_gap: bool) -> float:
    """The mean Hamming distance between two different rows, from each column's letter counts."""
    counts = (np.bincount(column)[int(has_gap) :].astype(float) for column in codes.T)
    return sum(1 - n @ (n - 1) / (n.sum() * (n.sum() - 1)) for n in counts if n.sum() > 1)


def _sample_pairs(codes: Codes, tree: Tree, has_gap: bool) -> tuple[Floats, Floats]:
    """Times and Hamming distances of all pairs, or of a sample that covers every scale.

    Most pairs lie on the plateau, so the sample's offsets in leaf order are log-uniform. Two rows
    are compared where neither has a gap, and their distance is scaled up to all the columns.
    """
    leaves, depth = tree.leaves, tree.depths()
    count = len(leaves)
    first: Ints
    second: Ints
    if count * (count - 1) // 2 <= _SAMPLED_PAIRS:
        first, second = np.triu_indices(count, 1)
    else:
        random = np.random.default_rng(0)
        offsets = (count ** random.random(_SAMPLED_PAIRS)).astype(int)
        first = random.integers(count - offsets)
        order = np.argsort(first, kind="stable")
        first, second = first[order], (first + offsets)[order]
    # In preorder, the node after a leaf hangs from the fork between that leaf and the next.
    forks = np.append(depth[tree.parent[leaves[:-1] + 1]], 0)
    ancestor = np.minimum.reduceat(forks, np.column_stack([first, second]).ravel())[::2]
    first, second = leaves[first], leaves[second]
    times = np.maximum(depth[first] + depth[second] - 2 * ancestor, 0)
    one, other = codes[tree.row[first]], codes[tree.row[second]]
    known = np.minimum(one, other) >= int(has_gap)
    shared = np.count_nonzero(known, axis=1)
    distances = np.count_nonzero(known & (one != other), axis=1) / np.maximum(shared, 1)
    usable = shared >= min(_LEAST_SHARED * codes.shape[1], shared.max())
    return times[usable], codes.shape[1] * distances[usable]
