"""What is on screen agrees with itself and with the downloads, and speaks the user's language."""

import csv
import gzip
import io
import os
import re
import shutil

import numpy as np
import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Visitor
from tests.stock import ROOT, protein_family, write_fasta

pytestmark = pytest.mark.browser
RHOMBOID = ROOT / "sample_data" / "rhomboid"


def rows_in(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def test_the_map_the_table_and_the_files_agree(browser, server, tmp_path):
    visitor = Visitor(browser, server, "data", color_scheme="dark")
    visitor.load(write_fasta(tmp_path / "mine.fasta", protein_family(length=24)))
    expect(visitor.sidebar).to_contain_text("No tree was given, so one is inferred")
    visitor.go("Evidence")
    visitor.gets(re.compile("Trust (the tree|no) ranking"))
    point = visitor.main.locator(".st-key-contact-map .scatterlayer .point").nth(3)
    point.scroll_into_view_if_needed()
    point.click(force=True)
    visitor.sees("This pair is number 4 in the table")
    pair = visitor.main.get_by_role("heading", name=re.compile(r"[A-Z]\d+ and [A-Z]\d+"))
    chosen = visitor.main.locator('[role="row"][aria-selected="true"]')
    expect(chosen).to_contain_text(
        re.compile(" – ".join(re.findall(r"[A-Z]\d+", pair.inner_text())))
    )
    on_evidence = visitor.download("Download as CSV").read_bytes()

    visitor.main.locator(".st-key-noise-floor").hover()
    figure = visitor.save_plot().read_text()
    assert "fill: rgb(255, 255, 255)" in re.search("<rect [^>]*>", figure)[0]
    assert set(re.findall(r"<text [^>]*fill: (rgb\([^)]*\))", figure)) == {"rgb(61, 64, 69)"}

    visitor.go("Compare DCA")
    assert visitor.download("Download as CSV").read_bytes() == on_evidence
    visitor.go("Contacts")
    visitor.gets("Expect about")
    predicted = visitor.download("Download as CSV")
    visitor.go("Export")
    visitor.gets("ranked_pairs_tree.csv")
    assert visitor.download("ranked_pairs_tree.csv").read_bytes() == on_evidence
    assert visitor.download("contacts.csv").read_bytes() == predicted.read_bytes()
    assert min(int(row["separation"]) for row in rows_in(predicted)) == 6


def test_a_typed_mutant_means_what_it_does_in_the_table(browser, server, tmp_path):
    family = protein_family(length=24)
    path = write_fasta(tmp_path / "mine.fasta", family)
    path.write_text(path.read_text().replace(">s0\n", ">s0/1-24\n"))
    letters = family.numbering.letter
    mutants = [f"{old}{101 + k}{'AW'[old == 'A']}" for k, old in enumerate(letters)]
    (tmp_path / "scan.csv").write_text("\n".join(["mutant", *mutants]))
    visitor = Visitor(browser, server, "data")
    visitor.load(path)
    visitor.go("Mutations")
    visitor.gets("most harm")
    visitor.upload("Or upload a table", tmp_path / "scan.csv")
    visitor.click("Score this table")
    visitor.gets("Your table numbers the residues differently")
    row = rows_in(visitor.download("Download as CSV"))[4]
    assert row["query_mutant"] == mutants[4].replace("105", "5")
    for name, whose in ((row["mutant"], "your table's"), (row["query_mutant"], "the query's")):
        visitor.type("Type a mutant", name)
        visitor.sees(f"Read in {whose} numbering: the map's {row['query_mutant']}")
        metric = visitor.main.get_by_test_id("stMetric").filter(has_text="ΔH, tree")
        expect(metric).to_contain_text(f"{float(row['delta_energy_tree']):+.2f}")


def test_advice_names_controls_and_not_options(browser, server, tmp_path):
    (tmp_path / "odd.fasta").write_text(">a\n----\n>b\nACDE\n>c\nACDF\n")
    visitor = Visitor(browser, server, "data")
    visitor.upload("Alignment", tmp_path / "odd.fasta")
    visitor.click("Load")
    visitor.sees("Choose another row with Query, or set Alphabet.")
    visitor.unfold("More files")
    visitor.type("Query", "b")
    visitor.click("Load")
    visitor.sees("are worth")


@pytest.mark.parametrize("program", ["FastTree", "VeryFastTree"])
def test_a_tree_program_chosen_in_the_app_makes_the_tree(browser, server, tmp_path, program):
    if program == "FastTree" and not (shutil.which(program) or os.environ.get("CI")):
        pytest.skip("FastTree is not installed")
    visitor = Visitor(browser, server, "data")
    visitor.load(write_fasta(tmp_path / "mine.fasta", protein_family()))
    visitor.go("Mutation rate")
    visitor.unfold("Expert settings")
    visitor.choose("Tree program", program)
    visitor.gets(re.compile(rf"inferred .*\b{program}"))
    visitor.sees("The fitted mutation rate is")


def test_two_real_chains_from_upload_to_their_pairs(browser, server, tmp_path):
    """The halves of the rhomboid proteases pack against each other, as two partners would."""
    text = gzip.decompress((RHOMBOID / "alignment.fasta.gz").read_bytes()).decode()
    rows = text.split()[1::2][:1200]
    order = [0, *1 + np.random.default_rng(0).permutation(len(rows) - 1)]
    for name, numbers, part in (("a", sorted(order), slice(60)), ("b", order, slice(60, None))):
        (tmp_path / name).write_text(
            "".join(f">{name}{k} OX={k}\n{rows[k][part]}\n" for k in numbers)
        )
    visitor = Visitor(browser, server, "data")
    visitor.unfold("More files")
    files = {
        "Partner's alignment": tmp_path / "b",
        "Structure (optional)": RHOMBOID / "2NRF.pdb.gz",
    }
    visitor.load(tmp_path / "a", **files)
    visitor.go("Compare DCA")
    visitor.gets("contacts make up")
    expect(visitor.main.locator(".st-key-contact-map-tree .shapelayer path")).to_have_count(2)
    visitor.main.get_by_text("Only pairs between the chains").click()
    visitor.sees("The file has all 4,500")
    pairs = rows_in(visitor.download("Download as CSV"))
    assert {(pair["chain_i"], pair["chain_j"]) for pair in pairs} == {("A", "B")}
    assert sum(pair["contact"] == "true" for pair in pairs[:10]) >= 7
