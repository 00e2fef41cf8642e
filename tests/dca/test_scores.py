import numpy as np
import pytest

from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.alphabet import RNA
from phylocore.domain.potts import PottsModel
from tests.stock import noise_scores


def test_the_norm_leaves_out_the_gap():
    couplings = np.zeros((1, 5, 5), np.float32)
    couplings[0, 0], couplings[0, 1, 2], couplings[0, 3, 3] = 9, 3, -4
    assert frobenius_norms(PottsModel(RNA, np.zeros((2, 5)), couplings))[0, 1] == 5


def test_apc_uses_means_without_the_diagonal_and_treats_chains_apart():
    scores = abs(noise_scores(6))
    means = scores.sum(axis=1) / 5
    assert average_product_corrected(scores)[1, 4] == pytest.approx(
        scores[1, 4] - means[1] * means[4] / means.mean()
    )
    between = scores[:2, 2:]
    expected = scores[1, 4] - between[1].mean() * between[:, 2].mean() / between.mean()
    assert average_product_corrected(scores, np.array([0, 0, 1, 1, 1, 1]))[1, 4] == pytest.approx(
        expected
    )
