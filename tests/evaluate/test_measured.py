import numpy as np
import pandas
import pytest

from phylocore.evaluate.measured import measure_agreement, roc_curve


def scan(seed, columns=40):
    """The mutants of one column share most of their error, as in real scans."""
    random, sites = np.random.default_rng(seed), np.repeat(np.arange(columns), 19)
    harm, error = random.normal(size=(2, columns))[:, sites] + random.normal(
        0, 0.3, (2, len(sites))
    )
    return harm, -harm - error, sites


def test_rho_is_spearmans_over_the_mutants_with_both_values():
    harm, fitness, sites = scan(0)
    harm, fitness[:5] = harm.round(), np.nan
    harm[-3:] = np.nan
    found = measure_agreement(harm, fitness, sites)
    expected = pandas.DataFrame({"a": harm, "b": -fitness}).corr("spearman").a.b
    assert (found.rho, found.count) == (pytest.approx(expected), len(harm) - 8)
    assert np.isnan(found.area)


def test_the_interval_holds_the_true_rho_about_as_often_as_it_says():
    true = measure_agreement(*scan(0, 5000)).rho
    found = [measure_agreement(*scan(seed)) for seed in range(1, 101)]
    assert 88 <= sum(each.low < true < each.high for each in found) <= 99


def test_a_few_columns_give_no_interval():
    assert np.isnan(measure_agreement(*scan(0, 14)).low)


def test_the_roc_area_is_the_chance_that_a_harmful_mutant_scores_higher():
    harm, fitness, sites = scan(1)
    harm, labels = harm.round(), 1.0 * (fitness > 0.5)
    wins = np.sign(harm[labels == 0, None] - harm[labels == 1]) / 2 + 0.5
    false, true = roc_curve(harm, labels)
    assert measure_agreement(harm, labels, sites).area == pytest.approx(wins.mean())
    assert np.trapezoid(true, false) == pytest.approx(wins.mean())
