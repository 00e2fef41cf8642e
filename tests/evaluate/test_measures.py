import numpy as np
import pytest
import scipy.stats

from phylocore.analysis.api import Analysis
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import square
from phylocore.domain.structure import Distances, Structure
from phylocore.evaluate.contacts import (
    ContactDefinition,
    Precision,
    agreement,
    find_reference,
    ppv_curve,
    precision,
    top_pairs,
)
from phylocore.evaluate.correlation import spearman
from phylocore.evaluate.pruning import prune_column
from tests.stock import family_of, random_codes, toy_family

ABCD = Alphabet.of("ABCD")


def test_unmapped_pairs_and_those_between_copies_are_neither_hits_nor_misses():
    within = square(np.array([3, np.nan, 20, 20, 7, 9.0]), 4)
    # The first pair touches both within a chain and between its copies, and is still a hit.
    between = square(np.array([5, np.nan, 4, 30, 30, 30.0]), 4)
    distances = Distances(within, between)
    structure = Structure(("A",) * 4, tuple("1234"), np.zeros((4, 3)), distances, distances, 1.0)
    family = family_of(random_codes(3, 4, 4), ABCD, structures=(structure,))
    reference, scores = (
        find_reference(family, ContactDefinition(separation=1)),
        square(np.arange(6.0, 0, -1), 4),
    )
    curve, skipped = ppv_curve(scores, reference)
    np.testing.assert_allclose(curve, [1, 1 / 2, 2 / 3, 2 / 4])
    assert skipped.tolist() == [0, 2, 2, 2]
    assert precision(scores, reference, 1) == Precision(hits=1, judged=1, skipped=0)
    assert precision(scores, reference, 3) == Precision(hits=2, judged=3, skipped=2)
    assert len(top_pairs(scores, reference.counted, reference, 3)[0]) == 5
    assert reference.random_precision == 0.5
    assert agreement(scores, -scores, np.ones((4, 4), bool), 4) == 0.5


def test_spearman_agrees_with_scipy_on_ties_and_skips_missing_values():
    x, y = np.random.default_rng(0).integers(5, size=(2, 40)).astype(float)
    assert spearman(np.append(x, np.nan), np.append(y, 1)) == pytest.approx(
        scipy.stats.spearmanr(x, y)[0]
    )


def test_unrelated_data_follow_marchenko_pastur_and_a_tree_adds_a_tail():
    def spectrum(mutations):
        analysis = Analysis(
            toy_family(coupling=0.0, leaves=1024, length=60, mutations_per_branch=mutations)
        )
        return analysis.get(analysis.recipe("naive").spectrum)

    fair, related = spectrum(np.inf), spectrum(4.0)
    np.testing.assert_allclose(fair.eigenvalues, fair.marchenko_pastur(), atol=0.1)
    assert related.largest > 3 * fair.largest


def test_the_lessons_close_relatives_count_for_less_than_their_number():
    pruned = prune_column("AAAAABBB", 0.1, 0.3)
    assert pruned.corrected < 0.5 < pruned.counted
    at_root = pruned.conditionals[0] @ [0.3, 0.7]
    assert at_root == pytest.approx(np.interp(0.3, pruned.grid, pruned.likelihood), rel=1e-3)
