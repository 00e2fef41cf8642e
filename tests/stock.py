"""Small trees and families that many tests share."""

import functools
import socket
from dataclasses import replace
from pathlib import Path

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import square
from phylocore.domain.family import Family
from phylocore.domain.tree import Tree
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate

ROOT = Path(__file__).parents[1]


def random_tree(leaves, seed=0, scale=0.3):
    random = np.random.default_rng(seed)
    parent, roots = np.full(2 * leaves - 1, -1), list(range(leaves))
    for node in range(leaves, len(parent)):
        for _ in range(2):
            parent[roots.pop(random.integers(len(roots)))] = node
        roots.append(node)
    row = np.where(np.arange(len(parent)) < leaves, np.arange(len(parent)), -1)
    return Tree.from_parents(parent, 0.01 + random.exponential(scale, len(parent)), row)


def star_tree(leaves, length=1.0):
    parent = np.append(-1, np.zeros(leaves, int))
    return Tree.from_parents(parent, np.full(leaves + 1, length), np.arange(-1, leaves))


def ladder_tree(leaves, length=0.1):
    spine = np.arange(-1, leaves - 2)
    parent = np.concatenate([spine, np.arange(leaves - 1), [leaves - 2]])
    row = np.append(np.full(leaves - 1, -1), np.arange(leaves))
    return Tree.from_parents(parent, np.full(len(parent), length), row)


def random_codes(depth, length, letters, seed=0):
    """Columns of uneven composition, each a noisy copy of the one before."""
    random = np.random.default_rng(seed)
    columns = [
        random.choice(letters, depth, p=random.dirichlet(np.ones(letters))) for _ in range(length)
    ]
    for i in range(1, length):
        columns[i] = np.where(random.random(depth) < 0.3, columns[i - 1], columns[i])
    return np.ascontiguousarray(np.array(columns, np.uint8).T)


def family_of(codes, alphabet, *, chain=None, **known):
    family = Family.of(
        Alignment(tuple(f"s{row}" for row in range(len(codes))), codes, alphabet), **known
    )
    return (
        family
        if chain is None
        else replace(family, numbering=replace(family.numbering, chain=chain))
    )


@functools.cache
def toy_family(**design):
    made = simulate(Simulation(**design))
    return family_of(
        made.alignment.codes, made.alignment.alphabet, tree=made.tree, truth=made.model
    )


@functools.cache
def protein_family(leaves=256, length=16, seed=0):
    """Simulated with the 20 amino acids, and no truth attached."""
    design = Simulation(length, 20, 1.5, 3.0, "balanced", leaves, length / 8, seed, seed)
    made = simulate(design)
    return family_of(made.alignment.codes + 1, PROTEIN, tree=made.tree)


def without_tree(family):
    return replace(family, tree=None)


def write_fasta(path, family):
    alignment = family.alignment
    rows = zip(alignment.names, map(alignment.alphabet.decode, alignment.codes), strict=True)
    path.write_text("".join(f">{name}\n{row}\n" for name, row in rows))
    return path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def noise_scores(length, seed=0):
    return square(np.random.default_rng(seed).normal(size=length * (length - 1) // 2), length)
