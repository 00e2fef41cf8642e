"""Files that can be read in several ways, and files that are refused."""

import gzip

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor
from tests.stock import protein_family, write_fasta

pytestmark = pytest.mark.browser


def answer(visitor, text):
    visitor.settle()
    visitor.main.get_by_test_id("stRadio").get_by_text(text).click()
    visitor.settle()
    visitor.click("Read it this way")


def test_the_app_asks_and_keeps_nothing_that_it_has_not_read(browser, tmp_path):
    family = protein_family()
    write_fasta(tmp_path / "family.fasta", family)
    # Padded until it is read by a worker, whose question has to find its way back.
    both = (tmp_path / "family.fasta").read_text() + "\0>other\nMKLE\n#" + " " * 7_000_000
    (tmp_path / "both.a3m").write_text(both)
    rows = (f"{label}W,7,{k % 5}\n" for k, label in enumerate(family.numbering.labels()))
    (tmp_path / "scan.csv").write_text("mutant,pH,ddG\n" + "".join(rows))
    (tmp_path / "huge.gz").write_bytes(gzip.compress(b">a\nMKLE\n" * 3_000_000, 1))

    def uploads():
        return len(list(tmp_path.glob("data/workspaces/*/files/*")))

    with Server(tmp_path) as server:
        visitor = Visitor(browser, server, "data")
        visitor.upload("Alignment", tmp_path / "huge.gz")
        visitor.click("Load")
        visitor.sees("over the limit")
        assert uploads() == 0

        visitor.open("data")
        visitor.upload("Alignment", tmp_path / "both.a3m")
        visitor.click("Load")
        visitor.sees("holds several alignments")
        visitor.page.reload()
        visitor.has_column("First sequence")
        answer(visitor, "1")
        visitor.sees(f"{family.alignment.depth} sequences of")

        visitor.go("Mutations")
        visitor.gets("Or upload a table")
        for cancels in (True, False):
            visitor.upload("Or upload a table", tmp_path / "scan.csv")
            visitor.click("Score this table")
            visitor.sees("could be the measurement")
            if cancels:
                visitor.click("Cancel")
                visitor.sees("Or upload a table")
                assert uploads() == 1
        answer(visitor, "ddG")
        visitor.sees("Which way round")
        answer(visitor, "as for ΔΔG")
        visitor.gets("Measured ddG")
        expect(visitor.main.get_by_label("Low values are fitter").first).to_be_checked()
