"""The inputs of the contact network, computed from a family and its fitted models.

The weights were trained on exactly these numbers. Any change to them, or to the fits that they are
read from, needs new weights; tests/predict/test_features.py fails until then.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.linalg import invert_in_place
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.dca.counts import count_profile, pair_blocks
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Codes, Floats, Ints, pair_index, square, upper
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import History, WeightedSequences
from phylocore.phylo.sites import SiteFit
from phylocore.predict.substitution import PROPERTIES, letter_properties

# No training family was deeper or longer, so the depth and length given to the network are capped.
_MOST_ROWS, _MOST_COLUMNS = 4000, 400
_RIDGE = 6.0


@dataclass(frozen=True, eq=False)
class PairFeatures:
    """What one fit says of the P pairs i < j, as float16, mostly in units of the family's noise.

    `scores` is (P, n), for n ways to score a pair. `blocks` is (P, k, k): how each of the k letter
    properties of column i, such as size or charge, is coupled to each of column j.
    """

    scores: Floats
    blocks: Floats


@dataclass(frozen=True, eq=False)
class ContactFeatures:
    """All the network's inputs for one family, with each pair stored once.

    `columns` is (L, n) and `scores` is (P, n), each with its own number n of features. `blocks` is
    (P, fits, k, k), and stacks each `PairFeatures.blocks`. `place` (L,) is each column's position
    along its chain.
    """

    columns: Floats
    scores: Floats
    blocks: Floats
    place: Ints

    def of_chain(self, columns: Ints) -> Floats:
        """The float32 inputs for the `columns` of one chain, each with the chain's length added."""
        length = np.log(min(len(columns), _MOST_COLUMNS) / 150)
        return np.pad(self.columns[columns], ((0, 0), (0, 1)), constant_values=length)

    def of_pairs(self, rows: Ints, columns: Ints) -> Floats:
        """The float32 (rows, columns, n) inputs for a rectangle of the map, with the separations.

        Both arguments hold column indices.
        """
        i, j = rows[:, None], columns[None, :]
        pairs = pair_index(np.minimum(i, j), np.maximum(i, j), len(self.place))
        found = self.blocks[pairs]
        found[i > j] = found[i > j].swapaxes(-1, -2)
        evidence = np.concatenate([self.scores[pairs], found.reshape(*pairs.shape, -1)], axis=-1)
        evidence[i == j] = 0
        apart = np.abs(self.place[i] - self.place[j])[..., None]
        near = apart == np.arange(6)
        return np.concatenate([evidence, near, np.log1p(apart) / 2 - 1.5], -1, dtype=np.float32)


def coupling_evidence(
    model: PottsModel, data: WeightedSequences, chain: Ints, work: Work = SERIAL
) -> PairFeatures:
    """The evidence in a fitted Potts model's couplings. `chain` (L,) gives each column's chain.

    The three scores are the usual Frobenius norm with APC, a norm that stresses common letters, and
    the coupling between the two gaps. The blocks are the couplings between letter properties.
    """
    length = model.length
    shares = np.sqrt(count_profile(data).sites[:, 1:]).astype(np.float32) + 0.01
    properties = letter_properties()[1:]
    means = shares @ properties / shares.sum(axis=1, keepdims=True)
    bases = (shares[:, :, None] * (properties - means[:, None])).astype(np.float32)

    def project(i: int) -> tuple[Floats, Floats]:
        first = pair_index(i, i + 1, length)
        couplings = model.couplings[first : first + length - i - 1, 1:, 1:]
        squares = ((shares[i] @ couplings**2) * shares[i + 1 :]).sum(axis=1)
        return np.sqrt(squares), bases[i].T @ couplings @ bases[i + 1 :]

    norms, projected = map(np.concatenate, zip(*work.map(project, range(length - 1)), strict=True))
    rankings = [_ranking(upper(frobenius_norms(model)), chain), _ranking(norms, chain)]
    gaps = np.arcsinh(5 * model.couplings[:, 0, 0])
    return PairFeatures(np.stack([*rankings, gaps], axis=1, dtype=np.float16), _scaled(projected))


def property_evidence(data: WeightedSequences, chain: Ints, work: Work = SERIAL) -> PairFeatures:
    """The evidence from Gaussian DCA on a few properties of each letter.

    That model has far fewer parameters than a Potts model, and so finds more in a shallow family.
    The two scores are from its couplings and from the plain correlations.
    """
    matrix = _property_correlations(data, work.part(0, 0.4))
    plain = _ranking(_norms(pair_blocks(matrix, PROPERTIES)), chain)
    matrix[np.diag_indices_from(matrix)] += 0.1 + _RIDGE / min(data.size, _MOST_ROWS) ** 0.5
    invert_in_place(matrix, work.part(0.4, 1))
    couplings = -pair_blocks(matrix, PROPERTIES)
    scores = np.stack([_ranking(_norms(couplings), chain), plain], axis=1, dtype=np.float16)
    return PairFeatures(scores, _scaled(couplings))


