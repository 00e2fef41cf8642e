"""One person's work, from Home to Export, in a real browser."""

import contextlib
import gzip
import re
import subprocess
import sys

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import Error, expect

from tests.browser.driver import Server, Visitor, fill
from tests.stock import ROOT, protein_family, write_fasta

pytestmark = pytest.mark.browser
HOSTILE = "![x](http://127.0.0.1:9/x)<b>y</b>"
WALK = [
    ("Data", "are worth", 2),
    ("Mutation rate", "The fitted mutation rate is μ", 1),
    ("Site correction", "are inherited copies", 4),
    ("Pair correction", re.compile(r"\d+ of its [\d,]+ eigenvalues are negative"), 5),
    ("Compare DCA", re.compile(r"top \d+ pairs"), None),
    ("Contacts", re.compile(r"Expect about \d+ of the top|for proteins only"), None),
    ("Evidence", re.compile("Trust (the tree|no) ranking"), None),
    ("Mutations", "mutations do most harm at", 3),
]


def walk(visitor):
    for title, finding, plots in WALK:
        visitor.go(title)
        visitor.gets(finding)
        if plots:
            visitor.has_plots(plots)
    assert all(url.startswith((visitor.server.url, "data:", "blob:")) for url in visitor.requests)


def test_a_cold_deep_link_shows_the_page_in_the_app(browser, server):
    visitor = Visitor(browser, server, "compare")
    visitor.sees("No family is loaded yet")
    expect(visitor.sidebar.get_by_role("link")).to_have_count(15)


def test_the_worked_example(browser, server):
    visitor = Visitor(browser, server)
    visitor.click("See a worked example")
    visitor.sees(re.compile(r"Of the top 135 pairs, contacts make up 6\d% under tree"))
    visitor.has_plots(4)
    visitor.go("Contacts")
    visitor.sees(re.compile(r"Expect about 8\d of the top 100 .* confirms 6\d"))
    visitor.has_plots(2)
    visitor.has_column("Probability")
    visitor.main.get_by_text("Show the pairs in 3D").click()
    visitor.has_plots(3)
    visitor.main.get_by_text("Show the pairs in 3D").click()
    visitor.has_plots(2)
    walk(visitor)

    visitor.go("Pair correction")
    spectrum = visitor.main.locator(".st-key-spectra .scatterlayer .points:has(.point)").first
    for _ in range(10):  # A plot takes no clicks while the browser is still laying it out.
        with contextlib.suppress(AssertionError, Error):
            spectrum.locator(".point").nth(2).click(force=True, delay=100)
            expect(visitor.main.get_by_text("along mode 3")).to_be_visible(timeout=10_000)
            break
    visitor.sees("along mode 3")

    visitor.go("Evidence")
    visitor.has_plots(4)
    heading = visitor.main.get_by_role("heading", name=re.compile(r"[A-Z]\d+ and [A-Z]\d+"))
    expect(heading).to_have_text(re.compile("A142 and A182"))  # in GlpG's own numbering
    for view, trace in (
        ("On the tree", "both columns changed"),
        ("On the structure", "Drag to turn it"),
    ):
        visitor.tab(view)
        visitor.sees(trace)
        visitor.has_plots(3)

    visitor.go("Export")
    visitor.tab("Files")
    fill(visitor.main.get_by_role("combobox").first, "PyMOL")
    visitor.page.keyboard.press("Enter")
    assert visitor.download("contacts_prediction.pml").read_text().count("\ndistance") > 100
    report = visitor.context.new_page()
    report.set_content(visitor.download("Report").read_text(encoding="utf-8"))
    expect(report.locator(".js-plotly-plot")).to_have_count(10)
    expect(report.get_by_text("Trust the tree ranking")).to_be_visible()


def test_an_upload_whose_names_are_markup(browser, server, tmp_path):
    path = write_fasta(tmp_path / "mine.fasta", family := protein_family(length=20))
    path.write_text(path.read_text().replace(">s0\n", f">{HOSTILE}\n"))
    visitor = Visitor(browser, server, "data")
    visitor.upload("Alignment", path)
    visitor.click("Load")
    visitor.sees(f"is {HOSTILE}, the first row")
    walk(visitor)

    labels = family.numbering.labels()
    fill(visitor.main.get_by_role("textbox", name="Type a mutant"), f"{labels[0]}W:{labels[5]}W")
    visitor.page.keyboard.press("Enter")
    visitor.sees(f"Why {labels[5]}W scores as it does")
    (tmp_path / "scan.csv").write_text(
        "mutant;fitness\n" + "".join(f"{label}W;0,{k}\n" for k, label in enumerate(labels))
    )
    visitor.upload("Or upload a table", tmp_path / "scan.csv")
    visitor.click("Score this table")
    visitor.sees("Measured fitness")
    assert (
        visitor.download("Download as CSV", place=1)
        .read_text()
        .startswith("mutant,column,wt,subs,delta_energy,damage,ddg,class")
    )
    assert "mean_damage" in visitor.download("Download the positions").read_text()

    visitor.go("Landscape")
    visitor.gets("New sequences match")
    visitor.has_plots(4)

    visitor.go("Export")
    saved = visitor.download("Saved analysis")
    visitor.tab("Figures")
    assert visitor.download("PDF for a paper").read_bytes().startswith(b"%PDF")
    for kind, start in (("SVG", b"<svg"), ("PNG", b"\x89PNG")):
        visitor.main.get_by_role("radio", name=kind).click()
        # The chart is redrawn a moment after the script ends.
        visitor.page.wait_for_function(
            """kind => [...document.querySelectorAll('.js-plotly-plot')]
                .some(plot => plot._context?.toImageButtonOptions.format == kind)""",
            arg=kind.lower(),
        )
        assert visitor.save_plot().read_bytes().startswith(start)
    colleague = Visitor(browser, server, "data")
    colleague.tab("Earlier work")
    colleague.upload("A saved analysis", saved)
    colleague.click("Open the saved analysis")
    colleague.sees("Placed 20 of the rows of")


def test_the_lab(browser, server):
    visitor = Visitor(browser, server, "simulate")
    visitor.click("Simulate")
    visitor.sees("true links make up")
    visitor.has_plots(4)
    visitor.go("Repetitions")
    visitor.gets("with the pair correction, as a mean of 6")
    visitor.has_plots(3)
    visitor.go("By hand")
    visitor.sees("Counting gives A a frequency of 0.62")
    visitor.main.get_by_role("radio", name="B").first.click()
    visitor.sees("Counting gives A a frequency of 0.50")
    visitor.tab("Direct and indirect pairs")
    visitor.sees("direct information is 0.00")


def test_the_app_opens_what_run_wrote(browser, tmp_path):
    (tmp_path / "a.fasta.gz").write_bytes(
        gzip.compress(write_fasta(tmp_path / "a", protein_family()).read_bytes())
    )
    command = [
        sys.executable,
        "-m",
        "phylocore",
        "run",
        tmp_path / "a.fasta.gz",
        "--out",
        tmp_path / "out",
    ]
    subprocess.run(command, check=True, capture_output=True, cwd=ROOT)
    with Server(tmp_path, "out") as own:
        Visitor(browser, own, "compare").sees("tree shares")
