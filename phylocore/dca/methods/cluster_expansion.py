"""The adaptive cluster expansion (Cocco and Monasson 2011; Barton et al. 2016).

The model's entropy and parameters are a sum over clusters of columns. Each cluster adds its exact
solution, less a Gaussian reference and less what its subsets already add. Clusters that add more
entropy than a threshold are kept and joined into larger ones. The sum does not settle steadily as
the threshold falls, so Monte Carlo picks the threshold that fits the data best.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.counts import count_frequencies, pair_blocks
from phylocore.dca.gibbs import logit_table, run_chains
from phylocore.dca.methods.clusters import Moments, exact_solution, gaussian_solution
from phylocore.dca.methods.gaussian import model_from_centred
from phylocore.dca.methods.moments import penalty_per_sequence, refuse_beyond, smoothed
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, WeightedSequences

type Cluster = tuple[int, ...]

MAX_COLUMNS = 120
RARE = 0.02
MAX_STATES = 20_000
CLUSTERS_PER_PAIR = 8
_SMALLEST_GAIN = 0.02  # in the whole alignment's log-likelihood
_THRESHOLD_STEP = 1.3
_CHAINS, _SWEEPS = 2048, 50
_CHECK_NOISE = 1.1


def fit_cluster_expansion(
    data: Frequencies, options: FitOptions, work: Work = SERIAL
) -> PottsModel:
    """The model, among those at falling thresholds, whose samples best match the data's pairs."""
    data = smoothed(data)
    state, moments = group_rare_letters(data)
    penalty = penalty_per_sequence(data, options)
    expansion, reference, least = Expansion(moments, penalty), _reference(data, penalty), math.inf
    for clusters in _ever_more_clusters(expansion, _SMALLEST_GAIN / data.size, work):
        parameters = reference + expansion.parameters(clusters)[np.ix_(state, state)]
        fields = np.log(data.sites) + np.diag(parameters).reshape(data.sites.shape)
        model = model_from_centred(data, fields, pair_blocks(parameters, data.alphabet.size))
        error = _sampled_error(model, data, options.seed, work.silent())
        if error < _CHECK_NOISE * least:  # when in doubt, more clusters are better
            best, least = model, min(least, error)
    work.report(1)
    return best.in_zero_sum_gauge()


def cluster_expansion_cost(size: Size) -> Cost:
    """The estimated cost of `fit_cluster_expansion`. Raises LimitError beyond `MAX_COLUMNS`."""
    clusters, states = CLUSTERS_PER_PAIR * size.pairs, min(size.letters, 10)
    checks = 5 * _CHAINS * _SWEEPS * size.length * (40 + 2.5 * size.length) * 1e-9
    memory = clusters * (1000 + 4 * (4 * states) ** 2) + 20 * size.covariance_bytes
    cost = Cost(clusters * 1e-4 * states + checks, memory)
    refuse_beyond(MAX_COLUMNS, "The cluster expansion", size, cost)
    return cost


def group_rare_letters(data: Frequencies) -> tuple[Ints, Moments]:
    """The state of each of the Lq letters, and the moments of those states.

    A column's letters rarer than `RARE` share one state, and each other letter has its own.
    """
    common = data.sites >= RARE
    local = np.where(common, np.cumsum(common, axis=1) - 1, common.sum(axis=1, keepdims=True))
    starts = np.append(0, np.cumsum(local.max(axis=1) + 1))
    state = (local + starts[:-1, None]).ravel()
    member = np.eye(starts[-1])[state]
    covariance = member.T @ data.covariance() @ member
    return state, Moments(starts, data.sites.ravel() @ member, covariance)


