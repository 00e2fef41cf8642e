import itertools

import numpy as np
import pytest

from phylocore.domain.errors import InputError
from phylocore.domain.mutants import Mutant
from phylocore.family.matching.mutants import parse_mutant
from phylocore.formats.mutants import parse_changes, parse_column
from tests.texts import PROTEIN, fasta, noted, question_of, workbook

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
        "mutant,score\nK2A,-1.5\nT3C,A4D,0.25\nY5A,\n",
        "mutant,score\nK2A,−1.5\nT3C:A4D,0.25\nY5A,\n",
        "K2A -1.5\nT3C A4D 0.25\nY5A NA\n",
        "mutant,pdb_mutant,score\nK2A,K2A,-1.5\nT3C-A4D,,0.25\nY5A,Y5A,\n",
        "mutant\tactivité\r\nK2A\t-1,5\r\nT3C_A4D\t0,25\r\nY5A\t\r\n".encode("utf-16"),
        "mutant;activité\nK2A;-1,5\nT3C+A4D;0,25\nY5A;\n".encode("cp1252"),
        pytest.param(
            workbook(
                legend=[["Table S1"]],
                data=[["A title"], ["mutant", "score"], ["K2A", -1.5], ["T3C/A4D", 0.25], ["Y5A"]],
            ),
            id="xlsx",
        ),
    ],
)
def test_every_spelling_gives_the_same_table(load, table):
    family = load(ROWS, mutants=table)
    assert tuple(family.mutants.mutants) == (K2A, DOUBLE, Mutant((4,), (1,)))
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
        ("mutant,score\nK2A,1\nT3C,0,5\n", "more cells"),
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


JOINERS = [":", ",", ", ", ";", "/", " / ", "+", " + ", "-", "_", " ", "\t", "|", "&", " and ", ""]


@pytest.mark.parametrize("title", ["", "designs\n"])
@pytest.mark.parametrize("joiner", JOINERS)
def test_a_list_is_never_read_as_its_first_changes(load, joiner, title):
    table = load(ROWS, mutants=title + f"T3C{joiner}A4D\n" * 3).mutants
    assert tuple(table.mutants) == (DOUBLE,) * 3


@pytest.mark.parametrize(
    "text",
    [
        "p.[Thr3Cys;Ala4Asp]",
        "p.[(Thr3Cys;Ala4Asp)]",
        "p.[(T3C);(A4D)]",
        "NP_000000.1:p.Thr3Cys;p.Ala4Asp",
        "NM_000000.1(GENE1):c.7A>G (p.[Thr3Cys;Ala4Asp])",
        "T3C p.Ala4Asp",
        "TA3C,AA4D;",
        "TH3C,AH4D;",
        "THR-3-CYS,ALA-4-ASP",
        "T-3-C A-4-D",
        "3T>C+4A>D",
        "Thr3>Cys, Ala4>Asp",
        "T3C:A4D:Y5=",
    ],
)
def test_other_programs_spellings(load, text):
    assert tuple(load(ROWS, mutants=f"{text}\n").mutants.mutants) == (DOUBLE,)


@pytest.mark.parametrize(
    "text",
    [
        "T3C:A4del",
        "T3C,junk",
        "p.Thr3CysfsTer9",
        "p.[Thr3Cys];[Ala4Asp]",
        "T3C/D",
        "p.Thr3Ter",
        "T3_A4del",
    ],
)
def test_a_cell_is_never_read_in_part(load, text):
    first, odd = load(ROWS, mutants=f'mutant,score\nK2A,1\n"{text}",2\n').mutants.mutants
    assert first == K2A
    assert odd.problem and not odd.columns


LETTERS = "ACDEFGHIKLMNPQRSTVWY"


def matrix(corner, labels, turned=False):
    values = {(0, "A"): "1", (1, "A"): "2", (1, "C"): "3", (1, "T"): "0"}
    rows = [[*corner, *LETTERS]]
    rows += [
        [*label, *(values.get((k, new), "") for new in LETTERS)] for k, label in enumerate(labels)
    ]
    return "\n".join(map(",".join, zip(*rows, strict=True) if turned else rows))


