"""The pages without a browser, through the real entry point."""

import time

import pytest
from streamlit.testing.v1 import AppTest

from phylocore.analysis.settings import Settings
from phylocore.domain.choices import declared
from phylocore.locations import app_root
from phylocore.ui.navigation import PAGES, WALK, script
from phylocore.ui.session import board
from phylocore.ui.text import literal
from phylocore.workspace.workspace import Workspace
from tests.stock import protein_family, write_fasta


@pytest.fixture
def app():
    yield AppTest.from_file(str(app_root() / "app.py"), default_timeout=120).run()
    board().queue.close()
    board.clear()


def click(app, label):
    return next(button for button in app.main.button if button.label == label).click().run()


def finding(app, page=None):
    """Accept every offer to compute, and give the sentence that the page then leads with."""
    if page:
        app.switch_page(script(page))
    for _ in range(600):
        app.run()
        assert not app.exception
        assert not app.error
        offers = [button for button in app.main.button if (button.key or "").startswith("run ")]
        if app.success and not app.get("progress"):
            return app.success[0].value
        if offers:
            offers[0].click()
        time.sleep(0.1)
    raise TimeoutError(page)


def upload(app, name, content):
    app.switch_page(script("data")).run()
    app.file_uploader[0].set_value((name, content, "text/plain")).run()
    return click(app, "Load")


def test_every_page_says_what_to_do_before_any_data(app):
    assert app.title[0].value == "phylocore"
    assert app.button[0].label == "See a worked example"
    for name in list(PAGES)[1:]:
        app.switch_page(script(name)).run()
        assert not app.exception
        assert app.title[0].value == PAGES[name].title
        if name in WALK and name != "data":
            assert "No family is loaded" in app.info[0].value


def test_the_toy_sample_is_set_against_its_truth(app):
    click(app.switch_page(script("data")).run(), "Toy family")
    assert "4,096 sequences of 25 columns" in finding(app)
    for page, axis in (
        ("site_correction", "True f"),
        ("pair_correction", "True c"),
        ("compare", "true links"),
        ("mutations", "True "),
    ):
        finding(app, page)
        assert any(axis in chart.proto.spec for chart in app.get("plotly_chart"))


def test_bad_input_leaves_the_loaded_family_and_a_changed_setting_shows_no_old_result(
    app, tmp_path
):
    upload(app, "good.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    finding(app)
    upload(app, "bad.fasta", b">a\nACDE\n>b\nAC\n")
    assert "different lengths" in app.error[0].value
    assert "256 sequences of 16 columns" in app.success[0].value

    finding(app, "site_correction")
    fitted = app.success[0].value
    finding(app, "mutation_rate")
    app.number_input(key="setting mu").set_value(50.0).run()
    assert "Your own value, 50, is used" in finding(app)
    assert finding(app, "site_correction") != fitted


def test_rna_and_a_complex_go_through_the_walk(app):
    family = protein_family(length=24)
    rows = ["".join("ACGU"[code % 4] for code in row) for row in family.alignment.codes]
    lines = [f"s{number} {row}" for number, row in enumerate(rows)]
    upload(
        app,
        "rna.sto",
        "\n".join(["# STOCKHOLM 1.0", *lines, f"#=GC SS_cons <<<<{'.' * 16}>>>>", "//"]).encode(),
    )
    assert "Of the top 4 pairs, base pairs" in finding(app, "compare")
    assert "Trust" in finding(app, "evidence")

    fasta = "".join(
        f">s{number}\n{family.alignment.alphabet.decode(row)}\n"
        for number, row in enumerate(family.alignment.codes)
    )
    upload(app, "complex.a3m", f"#12,12\t1,1\n{fasta}".encode())
    finding(app, "compare")
    app.toggle(key="setting between_chains").set_value(True).run()
    table = app.dataframe[0].value
    assert (len(table), set(table.chain_i), set(table.chain_j)) == (144, {"A"}, {"B"})


def test_simulating_with_no_couplings_and_from_a_real_family(app, tmp_path):
    upload(app, "real.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    app.switch_page(script("simulate")).run()
    app.slider(key="design coupling").set_value(0.0)
    assert "No columns are coupled" in finding(click(app, "Simulate"))
    app.selectbox(key="design shape of 4").set_value("the loaded family's")
    app.checkbox[0].check()
    assert "Of the top 16 pairs, true links" in finding(click(app, "Simulate"))
    assert "256 sequences of 16 columns" in finding(app, "data")


def test_markdown_in_a_name_is_put_out_of_reach():
    assert (
        literal("See ![x](http://localhost/x), or www.a.b.")
        == "See ` ![x](http://localhost/x) `, or ` www.a.b `."
    )
    assert literal("a``b\n# 1,234 (5.6%)") == "``` a``b ``` ` # ` 1,234 (5.6%)"


def test_a_damaged_workspace_leaves_every_page_working(app, tmp_path):
    upload(app, "good.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    (Workspace(app.session_state.token).folder / "workspace.json").write_text("{")
    for name in PAGES:
        app.switch_page(script(name)).run()
        assert not app.exception
        assert "was damaged" in app.warning[0].value
    assert not click(app, "Dismiss").warning


def test_slow_files_are_read_by_a_job_and_bad_ones_leave_the_family(app, tmp_path, monkeypatch):
    monkeypatch.setattr("phylocore.ui.session._READ_AT_ONCE", 0)
    upload(app, "good.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    assert "256 sequences of 16 columns" in finding(app)
    workspace = Workspace(app.session_state.token)
    upload(app, "bad.fasta", b">a\nACDE\n>b\nAC\n")
    while workspace.read().opening:
        app.run()
    assert "different lengths" in app.error[0].value
    assert workspace.current.title == "good.fasta"


def test_every_setting_has_a_control_and_a_typed_mu_is_shown_as_used(app):
    click(app.switch_page(script("data")).run(), "Rhomboid proteases")
    keys = set()
    for page in ("data", "pair_correction", "compare", "mutation_rate"):
        app.switch_page(script(page)).run()
        keys |= {widget.key for widget in (*app.number_input, *app.selectbox, *app.toggle)}
    finding(app)
    app.number_input(key="setting mu").set_value(2.0).run()
    assert any(
        "use μ = 2, except that `pair` takes 4 times that, 8" in c.value for c in app.caption
    )
    missing = {
        name for name in declared(Settings) if f"setting {name}" not in keys | {"setting mu"}
    }
    assert missing == {"between_chains"}  # It has one for a complex.


def test_the_slider_on_the_data_page_chooses_a_range(app, tmp_path):
    upload(app, "a.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    finding(app)
    app.slider(key="residue slider").set_range(4, 13).run()
    assert "256 sequences of 10 columns" in finding(app)
    assert app.text_input(key="setting residues").value == "4-13"
    app.text_input(key="setting residues").set_value("").run()
    assert "256 sequences of 16 columns" in finding(app)
