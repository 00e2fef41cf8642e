"""How long the app keeps a visitor waiting, in Chromium: from a first start with nothing
compiled, and for each page when it is first opened and once its results exist."""

import os
import re
import statistics
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click
from playwright.sync_api import expect, sync_playwright

from benchmarks.common import print_table
from tests.browser.driver import Server, Visitor, launch

FINDINGS = {
    "Data": "are worth",
    "Mutation rate": "fitted mutation rate",
    "Site correction": "inherited copies",
    "Pair correction": "The correction leaves",
    "Compare DCA": r"top \d+ pairs",
    "Contacts": "Expect about",
    "Evidence": "Trust (the|no)",
    "Mutations": "most harm",
}
# Resolves at the first frame in which the script has ended and every chart has been drawn.
_DRAWN = """() => document.querySelector('[data-test-script-state=notRunning]')
    && !document.querySelector('[data-testid=stMain] [data-stale=true]')
    && [...document.querySelectorAll('[data-testid=stPlotlyChart]')]
        .every(chart => chart.querySelector('.main-svg'))"""


def seconds_to(visitor: Visitor, action: Callable[[], Any], text: str) -> float:
    """Seconds from `action` until the page shows the pattern `text` and has drawn its charts."""
    started = time.perf_counter()
    action()
    shown = f"new RegExp({text!r}).test(document.querySelector('[data-testid=stMain]').textContent)"
    visitor.page.wait_for_function(f"() => {shown} && ({_DRAWN})()")
    return time.perf_counter() - started


def first_visits(visitor: Visitor) -> dict[str, float]:
    """Seconds until each page has its finding, going through them in order and computing what is
    missing."""
    times = {}
    for title, finding in FINDINGS.items():
        started = time.perf_counter()
        visitor.go(title)
        visitor.gets(re.compile(finding))
        times[title] = time.perf_counter() - started
    return times


def redraws(visitor: Visitor) -> dict[str, float]:
    """Median seconds to draw each page again, and to answer two of their controls."""
    expect(visitor.sidebar.get_by_test_id("stProgress")).to_have_count(0)
    times: dict[str, list[float]] = {
        title: [] for title in (*FINDINGS, "another eigenvalue", "a widget on Mutations")
    }
    for _ in range(3):
        for title, finding in FINDINGS.items():
            link = visitor.sidebar.get_by_role("link", name=title)
            times[title].append(seconds_to(visitor, partial(link.dispatch_event, "click"), finding))
            time.sleep(0.5)
            if title == "Pair correction":
                slider = visitor.main.get_by_role("slider", name="Rank of the eigenvalue")
                step = partial(slider.press, "ArrowRight")
                times["another eigenvalue"].append(seconds_to(visitor, step, "along mode 2"))
        for name in ("naive", "tree"):
            choice = visitor.main.get_by_role("radio", name=name)
            times["a widget on Mutations"].append(
                seconds_to(visitor, choice.click, f"Under {name}")
            )
    return {title: statistics.median(values) for title, values in times.items()}


@click.command(help=__doc__)
@click.option(
    "--alignment", type=click.Path(exists=True, path_type=Path), help="A large family to time too."
)
def main(alignment: Path | None) -> None:
    """Print the times, on a server that has no stored results and no compiled kernels."""
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        os.environ["NUMBA_CACHE_DIR"] = str(Path(folder, "kernels"))
        browser, started = launch(playwright), time.perf_counter()
        with Server(folder) as server:
            visitor = Visitor(browser, server)
            seconds_to(visitor, partial(visitor.click, "See a worked example"), "Of the top 135")
            click.echo(
                f"From a first start to the worked example: {time.perf_counter() - started:.1f} s"
            )
            columns = {"example, first": first_visits(visitor), "again": redraws(visitor)}
            visitor.go("Simulate")
            seconds = seconds_to(visitor, partial(visitor.click, "Simulate"), "true links make up")
            click.echo(f"A default simulation: {seconds:.1f} s\n")
            if alignment:
                visitor = Visitor(browser, server, "data")
                visitor.page.set_default_timeout(900_000)
                expect.set_options(timeout=900_000)
                visitor.upload("Alignment", alignment)
                visitor.click("Load")
                visitor.sees("are worth")
                columns["large, first"] = first_visits(visitor)
                columns["large, again"] = redraws(visitor)
    print_table(
        ["seconds", *columns],
        (
            [
                title,
                *(f"{times[title]:.2f}" if title in times else "" for times in columns.values()),
            ]
            for title in columns["again"]
        ),
    )


if __name__ == "__main__":
    main()
