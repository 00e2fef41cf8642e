"""Gibbs sampling of a Potts model, at equilibrium and along a tree."""

from functools import partial

import numpy as np

from phylocore.compute.kernel import kernel
from phylocore.compute.vectors import Width, aligned_zeros, filled, load, store, width_for
from phylocore.compute.work import SERIAL, Work, blocks
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.potts import PottsModel
from phylocore.domain.tree import Tree

MAX_SWEEPS = 1024
_FIRST_SWEEPS = 16
_FEWEST_CHAINS = 64  # fewer could not tell whether they have mixed
_CHAINS_PER_BLOCK = 256
_MEMORY_TOLERANCE = 0.01


def sample_sequences(model: PottsModel, count: int, seed: int, work: Work = SERIAL) -> Codes:
    """(count, L) independent sequences, each the end of its own chain.

    The chains' length doubles until their second half has forgotten the first, or until
    `MAX_SWEEPS`, which only a model with deep, separate modes reaches.
    """
    rng = np.random.default_rng(seed)
    table = logit_table(model)
    shape = (max(count, _FEWEST_CHAINS), model.length)
    chains = rng.integers(model.alphabet.size, size=shape, dtype=np.uint8)
    sweeps = _FIRST_SWEEPS
    run_chains(table, chains, sweeps, rng, work.silent())
    while sweeps < MAX_SWEEPS:
        before = chains.copy()
        share = sweeps / MAX_SWEEPS
        run_chains(table, chains, sweeps, rng, work.part(share, 2 * share))
        if _memory(before, chains) < _MEMORY_TOLERANCE:
            break
        sweeps *= 2
    work.report(1)
    return chains[:count]


def logit_table(model: PottsModel) -> Floats:
    """The model laid out for the sampler, as a float32 (L, L, q, padded q) table.

    Entry [i, j, b, a] is what letter b in column j adds to the logit of letter a in column i. The
    fields take the place of a column's coupling to itself.
    """
    length, q = model.fields.shape
    table = aligned_zeros((length, length, q, len(width_for(q))))
    i, j = np.triu_indices(length, 1)
    table[j, i, :, :q] = model.couplings
    table[i, j, :, :q] = model.couplings.transpose(0, 2, 1)
    table[np.arange(length), np.arange(length), :, :q] = model.fields[:, None, :]
    return table


def run_chains(
    table: Floats, chains: Codes, sweeps: int, rng: np.random.Generator, work: Work
) -> None:
    """Redraw every column of every row of `chains`, in place, `sweeps` times.

    `table` comes from `logit_table`.
    """
    parts = [chains[rows] for rows in blocks(len(chains), _CHAINS_PER_BLOCK)]
    work.map(partial(_run_block, table, sweeps), zip(parts, rng.spawn(len(parts)), strict=True))


def evolve(model: PottsModel, tree: Tree, seed: int) -> Codes:
    """The (M, L) sequences at the leaves, evolved from a root drawn at equilibrium (section 3.2).

    A branch of length t redraws a Poisson number of random columns, L·t on average.
    """
    rng = np.random.default_rng(seed)
    nodes = np.empty((tree.size, model.length), np.uint8)
    nodes[0] = sample_sequences(model, 1, int(rng.integers(2**63)))[0]
    ends = np.cumsum(rng.poisson(model.length * tree.length))
    columns = rng.integers(model.length, size=ends[-1], dtype=np.int32)
    uniforms = rng.random(ends[-1], np.float32)
    width = width_for(model.alphabet.size)
    _descend(logit_table(model), width, nodes, tree.parent, ends, columns, uniforms)
    return nodes[tree.leaf_of_row]


def _memory(before: Codes, after: Codes) -> float:
    """How much more a chain resembles its own past than another chain's."""
    return float(np.mean(before == after) - np.mean(before == np.roll(after, 1, axis=0)))


def _run_block(table: Floats, sweeps: int, block: tuple[Codes, np.random.Generator]) -> None:
    chains, rng = block
    for _ in range(sweeps):
        _sweep(table, width_for(table.shape[2]), chains, rng.random(chains.size, np.float32))


@kernel
def _sweep(table: Floats, width: Width, chains: Codes, uniforms: Floats) -> None:
    # Columns outermost, so that one column's part of the table stays in cache.
    logits = np.empty(len(width), np.float32)
    for i in range(chains.shape[1]):
        for row in range(len(chains)):
            _redraw(table, width, chains, row, i, uniforms[i * len(chains) + row], logits)


@kernel
def _descend(
    table: Floats,
    width: Width,
    nodes: Codes,
    parent: Ints,
    ends: Ints,
    columns: Ints,
    uniforms: Floats,
) -> None:
    logits = np.empty(len(width), np.float32)
    for node in range(1, len(nodes)):
        for i in range(nodes.shape[1]):
            nodes[node, i] = nodes[parent[node], i]
        for event in range(ends[node - 1], ends[node]):
            _redraw(table, width, nodes, node, columns[event], uniforms[event], logits)


@kernel
def _redraw(
    table: Floats, width: Width, codes: Codes, row: int, i: int, uniform: float, logits: Floats
) -> None:
    """Draw column i of one row from its distribution given the rest of the row."""
    length, q = table.shape[1], table.shape[2]
    sums = filled(0, width)
    for j in range(length):
        sums += load(table, ((i * length + j) * q + codes[row, j]) * len(width), width)
    store(logits, 0, sums)
    largest = logits[0]
    for a in range(1, q):
        largest = max(largest, logits[a])
    total = np.float32(0)
    for a in range(q):
        total += np.exp(logits[a] - largest)
        logits[a] = total
    letter = 0
    for a in range(q - 1):
        letter += int(logits[a] <= uniform * total)
    codes[row, i] = letter
