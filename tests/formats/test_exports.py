from dataclasses import replace

import numpy as np

from phylocore.domain.arrays import square
from phylocore.domain.numbering import Numbering
from phylocore.formats.contacts import format_casp_rr, format_ccmpred, format_evcouplings
from phylocore.formats.viewers import Scene, format_chimerax, format_pymol
from tests.texts import PROTEIN, fasta, pdb_chain

COLUMNS = np.array([1, 2, 4])
NUMBERING = Numbering(COLUMNS, COLUMNS + 1, "MKE", np.zeros(3, int), COLUMNS)
SCORES = square(np.array([-1.0, 3.0, 1.0]), 3)


def test_contact_formats_keep_the_numbering():
    assert format_evcouplings(SCORES, NUMBERING).splitlines()[1] == "2,M,5,E,0,3,A_1,A_1,0,3"
    assert "XMKXE\n2 5 0 8 1.000000\n3 5 0 8 0.500000\n" in format_casp_rr(SCORES, NUMBERING)
    matrix = np.loadtxt(format_ccmpred(SCORES, NUMBERING, 4).splitlines())
    assert matrix[3].tolist() == [4, 2, 0, 0]


def test_evcouplings_numbers_each_chain_by_itself():
    numbering = Numbering(COLUMNS, np.array([7, 8, 5]), "MKE", np.array([0, 0, 1]), COLUMNS)
    assert format_evcouplings(SCORES, numbering).splitlines()[1] == "7,M,5,E,0,3,A_1,B_1,0,3"


def test_viewer_scripts_take_only_plain_names_from_the_structure(load):
    structure = load(fasta({"a": PROTEIN}), structure=pdb_chain(PROTEIN, first=-1)).structure
    structure = replace(structure, chain=(*structure.chain[:-1], "A;quit"))
    pairs = np.array([[0, 9], [0, len(PROTEIN) - 1]])
    scene = Scene(
        structure, "CA", "#FFFFFF", ["#000000"] * len(PROTEIN), [("apart", "#FF0000", pairs)]
    )
    pymol, chimerax = format_pymol(scene), format_chimerax(scene)
    assert 'chain "A" and resi \\-1' in pymol
    assert "pbond /A:-1@CA /A:8@CA" in chimerax
    assert "quit" not in pymol + chimerax
