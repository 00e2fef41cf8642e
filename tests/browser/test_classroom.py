"""Many people on one server, and a server that stops."""

import re

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor
from tests.stock import protein_family, write_fasta

pytestmark = pytest.mark.browser
CLASS_SIZE = 25


def load(visitor, path):
    visitor.upload("Alignment", path)
    visitor.click("Load")
    expect(visitor.sidebar).to_contain_text(path.name)


def test_work_survives_a_refresh_and_a_restart_and_cancel_is_private(browser, tmp_path):
    server = Server(tmp_path)
    with server:
        lecturer = Visitor(browser, server, "data")
        load(lecturer, write_fasta(tmp_path / "lecture.fasta", protein_family()))
        lecturer.go("Compare DCA")
        lecturer.gets("tree shares")
        student = Visitor(browser, server)
        student.page.goto(lecturer.page.url)
        student.sees("No family is loaded yet")

        others = [student, Visitor(browser, server, "pair_correction")]
        student.open("pair_correction")
        for visitor in others:
            visitor.click("Try the rhomboid")
            visitor.sees("This is not computed yet")
        for visitor in others:
            visitor.click("Correct the pairs")
        student.click("Cancel")
        student.sees("Cancelled.")
        others[1].open("pair_correction")
        others[1].sees("The correction leaves")
        others[1].go("Export")
        others[1].tab("Storage")
        others[1].click("Clear my results")
        others[1].settle()
        for visitor in others:  # or their pages would reconnect, and compute what they cleared
            visitor.context.close()
    stored = {path: path.stat().st_ino for path in (tmp_path / "cache").glob("*.result")}
    with server:
        lecturer.open("compare")
        lecturer.sees("tree shares")
    assert {path: path.stat().st_ino for path in (tmp_path / "cache").glob("*.result")} == stored


def test_a_class_works_at_once_and_each_sees_only_their_own(browser, tmp_path):
    with Server(tmp_path) as server:
        students = [
            Visitor(browser, server, "data", viewport={"width": 1000, "height": 800})
            for _ in range(CLASS_SIZE)
        ]
        for number, student in enumerate(students):
            load(
                student,
                write_fasta(tmp_path / f"student{number}.fasta", protein_family(100 + number)),
            )
        for student in students:
            student.sidebar.get_by_role("link", name="Mutation rate").click()
        for number, student in enumerate(students):
            student.gets("The fitted mutation rate")
            expect(student.sidebar).to_contain_text(
                re.compile(rf"student{number}\.fasta\s*{100 + number} sequences")
            )
            student.context.close()
    assert "Traceback" not in server.log.read_text()
