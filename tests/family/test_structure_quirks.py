"""What deposited and predicted structures hold besides plain residues."""

import gemmi
import numpy as np
import pytest

from phylocore.analysis.reading import read_family
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats.source import Source
from phylocore.formats.viewers import Scene, format_pymol
from tests.texts import noted, question_of

SEQUENCE = "MKTAYIAKQRQISFVKSHFSRQ"


def atom(
    index,
    number,
    *,
    name=None,
    code=" ",
    alternative=" ",
    shift=0.0,
    record="ATOM  ",
    chain="A",
    segment="",
    b=90.0,
):
    residue = name or gemmi.expand_one_letter(SEQUENCE[index], gemmi.ResidueKind.AA)
    return "".join(
        f"{record}{index + 1:5d}  {kind:<3}{alternative}{residue:<4}{chain}{number:4d}{code}   "
        f"{3.8 * index + offset:8.3f}{shift:8.3f}{0:8.3f}  1.00{b:6.2f}"
        f"      {segment:<4} {kind[0]}\n"
        for kind, offset in (("N", -1.2), ("CA", 0), ("C", 1.3))
    )


def plain(skip=(), first=1, **more):
    return "".join(atom(k, k + first, **more) for k in range(len(SEQUENCE)) if k not in skip)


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
    "CHARMM's histidine": plain().replace("HIS", "HSD"),
    "Amber's names": plain().replace("HIS", "HIE").replace("LYS", "LYN").replace("MET ", "NMET"),
    "GROMACS's names": plain().replace("HIS ", "HISE").replace("LYS ", "LYSH"),
    "Amber's names in mmCIF": as_mmcif(plain().replace("HIS", "HIP")),
    "a TER inside the chain": plain(skip=range(9, 22)) + "TER\n" + plain(skip=range(9)),
    "a new segment inside the chain": plain(skip=range(9, 22), segment="P1")
    + plain(skip=range(9), segment="P2"),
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


QUERY = f">query\n{SEQUENCE}\n"


def models(*texts):
    return "".join(f"MODEL     {k:4d}\n{text}ENDMDL\n" for k, text in enumerate(texts, 1))


DIMERS = {
    "two chains": plain() + plain(chain="B", shift=6),
    "segments": plain(chain=" ", segment="PROA") + plain(chain=" ", segment="PROB", shift=6),
    "segments of one chain": plain(segment="PROA") + plain(segment="PROB", shift=6),
    "TER, counting on": plain(chain=" ") + "TER\n" + plain(chain=" ", first=23, shift=6),
    "TER, counting again": plain(chain=" ") + "TER\n" + plain(chain=" ", shift=6),
    "nothing but a break": plain(chain=" ") + plain(chain=" ", first=23, shift=6),
    "models": models(plain(), plain(shift=6)),
}


@pytest.mark.parametrize("spelling", DIMERS)
def test_both_copies_of_a_dimer_are_seen(load, spelling):
    distances = load(QUERY, structure=DIMERS[spelling]).structure.beta
    assert distances.within[0, 21] == pytest.approx(3.8 * 21)
    np.testing.assert_allclose(np.diag(distances.between_copies), 6)


@pytest.mark.parametrize(
    "text",
    [
        models(plain(), plain(shift=1)),
        "EXPDTA    SOLUTION NMR\n" + models(plain(), plain(shift=6)),
        models(plain(), plain(skip=range(9, 22), shift=6) + plain(skip=range(9), shift=9)),
    ],
    ids=["overlapping", "NMR", "another shape"],
)
def test_the_models_of_an_ensemble_are_no_copies(load, text):
    assert np.isnan(load(QUERY, structure=text).structure.beta.between_copies).all()


def test_a_free_amino_acid_does_not_lengthen_the_chain(load):
    text = plain(skip=[21]) + "TER\n" + atom(21, 301, record="HETATM", shift=30)
    assert not load(QUERY, structure=text).structure.mapped[21]


def test_a_chain_that_symmetry_placed_is_drawn(load):
    structure = gemmi.read_pdb_string(plain())
    structure.setup_entities()
    structure.rename_chain("A", "A-2")
    family = load(QUERY, structure=structure.make_mmcif_document().as_string())
    script = format_pymol(Scene(family.structure, "CA", "#FFFFFF", ["#000000"] * 99, []))
    assert 'chain "A-2" and resi 10' in script


def with_b_factors(ends, middle):
    return "".join(atom(k, k + 1, b=middle if 3 <= k < 19 else ends) for k in range(22))


@pytest.mark.parametrize(
    ("text", "options", "resolved"),
    [
        (with_b_factors(69.9, 70.1), {}, 16),
        (with_b_factors(0.4, 0.9), {}, 16),
        ("TITLE     ALPHAFOLD MONOMER V2.0 PREDICTION\n" + with_b_factors(90, 40), {}, 6),
        (with_b_factors(40, 90), {"plddt": False}, 22),
        ("EXPDTA    X-RAY DIFFRACTION\nREMARK 200 ALPHAFOLD\n" + with_b_factors(40, 90), {}, 22),
        (with_b_factors(40, 90).replace("90.00           N", "88.00           N"), {}, 22),
    ],
    ids=["ColabFold", "ESMFold", "AlphaFold DB", "overruled", "a crystal", "a bare crystal"],
)
def test_what_a_prediction_is_unsure_of_is_unresolved(load, text, options, resolved):
    family = load(QUERY, structure=text, **options)
    assert family.structure.mapped.sum() == resolved
    assert np.isfinite(family.structure.heavy.within[10:12]).sum() in (0, 2 * resolved)
    assert noted(family, "pLDDT under 70") == (resolved < 22)


def test_values_that_could_be_either_are_asked_about(load):
    assert question_of(load, QUERY, structure=with_b_factors(90, 40)).option == "plddt"


def test_an_answer_about_one_prediction_leaves_a_measured_structure_whole(source):
    measured = "EXPDTA    X-RAY DIFFRACTION\n" + with_b_factors(30, 20)
    structures = source(with_b_factors(90, 40), "unclear"), source(measured, "crystal")
    family = read_family(Inputs(source(QUERY), structure=structures), ReadOptions(plddt=True))
    assert [each.has_doubts for each in family.structures] == [True, False]