@pytest.mark.parametrize(
    "table",
    [
        "position,wt,mut,score\n2,K,A,1\n3,T,A,2\n3,T,C,3\n",
        "chain,mut_aa,Site,wildtype,score\nA,Ala,2,Lys,1\nA,Ala,3,Thr,2\nA,Cys,3,Thr,3\n",
        "pos,x,y,score\n2,A,K,1\n3,A,T,2\n3,C,T,3\n",
        "residue,substitution,score\nK2,A,1\nT3,A,2\nT3,C,3\n",
        "position,aa,score\n2,A,1\n3,A,2\n3,C,3\n",
        matrix(["position", "wt"], [["2", "K"], ["3", "T"]]),
        matrix([""], [["K2"], ["T3"]]),
        matrix(["position", "wt"], [["2", "K"], ["3", "T"]], turned=True),
    ],
)
def test_split_columns_and_matrices(load, table):
    family = load(ROWS, mutants=table)
    assert family.names_of(family.mutants.mutants) == ["K2A", "T3A", "T3C"]
    assert family.mutants.fitness.tolist() == [1, 2, 3]


def test_two_columns_of_mutants_are_asked_about(load):
    table = "mutant,other,score\nT3C,A4D,1\nK2A,,2\n"
    question = question_of(load, ROWS, mutants=table)
    assert [value for value, _ in question.answers] == ["mutant", "other", "mutant+other"]
    assert question.preview[1] == ("T3C", "A4D", "1")
    assert tuple(load(ROWS, mutants=table, mutant_column="mutant+other").mutants.mutants) == (
        DOUBLE,
        K2A,
    )
    assert question_of(load, ROWS, mutants="m1,m2\nK2R,K8R\nK8R,K16R\n").option == "mutant_column"


def test_two_sheets_of_mutants_are_asked_about(load):
    book = workbook(one=[["K2A"]], legend=[["text"]], two=[["T3C:A4D"]])
    assert question_of(load, ROWS, mutants=book).answers == (("one", "one"), ("two", "two"))
    assert tuple(load(ROWS, mutants=book, sheet="two").mutants.mutants) == (DOUBLE,)


def scan(**columns):
    rows = zip(["K2A", "T3C", "A4D", "Y5A", "K8A", "I6A"], *columns.values(), strict=True)
    return "\n".join(",".join(map(str, row)) for row in [["mutant", *columns], *rows])


VALUES, OTHERS = [0.5, -1, 2, 3, 0.25, 7], [7, 6.5, 7, 8, 7, 7]


@pytest.mark.parametrize(
    "beside",
    [
        {"aa_pos": [2, 3, 4, 5, 8, 6]},
        {"where": [12, 13, 14, 15, 18, 16]},
        {"Nr": range(1, 7)},
        {"activity_sd": OTHERS},
        {"GRCh38Location": [9, 99, 999, 9999, 5, 6]},
    ],
)
def test_a_column_that_only_labels_the_rows_is_passed_over(load, beside):
    table = load(ROWS, mutants=scan(**beside, activity=VALUES)).mutants
    assert (table.measurement, table.fitness.tolist()) == ("activity", VALUES)


@pytest.mark.parametrize(
    "titles",
    [("pH", "dTm"), ("AlphaMissense", "activity"), ("input_reads", "log2"), ("score", "measured")],
)
def test_of_two_possible_measurements_none_is_picked(load, titles):
    table = scan(**dict(zip(titles, [OTHERS, VALUES], strict=True)))
    question = question_of(load, ROWS, mutants=table)
    assert [value for value, _ in question.answers] == [*titles, "none"]
    assert load(ROWS, mutants=table, measurement=titles[1]).mutants.fitness.tolist() == VALUES
    assert load(ROWS, mutants=table, measurement="none").mutants.measurement is None


def test_a_condition_alone_is_no_measurement(load):
    assert load(ROWS, mutants=scan(pH=OTHERS)).mutants.measurement is None


@pytest.mark.parametrize(
    "title", ["ddG", "ΔΔG (kcal/mol)", "DDG_foldx", "ddg", "Kd_nM", "IC50", "FoldX", "label"]
)
def test_a_direction_that_people_give_either_way_is_asked(load, title):
    table = scan(**{title: VALUES})
    assert "--lower-is-fitter" in str(question_of(load, ROWS, mutants=table))
    assert load(ROWS, mutants=table, lower_is_fitter=True).mutants.fitness[0] == -0.5
    assert load(ROWS, mutants=table, lower_is_fitter=False).mutants.fitness[0] == 0.5


def test_a_matrix_of_stabilities_is_asked_about_too(load):
    table = matrix(["ddG"], [["K2"], ["T3"]])
    assert question_of(load, ROWS, mutants=table).option == "lower_is_fitter"


