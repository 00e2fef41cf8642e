"""Damage and ΔΔG, on the samples, whose relatives were kept out of training."""

import functools
from dataclasses import replace

import numpy as np
import pytest

import phylocore
from phylocore.analysis.api import Analysis
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.mutants import Mutant, MutantBatch
from phylocore.domain.training import WeightedSequences
from phylocore.predict.mutant_effects import MutantEffects, held_out_figures
from phylocore.predict.relatives import ask_relatives
from phylocore.report.mutant_findings import reasons
from tests.stock import family_of, protein_family


@functools.cache
def dhfr(with_structure=True):
    if not with_structure:
        return Analysis(replace(dhfr().family, structures=()))
    family = phylocore.sample("dhfr").family
    rows = np.linspace(0, family.alignment.depth - 1, 300).astype(int)
    return Analysis(replace(family, alignment=family.alignment.take_rows(rows), tree=None))


@pytest.mark.parametrize("with_structure", [False, True])
def test_what_is_known_of_dhfr_comes_out(with_structure):
    """I5 is in the core, G95 holds the cofactor, and K106 is on the surface."""
    core, cofactor, surface = map(dhfr(with_structure).predict_mutant, ("I5D", "G95W", "K106R"))
    assert core["class"] == cofactor["class"] == "likely damaging"
    assert surface["class"] == "likely tolerated"
    assert core["ddg"] > 2 > 0.5 > surface["ddg"]


def test_a_structure_refines_the_prediction_and_leaves_the_energies_alone():
    shown, hidden = dhfr().mutations(), dhfr(False).mutations()
    assert shown.delta_energy.equals(hidden.delta_energy)
    assert 0.8 < shown.ddg.corr(hidden.ddg) < 0.99
    assert shown.damage.between(0, 1).all()


def test_the_reasons_say_what_the_structure_shows():
    def said(analysis, label):
        return " ".join(reasons(analysis, analysis.family.numbering.labels().index(label), 1))

    assert "I5 is buried" in said(dhfr(), "I5")
    assert "K106 is on the surface" in said(dhfr(), "K106")
    assert "structure" not in said(dhfr(False), "I5")


def test_a_multiple_mutant_adds_its_ddgs_and_works_only_if_each_change_does():
    first, second, both = map(dhfr().predict_mutant, ("I5V", "K106R", "I5V:K106R"))
    assert both["ddg"] == pytest.approx(first["ddg"] + second["ddg"])
    assert 1 - both["damage"] == pytest.approx((1 - first["damage"]) * (1 - second["damage"]))


def test_classes_follow_the_cutoffs_unless_a_column_is_poorly_covered():
    low, high = held_out_figures().cutoffs
    damage = np.tile([0, low - 0.01, low + 0.01, high + 0.01], (2, 1))
    effects = MutantEffects(damage, damage, np.array([True, False]), np.zeros(2))
    mutants = [Mutant(), *(Mutant((0,), (letter,)) for letter in (1, 2, 3))]
    mutants += [Mutant((0, 1), (3, 3)), Mutant((0, 1), (1, 3)), Mutant(problem="outside")]
    assert effects.classes(MutantBatch.of(mutants)) == [
        *["likely tolerated"] * 2,
        "uncertain",
        *["likely damaging"] * 2,
        *("poorly covered", ""),
    ]


def test_a_column_of_mostly_gaps_is_marked_everywhere():
    codes = protein_family().alignment.codes.copy()
    codes[40:, 3] = 0
    analysis = Analysis(family_of(codes, PROTEIN))
    mutations, positions = analysis.mutations(), analysis.positions()
    assert set(mutations.column[mutations["class"] == "poorly covered"]) == {4}
    assert list(positions.column[~positions.well_covered]) == [4]
    assert "Few sequences cover" in reasons(analysis, 3, 5)[0]


def test_the_nearest_row_with_each_letter():
    codes = np.array([PROTEIN.encode(row) for row in ("ACDE", "ACDW", "AYFW", "KYF-")])
    relatives = ask_relatives(WeightedSequences(PROTEIN, codes, np.ones(4)), codes[0])
    found = relatives.nearest[[3, 3, 1, 3], PROTEIN.encode("EWYK")]
    assert found.tolist() == [1, 0.75, 0.25, 0]
    assert relatives.coverage[0].tolist() == [1, 1, 1, 0.75]
    assert not relatives.is_covered.any()


def test_gaps_that_a_row_shares_with_the_query_do_not_make_it_a_closer_relative():
    codes = np.array([PROTEIN.encode(row) for row in ("AC--", "AY--", "ACDE")])
    relatives = ask_relatives(WeightedSequences(PROTEIN, codes, np.ones(3)), codes[0])
    assert relatives.nearest[[1, 2], PROTEIN.encode("YD")].tolist() == [0.5, 1]
