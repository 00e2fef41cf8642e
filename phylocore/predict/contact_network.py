"""The probability that each pair of residues touches, from a small convolutional network.

training/network.py is the same network in PyTorch, and says what each part is for.
"""

from collections.abc import Sequence

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Floats, Ints
from phylocore.predict.contact_features import ContactFeatures
from phylocore.predict.layers import (
    WEIGHTS_FOLDER,
    Weights,
    load_ensemble,
    relu,
    row_tiles,
    sigmoid,
)

CONTACT_WEIGHTS = WEIGHTS_FOLDER / "contacts.npz"
# The dilation of each convolution over the map, in three stages, and of each along the chain.
DILATIONS = ((1, 2, 4, 1), (1, 2, 4, 8), (1, 2, 4, 1))
COLUMN_DILATIONS = (1, 2, 4)
# Between stages, the network counts two residues' shared neighbours in this many learned ways.
PATHS = 8
# Each network reads the map forwards and backwards. A pass costs as much as the map has cells, so
# a long chain gets fewer of the passes.
_MOST_CELLS_READ = 1_500_000

CONTACTS_METHOD = (
    "The probability that two residues' Cβ atoms lie within 8 Å came from a convolutional network, "
    "trained on other families, which is given the couplings and each column's letters and rate."
)


def contact_probabilities(features: ContactFeatures, chain: Ints, work: Work = SERIAL) -> Floats:
    """The (L, L) probabilities that two residues' Cβ atoms (Cα for glycine) lie within 8 Å.

    `chain` (L,) gives each column's chain. The network was trained on single chains only, so pairs
    between chains get 0, which is a placeholder and not an estimate.
    """
    probabilities = np.zeros((len(chain),) * 2)
    for index in np.unique(chain):
        columns = np.flatnonzero(chain == index)
        own_work = work.part(columns[0] / len(chain), (columns[-1] + 1) / len(chain))
        networks = load_ensemble(CONTACT_WEIGHTS)
        probabilities[np.ix_(columns, columns)] = mean_of_networks(
            networks, features, columns, own_work
        )
    np.fill_diagonal(probabilities, 0)
    return probabilities


def mean_of_networks(
    networks: Sequence[Weights], features: ContactFeatures, columns: Ints, work: Work = SERIAL
) -> Floats:
    """The probabilities among the `columns` of one chain, averaged over networks and directions.

    A long chain gets only the first few of those passes.
    """
    passes = [
        (weights, bool((number + lap) % 2))
        for lap in range(2)
        for number, weights in enumerate(networks)
    ][: _most_passes(len(columns))]
    total = np.zeros((len(columns),) * 2)
    for done, (weights, backwards) in enumerate(passes, 1):
        total += sigmoid(contact_logits(weights, features, columns, backwards, work))
        work.report(done / len(passes))
    return total / len(passes)


def _most_passes(length: int) -> int:
    return max(_MOST_CELLS_READ // length**2, 1)


def network_cost(size: Size) -> Cost:
    """The estimated time and memory of `contact_probabilities`."""
    cells = size.length**2
    return Cost(7e-6 * cells * min(_most_passes(size.length), 4), 800 * cells)


def contact_logits(
    weights: Weights, features: ContactFeatures, columns: Ints, backwards: bool, work: Work = SERIAL
) -> Floats:
    """One network's (n, n) log-odds of contact among the n `columns` of one chain.

    With `backwards` the network reads the chain from its end, but the result is in the usual order.
    """
    x = _first_map(weights, features, columns, backwards, work)
    for stage, dilations in enumerate(DILATIONS):
        for number, dilation in enumerate(dilations):
            weights.add_block(f"stages.{stage}.{number}", x, (3, 3), dilation, work)
        logits = weights.linear(f"heads.{stage}", relu(x))
        logits = logits + logits.transpose(1, 0, 2)
        if stage + 1 < len(DILATIONS):
            _add_second_look(weights, f"looks.{stage}", x, sigmoid(logits), work)
    return logits[::-1, ::-1, 0] if backwards else logits[..., 0]


def _first_map(
    weights: Weights, features: ContactFeatures, columns: Ints, backwards: bool, work: Work
) -> Floats:
    """The (n, n, channels) input of the first stage, from the features of columns and pairs."""
    along = weights.linear("columns", features.of_chain(columns))[None]
    for number, dilation in enumerate(COLUMN_DILATIONS):
        weights.add_block(f"chain.{number}", along, (1, 5), dilation, SERIAL)
    spread = weights.linear("spread", relu(along[0]))
    if backwards:
        columns, spread = columns[::-1], spread[::-1]
    of_i, of_j, times_i, times_j = np.split(spread, 4, axis=-1)
    of_i = of_i + backwards * weights.arrays["backwards"]
    x = np.empty((len(columns), *of_i.shape), np.float32)

    def fill(rows: slice) -> None:
        x[rows] = weights.linear("pairs", features.of_pairs(columns[rows], columns))
        x[rows] += of_i[rows, None] + of_j + times_i[rows, None] * times_j

    work.silent().map(fill, row_tiles(x))
    return x


def _add_second_look(weights: Weights, name: str, x: Floats, chances: Floats, work: Work) -> None:
    """Add to `x`, in place, each pair's shared neighbours and each residue's contacts so far.

    `chances` are the last stage's probabilities. This is `SecondLook` in training/network.py.
    """
    links, mirrored = np.empty((2 * PATHS, *x.shape[:2]), np.float32), np.empty_like(x)

    def read(rows: slice) -> None:
        gates = sigmoid(weights.linear(f"{name}.gates", x[rows]))
        links[:, rows] = (gates * np.tile(chances[rows, :, :2], PATHS)).transpose(2, 0, 1)
        mirrored[:, rows] = weights.linear(f"{name}.mirror", relu(x[rows])).transpose(1, 0, 2)

    work.silent().map(read, row_tiles(x))
    # Products of the tiniest links would be denormal numbers, on which processors are very slow.
    links[links < 1e-12] = 0
    shared = work.silent().map(lambda path: links[path] @ links[PATHS + path].T, range(PATHS))
    totals = np.log1p(np.hstack([links.sum(axis=2).T, chances.sum(axis=1)])) - 1.5
    of_i, of_j = np.split(weights.linear(f"{name}.totals", totals), 2, axis=-1)

    def add(rows: slice) -> None:
        paths = np.log1p(np.stack([each[rows] for each in shared], axis=-1))
        x[rows] += weights.linear(f"{name}.paths", np.concatenate([paths, chances[rows]], axis=-1))
        x[rows] += mirrored[rows] + of_i[rows, None] + of_j

    work.silent().map(add, row_tiles(x))
