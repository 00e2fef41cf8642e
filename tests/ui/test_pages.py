"""The pages without a browser, through the real entry point."""

import io
import time
from dataclasses import replace

import pytest
from streamlit.testing.v1 import AppTest

from phylocore.analysis.request import Request
from phylocore.analysis.settings import Settings
from phylocore.domain.choices import declared
from phylocore.family.inputs import Inputs
from phylocore.locations import app_root
from phylocore.simulate.design import Simulation
from phylocore.ui.navigation import PAGES, WALK, script
from phylocore.ui.session import board
from phylocore.ui.text import in_app_words, literal
from phylocore.workspace.studies import SimulationOrder, Study
from phylocore.workspace.workspace import Workspace
from tests.stock import protein_family, write_fasta
from tests.texts import pdb_chain


@pytest.fixture
def app():
    yield AppTest.from_file(str(app_root() / "app.py"), default_timeout=120).run()
    board().queue.close()
    board.clear()


def click(app, label):
    return next(button for button in app.main.button if button.label == label).click().run()


def open_expert_settings(app):
    app.session_state["expert"] = True
    app.run()


def control(app, name):
    if not (found := shown_control(app, name)):
        open_expert_settings(app)
    return found or shown_control(app, name)


def shown_control(app, name):
    widgets = (*app.number_input, *app.selectbox, *app.toggle, *app.text_input, *app.slider)
    return next((each for each in widgets if (each.key or "").startswith(f"{name} of ")), None)


def finding(app, page=None):
    """Accept every offer to compute, and give the sentence that the page then leads with."""
    if page:
        app.switch_page(script(page))
    for _ in range(600):
        app.run()
        assert not app.exception
        assert not app.error
        offers = [button for button in app.main.button if (button.key or "").startswith("run ")]
        found = [box for box in (*app.success, *app.warning) if "lightbulb" in box.icon]
        if found and not app.get("progress"):
            return found[0].value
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
    upload(app, "bad.fasta", b">a\nAC-E\n>b\nAC\n")
    assert "different lengths" in app.error[0].value
    assert "256 sequences of 16 columns" in app.success[0].value

    finding(app, "site_correction")
    fitted = app.success[0].value
    finding(app, "mutation_rate")
    control(app, "setting mu").set_value(50.0).run()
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
    control(app, "setting between_chains").set_value(True).run()
    table = app.dataframe[0].value
    assert len(table) == 144
    assert table.Pair.str.fullmatch(r"A:\w+ – B:\w+").all()


