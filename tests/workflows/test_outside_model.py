"""A model from plmc, whose columns are those of its focus sequence."""

import csv

import numpy as np
import pytest

from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.errors import InputError
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, independent_pairs
from phylocore.formats.models import write_plmc
from phylocore.formats.source import Source
from phylocore.workflows.outside_model import read_for_family

# Our filters keep the third column, where the query has a gap, and drop the last.
ROWS = ">q/25-30\nRT-MPYC\n" + "".join(f">s{k}\nRTAMPY-\n" for k in range(9))
RANDOM = np.random.default_rng(0)
MODEL = PottsModel(
    PROTEIN, RANDOM.normal(size=(6, 21)), RANDOM.normal(size=(15, 21, 21)).astype("f4")
)
ENERGIES = MODEL.single_mutant_energies(PROTEIN.encode("RTMPYC"))


@pytest.fixture(
    params=[[25, 26, 27, 28, 29, 30], [25, 26, 28, 29, 30, 31]], ids=["residue", "column"]
)
def path(request, tmp_path):
    numbers, sites = np.array(request.param), np.full((6, 21), 1 / 21)
    numbering = Numbering(numbers, numbers, "RTMPYC", 0 * numbers, numbers)
    with (tmp_path / "a.model").open("wb") as stream:
        write_plmc(
            stream, MODEL, numbering, Frequencies(PROTEIN, 9, sites, independent_pairs(sites))
        )
    return tmp_path / "a.model"


def test_score_uses_the_models_own_columns(command, tmp_path, path):
    (tmp_path / "a.a2m").write_text(ROWS)
    (tmp_path / "scan.csv").write_text("mutant,ddG,pH\nM27A,1,7\nC30A,2,8\n")
    _, output, _ = command("score a.a2m --model a.model --mutants scan.csv")
    found = [float(row["delta_energy_model"]) for row in csv.DictReader(output.splitlines())]
    np.testing.assert_allclose(found, ENERGIES[[2, 5], 1], rtol=1e-4)


def test_beside_our_own_model_the_mutants_keep_their_energies(load, path):
    family = load(ROWS)
    energies = read_for_family(Source.of(path), family).single_mutant_energies(family.query)
    np.testing.assert_allclose(energies[[0, 1, 3, 4, 5]], ENERGIES[:5], atol=1e-4)


def test_a_model_of_another_protein_is_refused(load, path):
    with pytest.raises(InputError, match="Load the alignment it was fitted to"):
        read_for_family(Source.of(path), load(">q/25-31\nWWKDEFG\n>b\nWWKDEFH\n"))
