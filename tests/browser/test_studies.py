"""Nothing that a user made is lost or silently replaced."""

import re

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor, fill
from tests.stock import protein_family, write_fasta
from tests.texts import pdb_chain

pytestmark = pytest.mark.browser


def row_of(visitor, title):
    visitor.unfold("Load another family")
    visitor.tab("Earlier work")
    rows = visitor.main.locator('[class*="st-key-study-"]')
    return rows.filter(has=visitor.page.get_by_text(title, exact=True))


def number_from(visitor, first):
    visitor.click("Numbering and filters")
    fill(
        visitor.page.get_by_test_id("stPopoverBody").get_by_label("First residue", exact=True),
        first,
    )
    visitor.page.keyboard.press("Enter")
    visitor.sees(f"Numbered the query from {first} to")
    visitor.page.keyboard.press("Escape")


def test_each_load_and_each_tab_has_its_own_study(browser, server, tmp_path):
    path = write_fasta(tmp_path / "mine", protein_family())
    first = Visitor(browser, server, "data")
    first.load(path)
    number_from(first, "50")
    address = first.page.url

    second = Visitor(browser, server, "data", context=first.context)
    second.sees("Numbered the query from 50 to")
    second.load(path)
    expect(second.sidebar).to_contain_text("mine (2)")
    second.click("Numbering and filters")
    second.page.get_by_test_id("stPopoverBody").get_by_text("Drop the query's gaps").click()
    second.page.keyboard.press("Escape")
    expect(row_of(second, "mine (2)")).to_contain_text("Drop the query's gaps: off")
    second.sees("Numbered the query from 1 to")

    first.go("Mutation rate")
    first.page.reload()
    first.go("Data")
    first.sees("Numbered the query from 50 to")
    expect(row_of(first, "mine")).to_contain_text(
        re.compile(r"\d\d:\d\d · mine · First residue: 50")
    )

    row_of(first, "mine (2)").get_by_role("button", name="Rename").click()
    first.type("Name", "the copy")
    row_of(first, "the copy").get_by_role("button", name="Open").click()
    expect(first.sidebar).to_contain_text("the copy")
    first.page.go_back()
    first.sees("Numbered the query from 50 to")
    first.page.go_forward()
    first.sees("Numbered the query from 1 to")
    row_of(first, "mine").get_by_role("button", name="Delete").click()
    first.page.get_by_role("button", name="Delete it and its files").click()
    expect(row_of(first, "mine")).to_have_count(0)
    first.page.reload()
    first.sees("Numbered the query from 1 to")  # The file that both had is still there.
    first.page.goto(address)
    first.sees("has been deleted")


def test_a_simulation_replaces_nothing_and_outlasts_a_refresh(browser, server, tmp_path):
    visitor = Visitor(browser, server, "data")
    visitor.load(write_fasta(tmp_path / "mine", protein_family()))
    visitor.go("Simulate")
    visitor.choose("Tree", "coalescent")
    visitor.settle()
    visitor.click("Simulate")
    visitor.sees("a coalescent tree of 4,096 sequences")
    visitor.page.reload()
    visitor.gets("true links make up")
    expect(visitor.sidebar).to_contain_text("mine")
    visitor.go("Repetitions")
    visitor.unfold("The simulation")
    expect(visitor.main.get_by_role("combobox", name="Tree")).to_have_value("coalescent")
    visitor.go("Simulate")
    visitor.click("Show it on the other pages")
    visitor.go("Data")
    expect(row_of(visitor, "Simulation")).to_contain_text("a coalescent tree")
    expect(row_of(visitor, "mine")).to_be_visible()


def test_triage_keeps_changes_namesakes_and_late_structures(browser, server, tmp_path):
    family = protein_family(length=30)
    query = family.alignment.alphabet.decode(family.query)
    (tmp_path / "kinase.pdb").write_text(pdb_chain(query))
    (tmp_path / "broken.fasta").write_text(">a\nAC-E\n>b\nAC\n")
    visitor = Visitor(browser, server, "triage")

    def add(*paths):
        visitor.upload("Alignments, trees and structures", *paths)
        visitor.click("Start")

    def open_the_first():
        visitor.sees("Empty the list")
        visitor.main.get_by_test_id("stDataFrame").click(position={"x": 30, "y": 52}, delay=100)
        visitor.sees(re.compile("Trust (the tree|no) ranking"))
        visitor.go("Data")

    add(write_fasta(tmp_path / "kinase.fasta", family), tmp_path / "broken.fasta")
    visitor.sees("leads the 1 analysed")
    visitor.sees(re.compile("broken failed: .* different lengths"))
    visitor.has_column("Above the floor")
    assert "broken,failed" in visitor.download("Download as CSV").read_text()
    open_the_first()
    number_from(visitor, "50")

    visitor.go("Triage")
    add(tmp_path / "kinase.pdb")
    visitor.sees("This goes on if you leave")
    visitor.sees("Empty the list")
    visitor.has_column("Precision of tree")
    open_the_first()
    visitor.sees("Numbered the query from 50 to")
    visitor.sees("Mapped chain A")

    visitor.go("Triage")
    add(write_fasta(tmp_path / "kinase.fasta", protein_family(seed=1)))
    visitor.sees("so this one is listed as kinase (2)")
    visitor.sees("leads the 2 analysed")


def test_on_loopback_work_needs_no_cookie_and_a_cookies_work_is_kept(browser, tmp_path):
    with Server(tmp_path) as shared:
        visitor = Visitor(browser, shared, "data")
        visitor.load(write_fasta(tmp_path / "earlier", protein_family()))
        visitor.page.close()
    with Server(tmp_path, "--host", "127.0.0.1") as personal:
        Visitor(browser, personal, "data", context=visitor.context).sees("are worth")
        expect(Visitor(browser, personal).sidebar).to_contain_text("earlier")