def test_simulating_with_no_couplings_and_from_a_real_family(app, tmp_path):
    upload(app, "real.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    app.switch_page(script("simulate")).run()
    app.slider(key="design coupling").set_value(0.0)
    assert "No columns are coupled" in finding(click(app, "Simulate"))
    for box in app.checkbox:
        box.check()
    assert "Of the top 16 pairs, true links" in finding(click(app, "Simulate"))
    click(app, "Show it on the other pages")
    assert "256 sequences of 16 columns" in finding(app, "data")
    assert "Simulation (2)" in app.sidebar.markdown[0].value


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
    assert not any("was damaged" in box.value for box in click(app, "Dismiss").warning)


def test_slow_files_are_read_by_a_job_and_bad_ones_leave_the_family(app, tmp_path, monkeypatch):
    monkeypatch.setattr("phylocore.ui.session._READ_AT_ONCE", 0)
    upload(app, "good.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    assert "256 sequences of 16 columns" in finding(app)
    workspace = Workspace(app.session_state.token)
    upload(app, "bad.fasta", b">a\nAC-E\n>b\nAC\n")
    while any(study.opening for study in workspace.read().studies):
        app.run()
    assert "different lengths" in app.error[0].value
    assert [study.title for study in workspace.read().studies] == ["good.fasta"]
    assert "good.fasta" in app.sidebar.markdown[0].value


def test_every_setting_has_a_control_and_a_typed_mu_is_shown_as_used(app):
    click(app.switch_page(script("data")).run(), "Rhomboid proteases")
    keys = set()
    for page in ("data", "pair_correction", "compare", "mutation_rate"):
        app.switch_page(script(page)).run()
        open_expert_settings(app)
        widgets = (*app.number_input, *app.selectbox, *app.toggle)
        keys |= {(widget.key or "").split(" of ")[0] for widget in widgets}
    finding(app)
    control(app, "setting mu").set_value(2.0).run()
    assert any(
        "use μ = 2, except that `pair` takes 4 times that, 8" in c.value for c in app.caption
    )
    missing = {
        name for name in declared(Settings) if f"setting {name}" not in keys | {"setting mu"}
    }
    assert missing == {"between_chains", "colour_by"}  # These need a complex, and a structure.


def test_the_slider_on_the_data_page_chooses_a_range(app, tmp_path):
    upload(app, "a.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    finding(app)
    control(app, "residue slider").set_range(4, 13).run()
    assert "256 sequences of 10 columns" in finding(app)
    assert control(app, "setting residues").value == "4-13"
    control(app, "setting residues").set_value("").run()
    assert "256 sequences of 16 columns" in finding(app)


def test_options_in_a_message_become_the_apps_controls():
    assert in_app_words("Give --query or --query-sequence, not x--query or --out.") == (
        "Give **Query** or **Query sequence**, not ` x--query ` or ` --out `. "
        "The controls in bold are on the Data page."
    )


def test_a_simulation_that_was_ordered_before_a_refresh_is_finished(app):
    order = SimulationOrder(Simulation(leaves=64))
    Workspace(app.session_state.token).change(lambda now: replace(now, simulating=order))
    assert "true links make up" in finding(app, "simulate")
    assert any("tree of 64 sequences" in caption.value for caption in app.caption)


def test_too_little_data_is_said_of_mutants_too(app):
    upload(app, "two.fasta", b">a\nACDEFGHIKL\n>b\nACDEFGHIKM\n")
    for page in ("compare", "contacts", "evidence", "mutations"):
        assert finding(app, page).startswith("Too little data")


def test_a_stored_study_whose_table_is_now_a_question_asks_and_is_kept(app, tmp_path):
    family, workspace = protein_family(), Workspace(app.session_state.token)
    files = {
        "alignment": write_fasta(tmp_path / "a", family).read_bytes(),
        "mutants": f"mutant,pH,dTm\n{family.numbering.labels()[0]}W,7,1\n".encode(),
    }
    sources = {role: workspace.keep(role, io.BytesIO(content)) for role, content in files.items()}
    workspace.change(lambda now: now.added(Study("old", Request(Inputs(**sources)))))
    app.switch_page(script("mutations")).run()
    assert [button.label for button in app.main.button] == ["Read it this way"]
    app.main.radio[0].set_value(1).run()
    click(app, "Read it this way")
    assert "mutations do most harm" in finding(app)
    (study,) = workspace.read().studies
    assert (study.request.options.measurement, study.opening) == ("dTm", None)


def test_the_contacts_page_can_turn_the_prediction_back_on(app, tmp_path):
    upload(app, "a.fasta", write_fasta(tmp_path / "a", protein_family()).read_bytes())
    control(app, "setting neighbours").set_value(False).run()
    assert "The prediction is off" in app.switch_page(script("contacts")).run().info[0].value
    click(app, "Turn it on")
    assert finding(app).startswith("Expect about")


def test_structures_are_added_kept_and_left_out_one_by_one(app, tmp_path):
    family = protein_family()
    upload(app, "good.fasta", write_fasta(tmp_path / "a", family).read_bytes())
    workspace = Workspace(app.session_state.token)

    def names():
        return [each.name for each in workspace.read().studies[0].request.inputs.structures]

    for added in (["a.pdb"], ["b.pdb", "c.pdb"]):
        files = [
            (name, pdb_chain(family.numbering.letter, y=ord(name[0])).encode(), "text/plain")
            for name in added
        ]
        app.file_uploader[2].set_value(files).run()
        click(app, "Add to the current family")
    assert names() == ["a.pdb", "b.pdb", "c.pdb"]
    app.button(key="leave out structure").click().run()
    assert names() == ["b.pdb", "c.pdb"]
    finding(app, "contacts")
    app.toggle(key="in 3D").set_value(True).run()
    assert next(box for box in app.selectbox if box.label == "Structure").options == names()
