import os

import pytest


@pytest.fixture(scope="module")
def browser():
    """Without Chromium these tests are skipped, except in CI."""
    from playwright.sync_api import Error, sync_playwright

    from tests.browser.driver import launch

    with sync_playwright() as playwright:
        try:
            chromium = launch(playwright)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("Chromium was not found; install it, or name it in CHROMIUM")
        yield chromium
        chromium.close()
