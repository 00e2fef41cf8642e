import os
import re

import pytest


@pytest.fixture(scope="module")
def playwright():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="module")
def browser(playwright):
    """Without Chromium these tests are skipped, except in CI."""
    from playwright.sync_api import Error

    from tests.browser.driver import launch

    try:
        chromium = launch(playwright)
    except Error:
        if os.environ.get("CI"):
            raise
        pytest.skip("Chromium was not found; install it, or name it in CHROMIUM")
    yield chromium
    chromium.close()


@pytest.fixture(autouse=True)
def closed_pages(browser):
    """A page left open would go on waiting for its jobs."""
    yield
    for context in browser.contexts:
        context.close()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    from tests.browser.driver import Server

    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running
    assert not re.search("Traceback|Warning", running.log.read_text())
