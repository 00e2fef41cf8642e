"""The paper's stochastic search and EM share an objective, so each checks the other."""

import numpy as np
import pytest

from phylocore.phylo.clock import clock_tree
from phylocore.phylo.pairs import fit_pairs
from phylocore.phylo.search import search_pairs, search_sites
from phylocore.phylo.sites import fit_sites
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate


@pytest.fixture(scope="module")
def evolved():
    family = simulate(Simulation(length=3, letters=3, leaves=256, mutations_per_branch=1))
    codes, tree = family.alignment.codes, clock_tree(family.tree, 1.0)
    return codes, tree, fit_sites(codes, 3, tree)


def test_the_search_finds_the_site_frequencies_that_em_does(evolved):
    codes, tree, sites = evolved
    np.testing.assert_allclose(search_sites(codes, 3, tree, seed=0).omega, sites.omega, atol=0.01)


def test_the_search_finds_the_pair_frequencies_that_em_does_and_keeps_the_marginals(evolved):
    marginals = evolved[2].omega
    found = search_pairs(*evolved, pseudocount=1, seed=0).omega
    np.testing.assert_allclose(
        found, fit_pairs(*evolved, pseudocount=1, steps=50).omega, atol=0.005
    )
    np.testing.assert_allclose(found.sum(axis=2), marginals[[0, 0, 1]], atol=1e-6)
    np.testing.assert_allclose(found.sum(axis=1), marginals[[1, 2, 2]], atol=1e-6)
