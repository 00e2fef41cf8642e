import numpy as np
import pytest

from phylocore.domain.errors import InputError
from phylocore.domain.mutants import Mutant
from phylocore.family.matching.mutants import parse_mutant
from tests.texts import PROTEIN, fasta, noted

ROWS = fasta({"own/1-33": PROTEIN})
K2A, DOUBLE = Mutant((1,), (1,)), Mutant((2, 3), (2, 3))


@pytest.mark.parametrize(
    "table",
    [
        "mutant,DMS_score\nK2A,-1.5\nT3C:A4D,0.25\nY5A,\n",
        '# a comment\npos,mutant,effect\n2,K2A,-1.5\n3,"T3C,A4D",0.25\n5,Y5A,NA\n',
        "\ufeffMy scan;\r\n;\r\nmutant;value\r\nK2A;−1,5\r\nT3C,A4D;0,25\r\nY5A;\r\n;\r\n",
        "p.Lys2Ala\t-1.5\nt3c a4d\t2.5e-1\nY5A\t\n",
        "mutant,score\nK102A,(1.5)\nT103C:A104D,0.25\nY105A,\n",
    ],
)
def test_every_spelling_gives_the_same_table(load, table):
    family = load(ROWS, mutants=table)
    assert family.mutants.mutants == (K2A, DOUBLE, Mutant((4,), (1,)))
    assert np.array_equal(family.mutants.fitness, [-1.5, 0.25, np.nan], equal_nan=True)
    assert family.numbering.residue[0] == 1


def test_the_measurement_is_chosen_and_outside_rows_are_counted(load):
    table = "mutant,a,b\nK2A,1,2\nK90A,3,4\n"
    family = load(ROWS, mutants=table, measurement="b", lower_is_fitter=True)
    assert family.mutants.fitness.tolist() == [-2, -4]
    assert noted(family, "1 mutant outside")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("mutant\nW1A\nW2A\nW3A\nW4A\n", "fit nowhere"),
        ('mutant,score\nK2A,"1,234"\n', "decimals or thousands"),
        ("mutant,score\nK2A,1\nT3C,A4D,2\n", "more cells"),
        ("a,b\n1,2\n", "no column of mutants"),
    ],
)
def test_bad_tables_name_their_cause(load, table, message):
    with pytest.raises(InputError, match=message):
        load(ROWS, mutants=table)


def test_typed_mutants(load):
    family = load("#17,16\t1,1\n" + ROWS)

    def typed(text):
        return parse_mutant(text, family.numbering, family.alignment.alphabet)

    assert typed("A4D, T3C") == DOUBLE
    assert typed("wt") == typed("K2K") == Mutant()
    assert typed("K2A:B:H1C") == Mutant((1, 17), (1, 2))
    assert "has K at residue 2" in typed("R2A").problem
    assert "twice" in typed("K2A:K2C").problem
