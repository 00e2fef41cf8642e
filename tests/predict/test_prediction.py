import numpy as np
import pytest

from phylocore.domain.energies import MutantEnergies
from phylocore.predict.mutant_effects import predict_mutants


def test_mutants_of_slow_columns_are_made_worse_and_the_mean_is_kept():
    plain = MutantEnergies(np.ones(10, np.uint8), np.tile(np.arange(-1.0, 20), (10, 1)))
    rates, sites = np.repeat([0.2, 2.0], 5), np.full((10, 21), 1 / 21)
    refined = predict_mutants(plain, rates, sites, np.zeros((10, 10))).singles
    assert (refined[0, 2:] > refined[9, 2:]).all()
    assert not refined[:, 1].any()
    assert refined[:, 2:].mean() == pytest.approx(plain.singles[:, 2:].mean())
