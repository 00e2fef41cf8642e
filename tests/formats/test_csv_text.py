import numpy as np

from phylocore.formats.csv_text import format_csv


def test_a_formula_is_found_in_a_column_that_needs_no_quotes():
    for cell in ("=1", " @x", "-1+1", "+a"):
        assert format_csv({"x": ["-1", "a", cell]}) == f"x\n-1\na\n'{cell}\n"


def test_values_are_written_plainly():
    columns = {"x": np.array([1 / 3, np.nan]), "n": [None, 1234567], "ok": np.array([True, False])}
    assert format_csv(columns) == "x,n,ok\n0.333333,,true\n,1234567,false\n"


def test_formulas_are_neutralised_and_negative_numbers_are_not():
    text = format_csv({"=a": ["=1+1", "-1+1", "@x", "-1.5e3", 'a;"b']})
    assert text.splitlines() == ["'=a", "'=1+1", "'-1+1", "'@x", "-1.5e3", '"a;""b"']
