import numpy as np
import pytest

from phylocore.analysis.api import Analysis
from phylocore.domain.alphabet import PROTEIN
from phylocore.report.mutant_findings import missing_residues
from tests.stock import family_of, protein_family, toy_family


def test_each_row_sums_up_its_column():
    codes = protein_family().alignment.codes.copy()
    codes[:, 2] = 7
    codes[0, 5] = 0
    analysis = Analysis(family_of(codes, PROTEIN))
    table = analysis.positions().set_index("column")
    assert (table.conservation[3], table.rate.idxmin()) == (pytest.approx(1), 3)
    assert list(table.index[table.coverage < 0.9999]) == [6]
    means = analysis.mutations().groupby("column")[["damage", "ddg"]].mean()
    np.testing.assert_allclose(table[["mean_damage", "mean_ddg"]].drop(6), means)
    assert np.isnan(table.mean_damage[6])
    best = analysis.contacts().iloc[0]
    assert table.partner_column[best.column_i] == best.column_j
    assert table.partner_probability[best.column_j] == pytest.approx(best.probability)


def test_other_alphabets_get_energies_and_coupling_scores():
    table = Analysis(toy_family(leaves=64)).positions()
    assert {"rate", "mean_delta_energy", "partner_score"} <= set(table)
    assert "mean_damage" not in table


def test_residues_that_the_map_closes_up_over_are_named(load):
    family = load(">q\nACDEFG\n" + "".join(f">r{k}\nAC--F{new}\n" for k, new in enumerate("HIKL")))
    assert missing_residues(family).endswith("2 residues (3, 4).")
