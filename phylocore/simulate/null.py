"""Null families: simulated with a real family's tree and conservation, but with no couplings."""

from dataclasses import replace

import numpy as np

from phylocore.domain.arrays import Codes
from phylocore.domain.tree import Tree
from phylocore.phylo.site_likelihood import kept_shares
from phylocore.phylo.sites import SiteFit


def evolve_independent_columns(tree: Tree, sites: SiteFit, seed: tuple[int, ...]) -> Codes:
    """The (M, L) codes from evolving each column by Eq. 8, with its own frequencies and rate.

    The branch lengths of `tree` must already be multiplied by μ.
    """
    random, leaves = np.random.default_rng(seed), tree.leaf_of_row
    codes = np.empty((len(leaves), len(sites.omega)), np.uint8)
    for column, (omega, rate) in enumerate(zip(sites.omega, sites.rates, strict=True)):
        fresh = random.random(tree.size) >= kept_shares(tree, rate)
        # Each node takes the letter of the nearest fresh draw above it; jumps double in length.
        source = np.where(fresh, np.arange(tree.size), tree.parent)
        while not fresh[source].all():
            source = source[source]
        letters = np.searchsorted(np.cumsum(omega)[:-1], random.random(tree.size))
        codes[:, column] = letters[source[leaves]]
    return codes


def uncoupled_copy(
    codes: Codes, tree: Tree, sites: SiteFit, has_gap: bool, seed: tuple[int, ...]
) -> Codes:
    """A null family of the same shape as `codes`, with independently evolved columns.

    It has gaps exactly where the real family does, because runs of gaps can raise a score too.
    """
    first = int(has_gap)
    omega = sites.omega[:, first:]
    residues = replace(sites, omega=omega / omega.sum(axis=1, keepdims=True))
    return (first + evolve_independent_columns(tree, residues, seed)) * (codes >= first)