@pytest.mark.parametrize(
    "column",
    [
        {"pathogenic": [1, 0, 1, 0, 1, ""]},
        {"is_damaging": ["TRUE", "FALSE", "yes", "no", "True", "NA"]},
        {
            "class": [
                "Pathogenic",
                "Benign",
                "Pathogenic/Likely pathogenic",
                "likely_benign",
                "LP",
                "VUS",
            ]
        },
    ],
)
def test_pathogenic_is_less_fit_than_benign(load, column):
    fitness = load(ROWS, mutants=scan(**column)).mutants.fitness
    assert np.array_equal(fitness, [-1, 0, -1, 0, -1, np.nan], equal_nan=True)


CLINVAR = {
    "Name": ["NM_1.1(G):c.5A>C (p.Lys2Ala)", "NM_1.1(G):c.9+1G>A", "NM_1.1(G):c.7A>T (p.Thr3Cys)"],
    "Protein change": ["K41A, K2A", "", "T3C, T42C, T135C"],
    "GRCh38Chromosome": ["17"] * 3,
    "VariationID": ["5", "70", "9"],
    "NumberSubmitters": ["1", "4", "2"],
}


@pytest.mark.parametrize("lacking", ["", "Name", "Protein change"])
def test_a_clinvar_export_has_single_changes_and_no_measurement(load, lacking):
    columns = [[title, *cells] for title, cells in CLINVAR.items() if title != lacking]
    family = load(ROWS, mutants="\n".join(map("\t".join, zip(*columns, strict=True))))
    assert family.names_of(family.mutants.mutants) == ["K2A", "", "T3C"]
    assert family.mutants.measurement is None


def test_a_gnomad_export_may_start_with_hundreds_of_other_variants(load):
    header = "gnomAD ID,Position,Reference,Alternate,Protein Consequence,Allele Count,phylop\n"
    table = header + "1-5-A-G,5,A,G,,3,0.5\n" * 300 + "1-9-A-C,9,A,C,p.Lys2Ala,7,1.5\n" * 5
    found = load(ROWS, mutants=table).mutants
    assert (len(found.rows), list(found.mutants)[-1], found.measurement) == (305, K2A, None)


@pytest.mark.parametrize(
    "table",
    [
        "chain,mutant\nA,K2A\nB,K2A\n",
        "chain,wt,position,mut\nA,K,2,A\nB,K,2,A\n",
        "mutant\nKA2A;\nKB2A;\n",
        f"chain,pos,wt,{','.join(LETTERS)}\nA,2,K,1\nB,2,K,1\n",
    ],
)
def test_a_chain_column_tells_two_like_chains_apart(load, table):
    family = load("#33,33\t1,1\n" + fasta({"101": PROTEIN * 2}), mutants=table)
    assert tuple(family.mutants.mutants) == (K2A, Mutant((34,), (1,)))


def test_one_line_of_many_changes_is_not_taken_for_one_mutant(load):
    with pytest.raises(InputError, match="could be a list"):
        load(ROWS, mutants="K2A, T3C, A4D\n")
    assert len(load(ROWS, mutants="K2A:T3C:A4D\n").mutants.mutants.columns) == 3


def test_a_column_of_second_changes_is_seen_however_rare_they_are(load):
    table = "m1,m2,score\n" + "K2A,,1\n" * 1501 + "T3C,A4D,2\n" + "K2A,,1\n" * 1500
    assert question_of(load, ROWS, mutants=table).option == "mutant_column"


def test_of_two_bare_numberings_none_is_picked(load):
    with pytest.raises(InputError, match="could hold the position"):
        load(ROWS, mutants="pos,pdb_pos,aa,score\n2,5,A,1\n3,6,C,2\n")


def test_a_title_above_the_table_raises_the_direction_but_does_not_settle_it(load):
    table = "Pathogenic variants\n" + scan(value=VALUES)
    assert question_of(load, ROWS, mutants=table).option == "lower_is_fitter"


@pytest.mark.parametrize("joiner", ":,;/+ _-&")
def test_a_whole_column_reads_as_its_cells_do(load, joiner):
    parts = ["K2A", "T3C", "A-4D", "B", "k2a", "Lys2Ala", "", "J2U", "K2*", "wt", "5", "A", "E10K"]
    cells = [joiner.join(each) for each in itertools.product(parts, repeat=3)] + parts
    alphabet = load(ROWS).alignment.alphabet
    assert parse_column(cells, alphabet) == [parse_changes(cell, alphabet) for cell in cells]
