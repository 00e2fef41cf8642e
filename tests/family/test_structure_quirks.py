"""What deposited and predicted structures hold besides plain residues."""

import gemmi
import numpy as np
import pytest

from phylocore.analysis.reading import read_family
from phylocore.family.inputs import Inputs
from phylocore.formats.source import Source

SEQUENCE = "MKTAYIAKQRQISFVKSHFSRQ"


def atom(index, number, *, name=None, code=" ", alternative=" ", shift=0.0, record="ATOM  "):
    residue = name or gemmi.expand_one_letter(SEQUENCE[index], gemmi.ResidueKind.AA)
    return "".join(
        f"{record}{index + 1:5d}  {kind:<3}{alternative}{residue} A{number:4d}{code}   "
        f"{3.8 * index + offset:8.3f}{shift:8.3f}{0:8.3f}  1.00 90.00           {kind[0]}\n"
        for kind, offset in (("N", -1.2), ("CA", 0), ("C", 1.3))
    )


def plain(skip=(), **more):
    return "".join(atom(k, k + 1, **more) for k in range(len(SEQUENCE)) if k not in skip)


def as_mmcif(text):
    structure = gemmi.read_pdb_string(text)
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


QUIRKS = {
    "selenomethionine": atom(0, 1, name="MSE", record="HETATM") + plain(skip=[0]),
    "alternative sites": atom(0, 1, alternative="A")
    + atom(0, 1, alternative="B", shift=9)
    + plain(skip=[0]),
    "insertion codes": atom(0, 2) + atom(1, 2, code="A") + plain(skip=[0, 1]),
    "several models": f"MODEL        1\n{plain()}ENDMDL\nMODEL        2\n{plain(shift=9)}ENDMDL\n",
    "a prediction, with no header": as_mmcif(plain()),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_every_residue_lands_in_its_column(tmp_path, quirk):
    (tmp_path / "a.fasta").write_text(f">query\n{SEQUENCE}\n")
    (tmp_path / "structure").write_text(QUIRKS[quirk])
    inputs = Inputs(Source.of(tmp_path / "a.fasta"), structure=Source.of(tmp_path / "structure"))
    structure = read_family(inputs).structure
    np.testing.assert_allclose(
        structure.trace, [[3.8 * k, 0, 0] for k in range(len(SEQUENCE))], atol=1e-3
    )
    assert structure.identity == 1
    assert structure.residue[:3] == (
        ("2", "2A", "3") if quirk == "insertion codes" else ("1", "2", "3")
    )
