"""A server of our own on loopback, and visitors who use it through Chromium."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

from playwright.sync_api import expect

from tests.stock import ROOT, free_port

PATIENCE = 300_000  # ms; the first results wait for the compiler, perhaps on a busy machine
expect.set_options(timeout=PATIENCE)
_FLAGS = [
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
]


def launch(playwright, *flags):
    """The browser named in CHROMIUM, else the one on PATH, else Playwright's own."""
    found = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    return playwright.chromium.launch(executable_path=found, args=[*_FLAGS, *flags])


def fill(field, text):
    """Playwright selects the old text and then types. A field that is drawn again in between, as
    it is on gaining the focus, loses the selection and ends up with both texts."""
    for _ in range(5):
        field.fill(text)
        if field.input_value() == text:
            return
    raise AssertionError(f"The field holds {field.input_value()!r}, and not {text!r}.")


class Server:
    """Unless other `arguments` are given, each browser has a workspace of its own."""

    def __init__(self, folder, *arguments, **environment):
        arguments, self.environment = arguments or ("--name", "localhost"), environment
        self.folder, self.arguments, self.port = Path(folder), arguments, free_port()
        self.url, self.log = f"http://127.0.0.1:{self.port}", self.folder / "server.log"

    def __enter__(self):
        environment = os.environ | {
            "PHYLOCORE_CACHE": str(self.folder / "cache"),
            "PHYLOCORE_DATA": str(self.folder / "data"),
            "PYTHONPATH": str(ROOT),
            "STREAMLIT_SERVER_HEADLESS": "true",
            **self.environment,
        }
        command = [
            sys.executable,
            "-m",
            "phylocore",
            "app",
            *self.arguments,
            "--port",
            str(self.port),
        ]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            with contextlib.suppress(OSError), direct.open(f"{self.url}/_stcore/health"):
                return self
            time.sleep(0.1)
        self.process.kill()
        raise RuntimeError(self.log.read_text())

    def __exit__(self, *error):
        self.process.terminate()
        self.process.wait()


class Visitor:
    """One person's browser, with cookies of its own, or a further tab of one's `context`."""

    def __init__(self, browser, server, path="", context=None, **options):
        self.server, self.requests = server, []
        options.setdefault("viewport", {"width": 1366, "height": 900})
        self.context = context or browser.new_context(**options)
        self.page = self.context.new_page()
        self.page.set_default_timeout(PATIENCE)
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.main, self.sidebar = (
            self.page.get_by_test_id(part) for part in ("stMain", "stSidebar")
        )
        self.open(path)

    def open(self, path=""):
        self.page.goto(f"{self.server.url}/{path}")
        expect(self.sidebar.get_by_role("link", name="Export")).to_be_visible()
        self.settle()

    def settle(self):
        """Wait until the page's script has finished."""
        expect(self.page.get_by_test_id("stApp")).to_have_attribute(
            "data-test-script-state", "notRunning"
        )
        expect(self.main.locator('[data-stale="true"]')).to_have_count(0)

    def go(self, title):
        self.sidebar.get_by_role("link", name=title).click()
        expect(self.main.get_by_role("heading", level=1)).to_have_text(title)
        self.settle()

    def click(self, label):
        self.main.get_by_role("button", name=re.compile(rf"\b{label}")).first.click()

    def tab(self, label):
        self.main.get_by_role("tab", name=label).click()

    def sees(self, text):
        expect(self.main.get_by_text(text).filter(visible=True).first).to_be_visible()

    def gets(self, text):
        """Accept each offer to compute, until `text` appears."""
        goal = self.main.get_by_text(text).filter(visible=True)
        offer = self.main.locator('[class*="st-key-run-"] button').filter(visible=True)
        for _ in range(6):
            expect(goal.or_(offer).first).to_be_visible()
            if goal.count():
                break
            offer.first.click()
            expect(offer).to_have_count(0)
        self.sees(text)
        self.settle()

    def upload(self, label, *paths):
        box = self.main.get_by_test_id("stFileUploader").filter(
            has=self.page.get_by_text(label, exact=True)
        )
        box.locator("input[type=file]").set_input_files(paths)
        expect(box.get_by_test_id("stFileChipName").first).to_be_visible()
        expect(box.get_by_test_id("stFileChipIconSpinner")).to_have_count(0)
        self.settle()

    def load(self, alignment, **others):
        """From the Data page. `others` are further files, by the label of their box."""
        self.unfold("Load another family")
        self.tab("Your files")
        for label, path in {"Alignment": alignment, **others}.items():
            self.upload(label, path)
        before = self.page.url
        self.click("Load")
        expect(self.page).not_to_have_url(before)
        self.sees("are worth")
        self.settle()

    def unfold(self, label):
        """Open the expander, if there is one and it is shut."""
        for summary in self.page.locator("details:not([open]) > summary", has_text=label).all():
            summary.click()
            self.page.wait_for_timeout(600)  # A list that is open shuts if the page moves.

    def type(self, label, text):
        fill(self.page.get_by_label(label, exact=True).filter(visible=True), text)
        self.page.keyboard.press("Enter")

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=label)
        box.click()
        fill(box, option)
        self.page.get_by_role("option", name=option, exact=True).click()

    def has_column(self, title):
        """Of the first table, which describes itself only while it is in view."""
        self.main.get_by_test_id("stDataFrame").first.scroll_into_view_if_needed()
        expect(self.main.locator("th", has_text=title)).to_be_attached()

    def download(self, label, place=0):
        buttons = self.main.get_by_test_id("stDownloadButton").get_by_text(label)
        return self._saved_by(buttons.nth(place))

    def save_plot(self):
        return self._saved_by(self.main.get_by_role("button", name="Download plot"))

    def _saved_by(self, button):
        with self.page.expect_download() as started:
            button.first.click()
        return Path(started.value.path())

    def has_plots(self, count):
        expect(self.main.locator(".js-plotly-plot:visible")).to_have_count(count)
        expect(self.page.get_by_test_id("stException")).to_have_count(0)
