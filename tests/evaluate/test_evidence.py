"""The evidence finds what is there, and does not cry wolf."""

import numpy as np
import pytest

from benchmarks import null_families
from phylocore.analysis.api import Analysis
from phylocore.analysis.settings import Settings
from phylocore.domain.alphabet import Alphabet
from phylocore.evaluate.interaction import Interaction
from phylocore.evaluate.noise import NoiseFloor
from phylocore.evaluate.support import find_changes, pair_support
from phylocore.evaluate.verdict import Verdict
from phylocore.phylo.clock import clock_tree
from phylocore.phylo.sites import fit_sites
from phylocore.report.findings import data_caution, uncoupled_finding
from tests.stock import family_of, toy_family

ABCD = Alphabet.of("ABCD")


@pytest.mark.parametrize("correction", ["reweighted", "tree"])
def test_the_stated_false_discovery_rate_holds_on_known_links(correction):
    false = found = 0
    for seed in range(5):
        analysis = Analysis(
            toy_family(leaves=2048, model_seed=seed, seed=seed, mutations_per_branch=5.0)
        )
        table = analysis.contact_table(correction, evidence=True)
        found += table["above_floor"].sum()
        false += (table["above_floor"] & ~table["contact"].astype(bool)).sum()
    assert found > 40
    assert false / found < 0.15


def test_phylogeny_alone_stays_under_the_floor():
    verdicts = [
        Analysis(toy_family(coupling=0.0, leaves=1024, seed=seed)).verdict() for seed in range(4)
    ]
    assert sum(verdict.above_floor for verdict in verdicts) <= 3
    assert any("Trust no ranking" in verdict.sentences()[-1] for verdict in verdicts)


def test_a_pair_that_changed_in_one_clade_is_flagged():
    tree = clock_tree(toy_family(leaves=256).tree, 0.2)
    rows, codes = tree.row[tree.leaves], np.zeros((256, 4), np.uint8)
    codes[rows[:32:4], :2] = 1
    codes[rows[::32], 2:] = 1
    codes = np.hstack([codes, toy_family(leaves=256).alignment.codes])
    changes = find_changes(codes, tree, fit_sites(codes, 4, tree))
    local, spread = pair_support(changes, 0, 1), pair_support(changes, 2, 3)
    assert (len(local.branches), local.one_clade) == (8, True)
    assert (len(spread.branches), spread.one_clade) == (8, False)


@pytest.mark.parametrize("correction", ["reweighted", "tree"])
def test_partners_are_told_from_proteins_that_only_share_a_tree(correction):
    whole, other = (
        toy_family(leaves=1024, length=30, mutations_per_branch=8.0, seed=seed) for seed in (0, 1)
    )
    strangers = np.hstack([whole.alignment.codes[:, :15], other.alignment.codes[:, 15:]])

    def found(codes):
        analysis = Analysis(family_of(codes, ABCD, chain=np.repeat([0, 1], 15), tree=whole.tree))
        return analysis.get(analysis.recipe(correction).interaction)

    assert found(whole.alignment.codes).is_clear
    assert not found(strangers).is_clear


def test_a_joint_change_or_two_never_rest_on_one_clade():
    tree = clock_tree(toy_family(leaves=256).tree, 0.2)
    rows, codes = tree.row[tree.leaves], np.zeros((256, 5), np.uint8)
    codes[rows[0], :2] = codes[rows[[100, 104]], 2:4] = 1
    codes = np.hstack([codes, toy_family(leaves=256).alignment.codes])
    changes = find_changes(codes, tree, fit_sites(codes, 4, tree))
    found = [pair_support(changes, *pair) for pair in ((0, 4), (0, 1), (2, 3))]
    assert [(len(each.branches), each.one_clade) for each in found] == [
        (0, False),
        (1, False),
        (2, False),
    ]


