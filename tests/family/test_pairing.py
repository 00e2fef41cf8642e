"""Pairing paralogues. The two halves of real rhomboids stand in for partners."""

import gzip
from pathlib import Path

import numpy as np
import pytest

import phylocore
from phylocore.compute.work import Work
from phylocore.domain.errors import InputError
from phylocore.family.pairing import paralogues
from tests.stock import ROOT, random_codes
from tests.texts import csv_rows, fasta, noted, rows_of

TEXT = gzip.decompress((ROOT / "sample_data/rhomboid/alignment.fasta.gz").read_bytes()).decode()
ROWS = list(dict.fromkeys(TEXT.split()[1::2]))[:1200]


def write_halves(folder, partner_of=lambda at: at, lacks=lambda at: False):
    """Each species gets eight rows at random."""
    species, order = (np.random.default_rng(seed).permutation(len(ROWS)) for seed in (0, 1))
    first = {
        f"a{at} OX={species[at] // 8}": row[:60] for at, row in enumerate(ROWS) if not lacks(at)
    }
    second = {
        f"b{at} OX={species[at] // 8}": ROWS[partner_of(at)][60:] for at in [0, *order[order > 0]]
    }
    Path(folder, "a").write_text(fasta(first))
    Path(folder, "b").write_text(fasta(second))


def test_run_writes_the_pairs_with_a_confidence_that_holds(command):
    write_halves(".", lacks=lambda at: at % 4 == 1)
    status, output, _ = command(
        "run a --partner b --corrections naive --inference gaussian --out r"
    )
    assert status == 0
    assert "chosen among paralogues" in output
    pairs = csv_rows(Path("r/partners.csv"))
    assert list(pairs[0].values())[:2] == ["a0", "b0"]
    assert len({pair["name_1"] for pair in pairs}) == len({pair["name_2"] for pair in pairs}) == 900
    right = np.array([pair["name_1"][1:] == pair["name_2"][1:] for pair in pairs])
    confidence = np.array([float(pair["confidence"]) for pair in pairs])
    assert (np.diff(confidence) <= 0).all()
    assert right.mean() > 0.8
    assert right[:450].mean() > 0.97
    assert confidence.mean() == pytest.approx(right.mean(), abs=0.15)


@pytest.mark.parametrize("interact", [True, False])
def test_pairing_fakes_no_interaction(tmp_path, interact):
    strangers = np.random.default_rng(2).permutation(len(ROWS))
    write_halves(tmp_path, lambda at: at if interact else strangers[at])
    analysis = phylocore.load(tmp_path / "a", partner=tmp_path / "b", null_runs=2)
    assert analysis.get(analysis.recipe("reweighted").interaction).is_clear == interact
    assert (analysis.partners().confidence.mean() > 0.5) == interact


@pytest.mark.parametrize("tag", [" OX={} GN=x", " OS=Genus sp{} GN=x", "_SP{}"])
def test_the_queries_pair_and_spare_rows_are_reported(load, tag):
    def tagged(*rows):
        return fasta({f"p{at}{tag.format(kind)}": row for at, (kind, row) in enumerate(rows)})

    family = load(
        tagged((1, "MKLE"), (1, "WWWE"), (2, "MKLF"), (3, "MKLL")),
        partner=tagged((1, "FPQ"), (4, "FPP"), (2, "FPE")),
    )
    assert rows_of(family.alignment) == ["MKLEFPQ", "MKLFFPE"]
    assert family.numbering.chain.tolist() == [0, 0, 0, 0, 1, 1, 1]
    assert noted(family, "1 from species that the other file lacks, and 1 paralogue")


def test_paralogues_that_nothing_tells_apart_get_the_confidence_of_chance(load):
    first, second = (
        fasta({f"{side}{at} OX={min(at, 1)}": "MKLE" for at in range(count)})
        for side, count in (("a", 3), ("b", 5))
    )
    assert load(first, partner=second).pairing.confidence == pytest.approx([1, 0.25, 0.25])


def test_a_label_that_is_no_one_genome_is_refused(load):
    first, second = (
        fasta({f"{side}{at} OS=metagenome": "MKLE" for at in range(1100)}) for side in "ab"
    )
    with pytest.raises(InputError, match="too many for one species, as in metagenome"):
        load(first, partner=second)


@pytest.fixture
def small():
    codes = random_codes(90, 12, 4)
    species = [(np.arange(at, at + 3), np.arange(at, at + 5)) for at in range(0, 90, 5)]
    return (codes[:, :6].copy(), codes[:, 6:].copy()), species


def test_each_species_is_scored_by_a_model_fitted_without_it(small):
    (first, second), species = small
    pairs = np.array([(a[k], b[k + 1]) for a, b in species[1:] for k in (0, 2)]).T
    joined = np.hstack([first[pairs[0]], second[pairs[1]]])
    weights = 1 / ((joined[:, None] == joined).mean(axis=2) >= 0.8).sum(axis=1)
    ridge, weights = 7 / weights.sum() ** 0.5, weights / weights.sum()
    left, right = (np.eye(4)[codes].reshape(90, 24) for codes in (first, second))
    left, right = left - weights @ left[pairs[0]], right - weights @ right[pairs[1]]
    data = np.hstack([left[pairs[0]], right[pairs[1]]])
    found = paralogues.coevolution_scores((first, second), species, pairs)
    for (a, b), scores in zip(species, found, strict=True):
        others = weights * ~np.isin(pairs[0], a)
        precision = np.linalg.inv(data.T * others @ data + ridge * np.eye(48))
        assert scores == pytest.approx(-left[a] @ precision[:24, 24:] @ right[b].T, abs=1e-4)


def test_mirror_scores_are_correlations_of_closest_relatives(small):
    codes, species = small

    def profiles(side, own):
        rows = codes[side][species[own][side]]
        table = np.array(
            [
                [
                    max((row == other).sum() for other in codes[side][each[side]]) ** 2
                    * (at != own)
                    for at, each in enumerate(species)
                ]
                for row in rows
            ]
        )
        return table - table.mean(axis=0)

    for own, scores in enumerate(paralogues.mirror_scores(codes, species)):
        expected = np.corrcoef(profiles(0, own), profiles(1, own))[:3, 3:]
        assert scores == pytest.approx(expected, abs=1e-6)


def test_threads_change_nothing(small):
    one, three = (paralogues.match_paralogues(*small, Work(threads)) for threads in (1, 3))
    assert np.array_equal(one.rows, three.rows)
    assert np.array_equal(one.confidence, three.confidence)
