from pathlib import Path
from urllib.parse import parse_qs

import pytest

import phylocore
from phylocore.domain.errors import PhylocoreError
from phylocore.sources import colabfold
from tests.services import ROWS, TICKET, Reply, as_json, search_results

SUBMIT, POLL = "/colabfold/ticket/msa", f"/colabfold/ticket/{TICKET}"
RESULT = f"/colabfold/result/download/{TICKET}"


def test_only_the_residues_are_sent_and_only_when_asked(command, services):
    Path("one.fasta").write_text(f">secret/5-34 not yet published\n{ROWS[0].lower()}*\n")
    status, _, errors = command("align one.fasta --out found.a3m")
    assert (status, services.asked) == (2, [])
    assert "--colabfold" in errors

    status, _, errors = command("align one.fasta --out found.a3m --colabfold")
    assert status == 0
    assert "is sent to the ColabFold server at 127.0.0.1" in errors
    assert parse_qs(services.asked[0][1]) == {"q": [f">101\n{ROWS[0]}\n"], "mode": ["env"]}
    family = phylocore.load("found.a3m").family
    assert (family.query_name, family.alignment.depth) == ("secret/5-34", len(ROWS))
    assert "came from ColabFold" in family.notes[0]
    assert TICKET not in family.notes[0]


def test_it_waits_when_the_server_says_so(services, pauses):
    limited = as_json({"status": "RATELIMIT", "reason": "busy"}, 429)
    services.first[SUBMIT] = [limited] * 5
    services.first[POLL] = [
        as_json({"id": TICKET, "status": each}) for each in ("RUNNING", "UNKNOWN")
    ]
    rows, _ = colabfold.search_server("mine", ROWS[0])
    assert len(rows) == len(ROWS)
    assert services.paths == [SUBMIT] * 6 + [POLL] * 2 + [SUBMIT, POLL, RESULT]
    assert min(pauses) >= 5


def test_it_gives_up_in_the_end(services, monkeypatch):
    monkeypatch.setattr(colabfold, "_LONGEST_WAIT", 0.1)
    services.usual[POLL] = as_json({"id": TICKET, "status": "RUNNING"})
    with pytest.raises(PhylocoreError, match="had not finished"):
        colabfold.search_server("mine", ROWS[0])


@pytest.mark.parametrize(
    ("path", "reply", "message"),
    [
        (SUBMIT, as_json({"status": "MAINTENANCE"}), "maintenance"),
        (SUBMIT, Reply("invalid query", 400), "status 400"),
        (SUBMIT, Reply(status=307, headers={"Location": "/colabfold/other"}), "status 307"),
        (SUBMIT, as_json({"id": "../../x", "status": "PENDING"}), "not understood"),
        (POLL, as_json({"id": TICKET, "status": "ERROR"}), "could not search"),
        (POLL, Reply("<html>"), "not understood"),
        (RESULT, Reply("no archive"), "not understood"),
        (RESULT, search_results(query="MKLE"), "another sequence"),
        (RESULT, search_results(rows=[]), "no homologue"),
    ],
)
def test_failures_give_a_message_and_no_file(command, services, path, reply, message):
    services.usual[path] = reply
    Path("one.fasta").write_text(ROWS[0])
    status, _, errors = command("align one.fasta --out found/x.a3m --colabfold")
    assert status == 2
    assert message in errors
    assert set(services.paths) <= {SUBMIT, POLL, RESULT}
    assert not list(Path("found").iterdir())
