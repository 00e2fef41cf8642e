"""Many people on one server, and a server that stops."""

import http.client
import re
import select
import socket

import pytest

pytest.importorskip("playwright")
from playwright.sync_api import expect

from tests.browser.driver import Server, Visitor, launch
from tests.stock import protein_family, write_fasta

pytestmark = pytest.mark.browser
CLASS_SIZE, NAME = 25, "lab.test"


def test_work_survives_a_refresh_and_a_restart_and_cancel_is_private(browser, tmp_path):
    server = Server(tmp_path)
    with server:
        lecturer = Visitor(browser, server, "data")
        lecturer.load(write_fasta(tmp_path / "lecture.fasta", protein_family()))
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
            path = write_fasta(tmp_path / f"student{number}.fasta", protein_family(100 + number))
            student.upload("Alignment", path)
            student.click("Load")
            expect(student.sidebar).to_contain_text(path.name)
        for student in students:
            student.sidebar.get_by_role("link", name="Mutation rate").click()
        for number, student in enumerate(students):
            student.gets("The fitted mutation rate")
            expect(student.sidebar).to_contain_text(
                re.compile(rf"student{number}\.fasta\s*{100 + number} sequences")
            )
            student.context.close()
    assert "Traceback" not in server.log.read_text()


def test_a_named_server_keeps_two_browsers_apart(playwright, tmp_path):
    """The name leads to loopback, inside this browser only."""
    browser = launch(playwright, f"--host-resolver-rules=MAP {NAME} 127.0.0.1", "--no-proxy-server")
    with Server(tmp_path, "--host", "0.0.0.0", "--name", NAME) as server:
        server.url = f"http://{NAME}:{server.port}"
        first, second = (Visitor(browser, server, "data") for _ in range(2))
        first.load(write_fasta(tmp_path / "first", protein_family()))
        second.load(write_fasta(tmp_path / "second", protein_family(100)))
        second.page.goto(first.page.url)
        second.sees("or is someone else's")
        second.open("data")
        second.sees("100 sequences of")
        first.page.reload()
        first.sees("256 sequences of")
        first.go("Export")
        assert first.download("Saved analysis").read_bytes().startswith(b"PK")
    browser.close()


def test_a_foreign_origin_is_refused_without_asking_the_internet(tmp_path):
    """Any request that the server makes for a web address would arrive at this proxy."""
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        with Server(tmp_path, http_proxy=address, https_proxy=address, no_proxy="") as server:
            connection = http.client.HTTPConnection("127.0.0.1", server.port)
            headers = {
                "Origin": "http://elsewhere.invalid",
                "Connection": "Upgrade",
                "Upgrade": "websocket",
                "Sec-WebSocket-Version": "13",
                "Sec-WebSocket-Key": "a" * 22 + "==",
            }
            connection.request("GET", "/_stcore/stream", headers=headers)
            assert connection.getresponse().status == 403
        assert not select.select([proxy], [], [], 0)[0]
