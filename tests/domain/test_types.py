import itertools

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.energies import model_energies
from phylocore.domain.mutants import Mutant, MutantBatch
from phylocore.domain.potts import PottsModel
from tests.reference import path_lengths
from tests.stock import ladder_tree, random_tree

RANDOM = np.random.default_rng(0)
MODEL = PottsModel(
    Alphabet.of("ABC"), RANDOM.normal(size=(4, 3)), RANDOM.normal(size=(6, 3, 3)).astype(np.float32)
)
EVERY_SEQUENCE = np.array(list(itertools.product(range(3), repeat=4)), np.uint8)


def energy(sequence):
    pairs = enumerate(itertools.combinations(range(4), 2))
    coupled = sum(MODEL.couplings[pair, sequence[i], sequence[j]] for pair, (i, j) in pairs)
    return -coupled - sum(MODEL.fields[i, letter] for i, letter in enumerate(sequence))


def test_energies_follow_equation_1():
    np.testing.assert_allclose(
        MODEL.energies(EVERY_SEQUENCE), [energy(row) for row in EVERY_SEQUENCE], atol=1e-5
    )


def test_the_zero_sum_gauge_changes_no_probability():
    gauged = MODEL.in_zero_sum_gauge()
    assert np.ptp(gauged.energies(EVERY_SEQUENCE) - MODEL.energies(EVERY_SEQUENCE)) < 1e-5
    assert abs(gauged.couplings.sum(axis=1)).max() < 1e-5
    assert abs(gauged.couplings.sum(axis=2)).max() < 1e-5


def test_any_mutant_scores_its_energy_difference():
    query = EVERY_SEQUENCE[47]
    mutants = [
        Mutant(tuple(np.flatnonzero(row != query)), tuple(row[row != query]))
        for row in EVERY_SEQUENCE
    ]
    expected = [energy(row) - energy(query) for row in EVERY_SEQUENCE]
    np.testing.assert_allclose(
        model_energies(MODEL, query).of_mutants(MutantBatch.of(mutants), MODEL), expected, atol=1e-5
    )


def test_pruning_and_ladderising_keep_path_lengths():
    tree, kept = random_tree(12), [7, 2, 9, 4]
    new_row = np.full(12, -1)
    new_row[kept] = range(4)
    pruned = tree.keep_rows(new_row).ladderised()
    assert pruned.size == 7
    np.testing.assert_allclose(path_lengths(pruned), path_lengths(tree)[np.ix_(kept, kept)])


def test_a_deep_ladder_needs_no_recursion():
    assert ladder_tree(20_000, 1.0).ladderised().depths().max() == 19_999
