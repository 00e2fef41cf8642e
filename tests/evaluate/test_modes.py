import numpy as np
import pytest

from phylocore.analysis.api import Analysis
from phylocore.evaluate.modes import main_clades, share_between_clades
from tests.stock import star_tree, toy_family


def modes_of(family):
    analysis = Analysis(family)
    recipe = analysis.recipe("naive")
    return analysis.get(recipe.modes), analysis.get(recipe.spectrum)


def test_each_mode_spreads_the_sequences_by_its_eigenvalue():
    modes, spectrum = modes_of(toy_family(leaves=256))
    assert modes.eigenvalues == pytest.approx(spectrum.eigenvalues[:20], rel=1e-4)
    assert np.cov(modes.positions, bias=True) == pytest.approx(np.diag(modes.eigenvalues), abs=1e-3)
    assert modes.shares.sum(axis=1) == pytest.approx(1)


def test_the_first_mode_is_clades_only_when_sequences_are_related():
    def explained(mutations):
        family = toy_family(leaves=256, mutations_per_branch=mutations)
        clade = main_clades(family.tree)[family.tree.leaf_of_row]
        assert np.bincount(clade).tolist() == [64] * 4
        return share_between_clades(modes_of(family)[0].positions[0], clade)

    assert explained(1.0) > 0.3
    assert explained(100.0) < 0.05  # Chance gives 3 / 255.


def test_a_star_has_no_clades():
    assert (main_clades(star_tree(20)) == -1).all()
    assert share_between_clades(np.array([0.0, 2, 4, 6]), np.array([-1, -1, 0, 0])) == 0.8
