from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import entropy

from phylocore.dca.information import direct_information, mutual_information
from phylocore.evaluate.chain import score_chain
from tests.enumeration import exact_frequencies, random_model


def test_mutual_information_is_the_entropy_that_two_columns_share():
    data = exact_frequencies(random_model(3, 4))
    shared = entropy(data.sites[0]) + entropy(data.sites[2]) - entropy(data.pairs[1].ravel())
    assert mutual_information(data)[2, 0] == pytest.approx(shared, abs=1e-6)


def test_negative_frequencies_count_as_empty():
    data = exact_frequencies(random_model(2, 2))
    data = replace(data, pairs=np.array([[[0.6, -0.1], [-0.1, 0.6]]], np.float32))
    assert mutual_information(data)[0, 1] == pytest.approx(np.log(2))


def test_on_a_tree_direct_information_is_the_mutual_information_of_the_links_alone():
    model = random_model(3, 4, strength=1, links={(0, 1), (1, 2)})
    data = exact_frequencies(model)
    expected = mutual_information(data)
    assert expected[0, 2] > 0.002
    expected[0, 2] = expected[2, 0] = 0
    for gauge in (model, model.in_zero_sum_gauge()):
        np.testing.assert_allclose(direct_information(gauge, data), expected, atol=1e-6)


def test_a_chain_misleads_mutual_information_and_not_dca():
    scores, linked, indirect = score_chain(2.5), [0, 3, 5], [1, 4]
    mutual, direct = scores.mutual_information, scores.direct_information
    assert mutual[indirect].min() > 0.5 * mutual[linked].max()
    assert direct[indirect].max() < 0.02 * direct[linked].min()