class Expansion:
    """The clusters solved so far, and the entropy and parameters that each adds.

    A cluster is solved once, when first needed. The budget is `CLUSTERS_PER_PAIR` clusters for each
    pair of columns.
    """

    def __init__(self, moments: Moments, penalty: float) -> None:
        self._moments, self._penalty = moments, penalty
        self._sizes = np.diff(moments.starts).tolist()
        self._pairs: list[Cluster] = list(combinations(range(len(self._sizes)), 2))
        self._gains: dict[Cluster, float] = {}
        self._beyond_reference: dict[Cluster, Floats] = {}

    @property
    def spent(self) -> float:
        """The share of the budget that is used."""
        return len(self._gains) / (CLUSTERS_PER_PAIR * len(self._pairs))

    def select(self, threshold: float) -> list[Cluster]:
        """Every pair, and each larger cluster that adds more entropy than `threshold`.

        All the subsets of such a cluster must pass the threshold too. The entropy's sign is
        ignored.
        """
        kept, level = list(self._pairs), self._passing(self._pairs, threshold)
        while level := self._passing(self._unions(level), threshold):
            kept += level
        return kept

    def parameters(self, clusters: list[Cluster]) -> Floats:
        """The parameters that `clusters` add to the Gaussian reference, as a matrix over states.

        Subsets that clusters share are counted once, by inclusion and exclusion.
        """
        times = Counter(clusters)
        for cluster in clusters:
            for part in _parts(cluster):
                times[part] += (-1) ** (len(cluster) - len(part))
        total = np.zeros(self._moments.covariance.shape, np.float32)
        for cluster, count in times.items():
            states = self._moments.states_of(cluster)
            total[np.ix_(states, states)] += count * self._beyond_reference[cluster]
        return total

    def _passing(self, clusters: list[Cluster], threshold: float) -> list[Cluster]:
        for cluster in clusters:
            if cluster not in self._gains and self.spent < 1:
                self._solve(cluster)
        return [cluster for cluster in clusters if abs(self._gains.get(cluster, 0)) > threshold]

    def _solve(self, cluster: Cluster) -> None:
        moments = self._moments.take(cluster)
        entropy, parameters = exact_solution(moments, self._penalty)
        reference, approximate = gaussian_solution(moments, self._penalty)
        self._beyond_reference[cluster] = (parameters - approximate).astype(np.float32)
        of_parts = sum(self._gains[part] for part in _parts(cluster))
        self._gains[cluster] = entropy - reference - of_parts

    def _unions(self, clusters: list[Cluster]) -> list[Cluster]:
        """The clusters one column larger whose largest subsets are all in the sorted `clusters`."""
        known, endings = set(clusters), defaultdict(list)
        for cluster in clusters:
            endings[cluster[:-1]].append(cluster[-1])
        unions = (stem + two for stem, last in endings.items() for two in combinations(last, 2))
        return [
            union
            for union in unions
            if known.issuperset(combinations(union, len(union) - 1))
            and math.prod(self._sizes[column] for column in union) <= MAX_STATES
        ]


def _reference(data: Frequencies, penalty: float) -> Floats:
    """The Gaussian model's (Lq, Lq) parameters, to which the clusters add.

    Rare letters are not merged here, since a coupling that they shared would swamp the contact
    scores.
    """
    starts = np.arange(data.length + 1) * data.alphabet.size
    moments = Moments(starts, data.sites.ravel(), data.covariance().astype(float))
    return gaussian_solution(moments, penalty)[1].astype(np.float32)


def _parts(cluster: Cluster) -> Iterator[Cluster]:
    return (part for size in range(2, len(cluster)) for part in combinations(cluster, size))


def _ever_more_clusters(expansion: Expansion, lowest: float, work: Work) -> Iterator[list[Cluster]]:
    """Lower the threshold, and give the selection at the end and whenever it has grown by half."""
    threshold, given = 1.0, 0
    while True:
        clusters = expansion.select(threshold)
        work.report(expansion.spent)
        threshold /= _THRESHOLD_STEP
        finished = threshold < lowest or expansion.spent >= 1
        if finished or len(clusters) >= 1.5 * given:
            given = len(clusters)
            yield clusters
        if finished:
            return


def _sampled_error(model: PottsModel, data: Frequencies, seed: int, work: Work) -> float:
    """The squared distance of the model's pair frequencies from the data's."""
    chains = np.tile(data.sites.argmax(axis=1).astype(np.uint8), (_CHAINS, 1))
    run_chains(logit_table(model), chains, _SWEEPS, np.random.default_rng(seed), work)
    drawn = count_frequencies(WeightedSequences(data.alphabet, chains, np.ones(_CHAINS)), work)
    return float(np.square(drawn.pairs - data.pairs).sum())