def property_cost(size: Size) -> Cost:
    """The estimated time and memory of `property_evidence`."""
    features, rows = PROPERTIES * size.length, min(size.depth, _MOST_ROWS)
    return Cost(1.5e-11 * features**2 * (features + rows), 4 * features * (3 * features + rows))


def _property_correlations(data: WeightedSequences, work: Work) -> Floats:
    """The (Lk, Lk) correlations of the columns' k letter properties.

    A gap counts as its column's mean letter. A deep family is thinned by weight to `_MOST_ROWS`.
    """
    rows, weights = np.arange(len(data.codes)), data.weights
    if len(rows) > _MOST_ROWS:
        marks = (np.arange(_MOST_ROWS) + 0.5) * data.size / _MOST_ROWS
        rows, draws = np.unique(np.searchsorted(np.cumsum(weights), marks), return_counts=True)
        weights = draws.astype(float)
    means, spreads = _property_moments(count_profile(data).sites)
    # The constant keeps the few changes in a conserved column from being blown up.
    table = (letter_properties() - means[:, None]) / np.sqrt(spreads[:, None] ** 2 + 0.2)
    table[:, 0] = 0
    values = table.astype(np.float32)[np.arange(data.length), data.codes[rows]]
    values = values.reshape(len(rows), -1)
    values *= np.sqrt(weights / weights.sum())[:, None]
    matrix = np.zeros((values.shape[1],) * 2, np.float32)

    def fill(part: slice) -> None:
        matrix[part, : part.stop] = values[:, part].T @ values[:, : part.stop]
        matrix[: part.start, part] = matrix[part, : part.start].T

    work.map(fill, blocks(len(matrix), 256))
    return matrix


def _property_moments(sites: Floats) -> tuple[Floats, Floats]:
    """The (L, k) mean and standard deviation of each property among a column's residues."""
    residues = sites[:, 1:] / np.maximum(sites[:, 1:].sum(axis=1, keepdims=True), 1e-9)
    properties = letter_properties()[1:]
    means = residues @ properties
    return means, np.sqrt(np.maximum(residues @ properties**2 - means**2, 0))


def gather_features(
    data: WeightedSequences,
    query: Codes,
    place: Ints,
    sites: SiteFit,
    history: History,
    evidence: tuple[PairFeatures, ...],
) -> ContactFeatures:
    """Join the features of the columns, and all the `evidence` on pairs, into the network's inputs.

    `evidence` must be in this order: the `tree` model's, the `reweighted` model's, and that of
    `property_evidence`. The inputs that come from the tree are first in each array, so that
    training can blank them to measure what the tree adds.
    """
    frequencies = count_profile(data).sites
    entropy = -(frequencies * np.log(frequencies + 1e-9)).sum(axis=1)
    depth = np.full(data.length, np.log(min(data.size, _MOST_ROWS)) / 2 - 2.5)
    columns = [
        np.log(sites.rates),
        np.log(history.haste),
        np.log1p(np.minimum(sites.draws, _MOST_ROWS)) / 2 - 2,
        depth,
        entropy - 1.5,
        2 * np.sqrt(frequencies) - 0.3,
        *_property_moments(frequencies),
        letter_properties()[query] / 2,
    ]
    prior = 5 * np.log(upper(history.prior)).astype(np.float16)
    return ContactFeatures(
        np.column_stack(columns).astype(np.float32),
        np.column_stack([prior, *(each.scores for each in evidence)]),
        np.stack([each.blocks for each in evidence], axis=1),
        place,
    )


def _norms(couplings: Floats) -> Floats:
    return np.sqrt(np.einsum("pab,pab->p", couplings, couplings))


def _ranking(norms: Floats, chain: Ints) -> Floats:
    """The (P,) `norms` after the average product correction, scaled as network inputs."""
    return _scaled(upper(average_product_corrected(square(norms, len(chain)), chain)))


def _scaled(values: Floats) -> Floats:
    """The values over a robust measure of their spread, with the long tail shrunk by arcsinh."""
    sample = np.abs(values[:: 1 + len(values) // 20_000])
    # In a very shallow family most values are 0, and the median would be no measure of noise.
    spread = max(1.48 * float(np.median(sample)), 0.5 * float(sample.mean()), 1e-6)
    return np.arcsinh(values / (2 * spread)).astype(np.float16)