@pytest.mark.parametrize(
    "kind",
    [
        "two halves with different histories",
        "a tenth of the rows recombinant",
        "two chains, wrongly paired",
        "runs of gaps or X",
    ],
)
def test_families_with_no_couplings_have_no_pair_above_the_floor(kind):
    analysis = Analysis(null_families.NULL_FAMILIES[kind](1))
    assert [
        analysis.get(analysis.recipe(name).noise_floor).above for name in ("reweighted", "tree")
    ] == [0, 0]


@pytest.mark.parametrize("make", [null_families.shuffled_tree, null_families.with_star_tree])
def test_a_tree_that_does_not_fit_is_replaced_and_that_is_said(make):
    analysis, inferred = Analysis(make(0)), Analysis(null_families.one_history(0))
    (warning,) = analysis.warnings(with_tree=True)
    assert "does not fit" in warning
    assert warning in analysis.notes(with_tree=True)
    np.testing.assert_array_equal(analysis.scores("tree"), inferred.scores("tree"))
    unchecked = analysis.with_settings(check_tree=False)
    assert unchecked.get(unchecked.steps.tree) is analysis.family.tree


@pytest.mark.parametrize("mutations", [1.0, 10.0, np.inf])
def test_a_true_tree_is_kept(mutations):
    assert not Analysis(toy_family(leaves=1024, mutations_per_branch=mutations)).tree_was_replaced()


def test_unrelated_rows_have_no_bias_although_a_tree_is_inferred():
    verdict = Analysis(null_families.unrelated_rows(0), Settings(null_runs=1)).verdict(["naive"])
    assert 0.99 * verdict.sequences < verdict.draws <= verdict.sequences + 0.01
    assert "bias is absent: 0%" in verdict.sentences()[1]


def test_two_sequences_are_too_little_data():
    analysis = Analysis(null_families.two_sequences(0))
    assert not analysis.contacts("reweighted", evidence=True).above_floor.any()
    verdict = analysis.verdict()
    assert (verdict.headline, verdict.floor.signal) == ("too little data", 0)
    assert verdict.sentences() == [data_caution(analysis)]


def test_the_labs_headline_blames_phylogeny_only_where_there_is_some():
    def headline(mutations):
        analysis = Analysis(toy_family(coupling=0.0, mutations_per_branch=mutations))
        return uncoupled_finding(analysis.get(analysis.recipe("naive").spectrum))

    assert "come from phylogeny" in headline(3.0)
    assert "chance" in headline(np.inf)


def test_the_verdict_says_when_it_rests_on_a_typed_mu_or_an_unfit_tree():
    analysis = Analysis(null_families.with_star_tree(0)).with_settings(
        check_tree=False, mu=2, null_runs=1, inference="gaussian"
    )
    first, second = analysis.verdict(["reweighted"]).sentences()[:2]
    assert "its check is off" in first
    assert "your own μ of 2" in second


def test_the_table_of_every_pair_has_as_many_above_the_floor_as_the_verdict():
    analysis = Analysis(toy_family(leaves=1024)).with_settings(separation=6)
    every_pair = analysis.family.numbering.distant_pairs(1)
    table = analysis.contact_table("tree", listed=every_pair, evidence=True)
    assert table["above_floor"].sum() == analysis.verdict().above_floor > 0


@pytest.mark.parametrize(
    ("score", "nulls", "is_clear"),
    [(2, [1, 1, 1, 1], True), (1.4, [1, 1, 1, 1], False), (2, [0.5, 0.5, 0.5, 2.5], False)],
)
def test_chains_coevolve_only_well_above_the_mean_null_run_and_above_each(score, nulls, is_clear):
    assert Interaction(score, np.array(nulls), too_little_data=False).is_clear == is_clear


@pytest.mark.parametrize(
    ("above", "headline"), [(0, "little signal"), (29, "some signal"), (30, "clear signal")]
)
def test_the_headline_goes_by_the_pairs_above_the_floor_for_each_column(above, headline):
    floor = NoiseFloor(1.0, above, 0.1, 2.0, np.ones((4, 500)))
    verdict = Verdict(1000, 100, 500.0, 300.0, 900.0, "tree", floor, None, None, ())
    assert verdict.headline == headline
