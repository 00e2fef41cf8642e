"""The app on a machine that is short of time."""

import os
import re
from pathlib import Path

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor
from tests.stock import ROOT, protein_family, write_fasta

pytestmark = pytest.mark.browser


def start_a_long_job(visitor, columns):
    visitor.type("Columns, L", str(columns))
    visitor.sees(re.compile(r"It takes about \d+ (minutes|hours)"))
    visitor.settle()
    visitor.click("Run the repetitions")
    visitor.sees("This goes on if you switch pages")


@pytest.fixture
def waiter(browser, server):
    """A visitor whose progress bar is moving."""
    visitor = Visitor(browser, server, "repetitions")
    visitor.unfold("The simulation")
    visitor.type("Letters, q", "20")
    start_a_long_job(visitor, 200)
    return visitor


def test_progress_bars_never_blank_a_starved_app(browser, tmp_path):
    path = os.pathsep.join(map(str, (Path(__file__).with_name("starved"), ROOT)))
    with Server(tmp_path, PYTHONPATH=path) as server:
        visitor = Visitor(browser, server, "evidence")
        visitor.click("Try the rhomboid")
        visitor.sees("This is not computed yet")
        visitor.unfold("Expert settings")
        visitor.type("Simulations for the noise floor", "100")
        visitor.gets("Pick a pair")
        visitor.click("Find the noise floor")
        visitor.sees("This goes on")
        for title, text in (("By hand", "Counting gives A"), ("Evidence", "Pick a pair")) * 2:
            visitor.sidebar.get_by_role("link", name=title).dispatch_event("click")
            visitor.sees(text)
        visitor.click("Cancel")
        visitor.sees("Cancelled.")


@pytest.mark.usefixtures("waiter")
def test_one_visitors_progress_bar_spoils_no_others_download(browser, server, tmp_path):
    visitor = Visitor(browser, server, "data")
    visitor.load(write_fasta(tmp_path / "mine.fasta", protein_family()))
    visitor.go("Export")
    # The browser asks for its file only after the other's bar has moved several times.
    visitor.page.evaluate(
        """() => {
            const click = HTMLAnchorElement.prototype.click;
            HTMLAnchorElement.prototype.click = function () {
                setTimeout(() => click.call(this), 3000);
            };
        }"""
    )
    assert visitor.download("Saved analysis").read_bytes().startswith(b"PK")


def test_a_job_for_an_abandoned_design_gives_way(waiter):
    """There is room for one long job, so the second would otherwise wait in the queue."""
    waiter.sees(" left")
    start_a_long_job(waiter, 199)
    waiter.sees(" left")
    expect(waiter.sidebar).to_contain_text(re.compile(r"left \(and \d more\)"))
