"""The app on a machine that is short of time."""

import contextlib
import random
import threading
import time

import psutil
import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Visitor
from tests.stock import protein_family, write_fasta

pytestmark = pytest.mark.browser


@contextlib.contextmanager
def starved(server):
    """The server gets a few milliseconds at a time, as it would beside many busy programs."""
    process, over, draw = psutil.Process(server.process.pid), threading.Event(), random.Random(0)

    def starve():
        while not over.wait(draw.uniform(0.002, 0.03)):
            process.suspend()
            time.sleep(draw.uniform(0, 0.15))
            process.resume()

    (thread := threading.Thread(target=starve)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def start_a_long_job(browser, server, seed):
    """The paper's search would take hours on the worked example."""
    visitor = Visitor(browser, server, "pair_correction")
    visitor.click("Try the rhomboid")
    visitor.sees("This is not computed yet")
    visitor.unfold("Expert settings")
    visitor.type("Seed", str(seed))
    visitor.choose("Likelihood solver", "The paper's stochastic search")
    visitor.sees("hours.")
    visitor.click("Correct the pairs")
    visitor.sees("This goes on if you switch pages")
    return visitor


def test_progress_bars_never_blank_a_starved_app_or_spoil_a_download(browser, server, tmp_path):
    other = Visitor(browser, server, "data")
    other.load(write_fasta(tmp_path / "mine.fasta", protein_family()))
    other.go("Export")
    waiter = start_a_long_job(browser, server, 1)
    with starved(server):
        for title in ("By hand", "Pair correction") * 4:
            waiter.go(title)
            expect(waiter.sidebar.get_by_test_id("stProgress")).to_be_visible()
        waiter.sees("This goes on if you switch pages")
    assert not waiter.errors

    # The browser asks for its file only after the waiter's bar has moved several times.
    other.page.evaluate(
        """() => {
            const click = HTMLAnchorElement.prototype.click;
            HTMLAnchorElement.prototype.click = function () {
                setTimeout(() => click.call(this), 3000);
            };
        }"""
    )
    assert other.download("Saved analysis").read_bytes().startswith(b"PK")
    waiter.click("Cancel")
    waiter.sees("Cancelled.")


def test_a_job_for_abandoned_settings_gives_way(browser, server):
    visitor = start_a_long_job(browser, server, 2)
    visitor.sees(" left")
    visitor.type("Seed", "3")
    visitor.click("Correct the pairs")
    # There is room for one long job, so without giving way this would wait in the queue.
    expect(visitor.sidebar).to_contain_text("left (and 1 more)")
    visitor.sees(" left")
    expect(visitor.main.get_by_text("in the queue")).to_have_count(0)
