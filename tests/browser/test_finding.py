"""Starting from an accession or from sequences. A loopback server plays the services."""

import re

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor, fill
from tests.services import PFAM_PATH, ROWS, Reply, Services
from tests.texts import fasta

pytestmark = pytest.mark.browser
UNALIGNED = fasta({f"u{at}": row[at % 3 :] for at, row in enumerate(ROWS[:60])})


def enter(visitor, text):
    visitor.settle()
    visitor.unfold("Load another family")
    fill(visitor.main.get_by_role("textbox", name="Accession or sequences"), text)
    visitor.click("Go")


def test_from_accessions(browser, tmp_path):
    with Services() as services, Server(tmp_path, **services.environment) as server:
        visitor = Visitor(browser, server, "data")
        enter(visitor, "http://127.0.0.1/x")
        visitor.sees("is not an accession")
        enter(visitor, "PF99999")
        visitor.sees("Pfam has no")

        services.first[PFAM_PATH] = [Reply(stall=80)]
        enter(visitor, "PF00001")
        visitor.sees("Downloading PF00001")
        visitor.page.reload()
        visitor.click("Cancel")
        expect(visitor.main.get_by_text("Downloading PF00001")).to_have_count(0)
        services.first.clear()

        enter(visitor, "PF00001")
        visitor.sees("came from Pfam on")
        visitor.settle()
        fill(visitor.main.get_by_role("textbox", name="Which member"), "Q00255")
        visitor.click("Make it the query")
        visitor.sees("type both accessions: PF00001 Q00255")
        fill(visitor.main.get_by_role("textbox", name="Which member"), ROWS[0])
        visitor.click("Make it the query")
        visitor.sees("numbered as the sequence")
        enter(visitor, "1abc")
        visitor.sees("Mapped chain A")

        enter(visitor, "P00002")
        visitor.sees("but no alignment")
        assert not any("colabfold" in path for path in services.paths)
        visitor.click("Send it to 127.0.0.1")
        visitor.sees("came from ColabFold")
        visitor.sees("Mapped chain A")

        visitor.go("Triage")
        fill(visitor.main.get_by_role("textbox", name="Accessions"), "P00001, P99999")
        visitor.click("Start")
        visitor.sees(re.compile("Left out P99999.* no single model"))
        visitor.sees("P00001 leads the 1 analysed")
        assert not list(tmp_path.glob("data/workspaces/*/incoming/*"))
    assert "Traceback" not in server.log.read_text()


def test_from_sequences_with_the_network_turned_off(browser, tmp_path):
    (tmp_path / "raw.fasta").write_text(UNALIGNED)
    (tmp_path / "db.fasta").write_text(fasta(dict(enumerate(ROWS))))
    options = ("--offline", "--database", "db.fasta")
    with Services() as services, Server(tmp_path, *options, **services.environment) as server:
        visitor = Visitor(browser, server, "data")
        visitor.upload("Alignment", tmp_path / "raw.fasta")
        visitor.click("Load")
        visitor.sees("look unaligned")
        visitor.click("Align them with FAMSA")
        visitor.sees("raw.fasta were aligned with FAMSA")
        enter(visitor, UNALIGNED)
        visitor.sees("pasted.txt were aligned with FAMSA")

        enter(visitor, "P00001")
        visitor.sees("Upload the files instead")
        enter(visitor, f">mine\n{ROWS[0]}")
        visitor.sees("Find homologues of mine")
        expect(visitor.main.get_by_role("button", name="Send it")).to_have_count(0)
        visitor.click("Search db.fasta")
        visitor.sees("came from a jackhmmer search")
        expect(visitor.sidebar).to_contain_text("mine")
        assert not services.asked
    assert "Traceback" not in server.log.read_text()
