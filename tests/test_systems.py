"""What differs between Windows and the other systems."""

import os
import pickle
import subprocess
import sys
import threading

import pytest

from phylocore.analysis.request import Request
from phylocore.domain.errors import InputError
from phylocore.domain.shell import command_line
from phylocore.family.inputs import Inputs
from phylocore.formats.atomic import replacing
from phylocore.formats.source import Source
from phylocore.workflows.batch import Order
from phylocore.workflows.discovery import folder_name
from phylocore.workflows.output_folder import OutputFolder, text
from phylocore.workspace.workspace import Workspace
from tests.stock import ROOT


def test_help_is_written_to_a_console_that_has_no_greek():
    command = [sys.executable, "-m", "phylocore", "run", "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    written = subprocess.check_output(command, env=environment, cwd=ROOT).decode()
    assert "ΔΔG" in written


def test_a_file_is_replaced_once_its_reader_lets_go(tmp_path):
    (path := tmp_path / "list.json").write_bytes(b"old")
    (closing := threading.Timer(0.3, path.open("rb").close)).start()
    with replacing(path) as stream:
        stream.write(b"new")
    closing.join()
    assert path.read_bytes() == b"new"


def test_an_upload_can_be_given_again_while_a_job_reads_it(source):
    workspace, upload = Workspace("token"), {"alignment": source(">a\nAC\n")}
    kept = workspace.adopt(upload)
    with kept["alignment"].path.open("rb"):
        assert workspace.adopt(upload) == kept


@pytest.mark.skipif(os.name != "nt", reason="only Windows locks open files")
def test_a_result_that_is_open_is_named_and_the_earlier_run_stays_whole(tmp_path):
    folder, names = OutputFolder(tmp_path), ("contacts.csv", "summary.json")
    folder.publish(dict.fromkeys(names, text(lambda: "first")))
    with (tmp_path / "contacts.csv").open(), pytest.raises(InputError, match=r"csv is open in"):
        folder.publish(dict.fromkeys(names, text(lambda: "second")))
    assert [(tmp_path / name).read_text() for name in names] == ["first", "first"]


def test_no_family_gets_a_folder_that_windows_cannot_make():
    names = ["AUX", "con.v2", "AUX1", "x" * 119 + ". and more"]
    assert list(map(folder_name, names)) == ["_AUX", "_con.v2", "AUX1", "x" * 119 + "_"]


def test_what_is_sent_to_a_cluster_holds_no_path(source):
    parcel = Order(Request(Inputs(source(">a\nAC\n"), tree=Source.of("missing")))).packed()
    assert parcel.contents == {"alignment": b">a\nAC\n"}
    assert b"pathlib" not in pickle.dumps(parcel)


@pytest.mark.parametrize(
    ("word", "on_windows"),
    [
        (r"C:\data\a.fasta", r"C:\data\a.fasta"),
        ("my family.fasta", '"my family.fasta"'),
        ("sp|P1|A&B", '"sp|P1|A&B"'),
        ('$(calc) "x"', '"`$(calc) ""x"""'),
    ],
)
def test_words_are_quoted_for_the_users_shell(word, on_windows):
    assert command_line([word], for_windows=True) == on_windows
    assert command_line([word], for_windows=False) == f"'{word}'"


def test_the_scripts_say_which_python_is_needed(tmp_path):
    (tmp_path / "my scripts").mkdir()
    for name in ("run", "run.cmd", "launch.py"):
        (tmp_path / "my scripts" / name).write_bytes((ROOT / "scripts" / name).read_bytes())
        (tmp_path / "my scripts" / name).chmod(0o755)
    for name in ("requirements.txt", "pyproject.toml", ".python-version"):
        (tmp_path / name).write_text("3.99\n")
    script = tmp_path / "my scripts" / ("run.cmd" if os.name == "nt" else "run")
    done = subprocess.run(
        [script], env=os.environ | {"PYTHON": sys.executable}, capture_output=True
    )
    assert (done.returncode, b"needs Python 3.99" in done.stderr) == (1, True)
