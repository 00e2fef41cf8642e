import numpy as np

from phylocore.formats.csv_text import format_csv


def test_values_are_written_plainly():
    columns = {"x": np.array([1 / 3, np.nan]), "n": [None, 1234567], "ok": np.array([True, False])}
    assert format_csv(columns) == "x,n,ok\n0.333333,,true\n,1234567,false\n"


def test_formulas_are_neutralised_and_negative_numbers_are_not():
    text = format_csv({"=a": ["=1+1", "-1+1", "@x", "-1.5e3", 'a;"b']})
    assert text.splitlines() == ["'=a", "'=1+1", "'-1+1", "'@x", "-1.5e3", '"a;""b"']
