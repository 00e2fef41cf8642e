import pytest

from phylocore.domain.errors import InputError
from tests.texts import fasta, question_of, workbook

ROWS = fasta({"a": "MKLE", "b": "MRLE", "c": "MKIE"})


@pytest.mark.parametrize(
    "table",
    [
        "0.5\n2\n0.25\n",
        ",sequence,weight\n0,c,0.25\n1,a,0.5\n2,b,2\n",
        ",weight\n0,0.5\n1,2\n2,0.25\n",
        ",0\n0,0.5\n1,2\n2,0.25\n",
        ",weight\n2,0.25\n0,0.5\n1,2\n",
        '"x"\n"1" 0.5\n"2" 2\n"3" 0.25\n',
        "id,length,weight\na,4,0.5\nb,4,2\nc,4,0.25\n",
        "id,length,weight\n-,aa,-\na,4,0.5\nb,4,2\nc,4,0.25\n",
        "clade,w,id\nx,0.5,a\nx,2,b\ny,0.25,c\n",
        "1 a 0.5\n2 b 2\n3 c 0.25\n",
        pytest.param(
            workbook(w=[["name", "weight"], ["a", 0.5], ["b", 2], ["c", 0.25]]), id="xlsx"
        ),
    ],
)
def test_every_layout_gives_the_same_weights(load, table):
    assert load(ROWS, weights=table).weights.tolist() == [0.5, 2, 0.25]


def test_an_index_is_not_taken_for_names_that_are_numbers(load):
    rows = fasta({"1": "MKLE", "2": "MRLE", "3": "MKIE"})
    assert load(rows, weights=",weight\n0,0.5\n1,2\n2,0.25\n").weights.tolist() == [0.5, 2, 0.25]
    assert load(rows, weights="3,0.25\n1,0.5\n2,2\n").weights.tolist() == [0.5, 2, 0.25]


def test_of_two_untitled_columns_none_is_picked(load):
    table = "id,size,share\na,4,0.5\nb,9,2\nc,4,0.25\n"
    assert "--weights-column size or --weights-column share" in str(
        question_of(load, ROWS, weights=table)
    )
    assert load(ROWS, weights=table, weights_column="share").weights.tolist() == [0.5, 2, 0.25]


def test_numbers_that_name_other_rows_are_not_read_as_a_bare_list(load):
    with pytest.raises(InputError, match="no single weight"):
        load(ROWS, weights="id,weight\n7,0.5\n5,2\n9,0.25\n")
