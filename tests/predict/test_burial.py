"""What is read from a structure, against Biopython's own geometry."""

import gzip
from dataclasses import replace

import numpy as np
import pytest
from Bio.PDB import PDBParser, PPBuilder, ShrakeRupley

import phylocore
from phylocore.domain.structure import APOLAR, Atoms
from phylocore.predict.burial import burial_features
from tests.stock import ROOT

FAMILY = phylocore.sample("rhomboid").family
ATOMS, LENGTH = FAMILY.structure.atoms, FAMILY.alignment.length
FEATURES = burial_features(ATOMS, LENGTH)


@pytest.fixture(scope="module")
def residues():
    """Biopython's residue for each column that has one, with its exposed area and torsions."""
    with gzip.open(ROOT / "sample_data" / "rhomboid" / "2NRF.pdb.gz", "rt") as file:
        chain = PDBParser(QUIET=True).get_structure("", file)[0]["A"]
    ShrakeRupley().compute(chain, level="R")
    for piece in PPBuilder().build_peptides(chain):
        piece.get_phi_psi_list()
    known = np.flatnonzero(np.isfinite(FEATURES[:, 0]))
    return {column: chain[int(FAMILY.structure.residue[column])] for column in known}


def test_exposure_follows_the_accessible_area(residues):
    areas = [residue.sasa / len(residue) for residue in residues.values()]
    assert len(areas) > 120
    assert np.corrcoef(FEATURES[list(residues), 0], areas)[0, 1] > 0.93


def test_torsions_are_phi_and_psi(residues):
    for column, residue in residues.items():
        angles = [residue.xtra.get(name) for name in ("PHI", "PSI")]
        expected = [(0, 0) if each is None else (np.cos(each), np.sin(each)) for each in angles]
        np.testing.assert_allclose(FEATURES[column, -6:-2], np.ravel(expected), atol=1e-3)


def test_where_the_structure_lies_does_not_matter():
    moved = replace(ATOMS, positions=ATOMS.positions + 500.0)
    assert np.nanmean(abs(burial_features(moved, LENGTH) - FEATURES)) < 1e-3


def test_a_bare_backbone_is_not_taken_for_a_hollow_protein():
    bare = Atoms(*(each[ATOMS.role < APOLAR] for each in vars(ATOMS).values()))
    assert np.isnan(burial_features(bare, LENGTH)).all()
