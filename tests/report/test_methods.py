import re

from phylocore.analysis.keywords import sort_choices
from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.report.methods import methods_paragraph
from tests.stock import protein_family, write_fasta


def paragraph(tmp_path, corrections=("reweighted", "tree"), **choices):
    path = write_fasta(tmp_path / "a.fasta", protein_family())
    request = Request(*sort_choices(alignment=path, **choices), corrections)
    text, references = methods_paragraph(request, request.open(Runner()))
    assert {int(number) for number in re.findall(r"\[(\d+)\]", text)} == set(
        range(1, len(references) + 1)
    )
    return text


def test_the_default_paragraph_tells_the_comparison_from_the_prediction(tmp_path):
    comparison, prediction = paragraph(tmp_path).split("Apart from that comparison")
    assert all(words in comparison for words in ("neighbour joining", "plmDCA", "Frobenius", "80%"))
    assert "same branches" in comparison
    assert "around it" not in comparison
    assert all(words in prediction for words in ("convolutional network", "rate on the tree"))


def test_the_paragraph_follows_the_settings(tmp_path):
    text = paragraph(
        tmp_path,
        ("reweighted", "pair"),
        inference="meanfield",
        score="di",
        apc=False,
        identity=0.9,
        mu=2,
        pair_rows=50,
        regularisation=3,
    )
    said = ["Mean-field", "direct information", "no average product", "90% identical"]
    said += ["set to μ = 2", "4 times μ", "50 random", "3 times its default"]
    assert [words for words in said if words not in text] == []
    assert not re.search("plmDCA|Frobenius|80%|prediction|annealed", text)
