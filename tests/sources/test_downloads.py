"""Against a loopback server that plays each service."""

import datetime
import gzip
import json
import shlex
from pathlib import Path

import pytest

import phylocore
from phylocore.domain.errors import InputError, LimitError, PhylocoreError
from phylocore.formats.source import Source
from phylocore.sources import web
from phylocore.sources.accessions import Kind, accession
from phylocore.sources.downloads import fetch
from phylocore.workspace.saved import read_saved
from phylocore.workspace.workspace import Workspace
from tests.services import PFAM_PATH, ROWS, Reply, as_json, mmcif, model_entry
from tests.stock import free_port
from tests.texts import csv_rows

LISTING = "/alphafold/api/prediction/P00001"


@pytest.fixture
def get(services, tmp_path):
    return lambda text: fetch([accession(word) for word in text.split()], tmp_path / "got")


def files_in(tmp_path):
    return sorted(path.name for path in (tmp_path / "got").iterdir())


def printed_command(output):
    return output.splitlines()[-1].removeprefix("phylocore ")


@pytest.mark.parametrize(
    ("word", "kind", "code"),
    [
        ("p00533", Kind.UNIPROT, "P00533"),
        ("A0A024R1R8.1", Kind.UNIPROT, "A0A024R1R8"),
        ("AF-P00533-2-F1", Kind.UNIPROT, "P00533-2"),
        ("PF00042.25", Kind.PFAM, "PF00042"),
        ("rf00162", Kind.RFAM, "RF00162"),
        ("2rn2", Kind.PDB, "2RN2"),
        ("pdb_00002rn2", Kind.PDB, "2RN2"),
        ("pdb_10002rn2", Kind.PDB, "PDB_10002RN2"),
    ],
)
def test_accessions_as_people_write_them(word, kind, code):
    assert (accession(word).kind, accession(word).code) == (kind, code)


@pytest.mark.parametrize(
    "word",
    ["http://127.0.0.1/x", "P00533/../x", "PF0004", "P00533?x=1", "P0053\u0663", "1AB\u212a"],
)
def test_nothing_but_an_accession_reaches_an_address(command, services, word):
    status, _, errors = command(f"fetch {shlex.quote(word)} --out got")
    assert status == 2
    assert "is not an accession" in errors
    assert not services.asked


def test_a_protein_is_fetched_and_run_and_its_analysis_remembers_the_source(command, services):
    status, output, _ = command("fetch p00001 --out 'my files'")
    assert status == 0
    assert command(printed_command(output) + " --corrections reweighted")[0] == 0
    summary = json.loads(Path("my files/P00001-results/summary.json").read_text())
    assert (summary["sequences"], summary["mapped_columns"]) == (len(ROWS), 30)
    today, address = datetime.date.today(), f"{services.url}/alphafold/files/msa/AF-P00001-F1"
    assert any(f"AlphaFold DB on {today}: {address}" in note for note in summary["notes"])
    saved = read_saved(Source.of("my files/P00001-results/analysis.phylocore"), Workspace("a").keep)
    assert saved.inputs.alignment.origin.address.startswith(address)
    assert command("fetch P00001 --out 'my files'")[0] == 0
    assert len(services.asked) == 3  # All three were for the first fetch.
    assert {agent for *_, agent in services.asked} == {f"phylocore/{phylocore.__version__}"}


def test_a_refused_alignment_leaves_the_model_and_a_way_on(command, services):
    status, output, _ = command("fetch P00002 --out got")
    assert status == 0
    assert not any("colabfold" in path for path in services.paths)
    search = next(line for line in output.splitlines() if line.startswith("phylocore align"))
    assert command(search.removeprefix("phylocore "))[0] == 0
    assert command(printed_command(output) + " --corrections naive")[0] == 0


def test_a_protein_is_picked_in_its_family(get):
    path = get("PF00001").sources["alignment"].path
    for name in ("Q00012", "q00012.1", "PROT12_SPECI"):
        assert phylocore.load(path, query=name).family.query_name == "PROT12_SPECI/11-40"
    with pytest.raises(InputError, match=r"--query PROT7_SPECI/11-40 or --query PROT7_SPECI/51-80"):
        phylocore.load(path, query="Q00007")


def test_accessions_combine(get):
    files = {role: each.path for role, each in get("1abc P00001 PF00001").sources.items()}
    assert [files[role].name for role in sorted(files)] == [
        "PF00001.sto.gz",
        "AF-P00001.fasta",
        "1ABC-assembly1.cif.gz",
    ]
    family = phylocore.load(**files).family
    assert family.numbering.letter == ROWS[0]
    assert family.numbering.residue[0] == 1
    with pytest.raises(InputError, match="cannot be loaded together"):
        get("P00001 P00002")


def test_a_disordered_protein_loads_without_its_model(get, services):
    services.usual["/alphafold/files/AF-P00001-F1-model_v6.cif"] = Reply(mmcif(confidence=40))
    family = phylocore.load(
        **{role: each.path for role, each in get("P00001").sources.items()}
    ).family
    assert family.structure is None
    assert "no confident residue" in family.warnings[0]


def test_an_rna_family_has_its_base_pairs(get):
    assert len(phylocore.load(get("RF00001").sources["alignment"].path).family.base_pairs) == 3


@pytest.mark.parametrize("code", ["P99999", "PF99999", "RF99999", "9XYZ"])
def test_an_unknown_accession_is_asked_for_once(get, services, tmp_path, code):
    with pytest.raises(InputError, match=f"has no .*{code}.* Check the accession"):
        get(code)
    assert len(services.asked) == 1
    assert not files_in(tmp_path)


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (as_json([]), "no single model"),
        (as_json([model_entry("P00001-2")]), "It lists AF-P00001-2-F1"),
        (as_json([model_entry("P00001", isComplex=True)]), "no single model"),
        (as_json({"error": 1}), "not understood"),
        (Reply("<html>Log in</html>"), "not understood"),
    ],
)
def test_no_other_model_passes_for_the_protein(get, services, reply, message):
    services.first[LISTING] = [reply]
    with pytest.raises(PhylocoreError, match=message):
        get("P00001")


def test_an_address_in_a_reply_cannot_lead_to_another_host(get, services):
    elsewhere = f"http://127.0.0.1:{free_port()}//files/AF-P00001-F1-model_v6.cif"
    services.first[LISTING] = [as_json([model_entry("P00001", cifUrl=elsewhere, msaUrl=None)])]
    fetched = get("P00001")
    assert fetched.sources["structure"].path.read_text() == mmcif()
    assert "no alignment" in fetched.why_no_alignment


def test_passing_failures_are_waited_out(get, services, pauses):
    whole = services.usual[PFAM_PATH].body
    services.first[PFAM_PATH] = [
        Reply(status=408),
        Reply(status=429, headers={"Retry-After": "9"}),
        Reply(whole + b"more" * 100_000, cut=300_000),
    ]
    assert get("PF00001").sources["alignment"].path.read_bytes() == whole
    assert pauses == [61, 9, 4]


@pytest.mark.parametrize(
    ("reply", "message", "tries"),
    [
        (Reply(status=503), "status 503", 4),
        (Reply(status=403), "status 403", 1),
        (Reply("# STOCKHOLM 1.0", cut=5), "broke off", 4),
        (Reply(stall=1), "did not answer in time", 4),
        (Reply("<html>Down for maintenance</html>"), "something other than", 1),
        (Reply(), "something other than", 1),
        (Reply(status=302, headers={"Location": PFAM_PATH}), "status 302", 5),
        (Reply(status=302, headers={"Location": "/outside/the/service"}), "status 302", 1),
    ],
)
def test_lasting_failures_name_the_address_and_leave_nothing(
    get, services, tmp_path, monkeypatch, reply, message, tries
):
    monkeypatch.setattr(web, "_TIME_OUTS", (10, 0.3 if reply.stall else 60))
    services.usual[PFAM_PATH] = reply
    with pytest.raises(PhylocoreError, match=message) as raised:
        get("PF00001")
    assert services.url + PFAM_PATH in str(raised.value)
    assert len(services.asked) == tries or reply.stall
    assert not files_in(tmp_path)


def test_a_redirect_and_an_encoded_reply_give_the_same_file(get, services):
    packed = services.usual[PFAM_PATH].body
    services.first[PFAM_PATH] = [Reply(status=301, headers={"Location": "/interpro/moved"})]
    services.usual["/interpro/moved"] = Reply(packed, headers={"Content-Encoding": "gzip"})
    assert get("PF00001").sources["alignment"].path.read_bytes() == gzip.decompress(packed)


@pytest.mark.parametrize("stated", [10**12, None])
def test_a_reply_past_the_limit_is_refused(get, services, tmp_path, stated):
    services.first[LISTING] = [Reply(b" " * 11_000_000, headers={"Content-Length": stated})]
    with pytest.raises(LimitError, match="over the limit"):
        get("P00001")


def test_with_no_network_the_message_says_what_to_download(command, services, monkeypatch):
    monkeypatch.setenv(web.PDB.variable, closed := f"http://127.0.0.1:{free_port()}")
    status, _, errors = command("fetch 1ABC --out got")
    assert status == 2
    assert f"download {closed}/download/1ABC-assembly1.cif.gz by hand" in errors


def test_offline_nothing_is_sent(command, services, monkeypatch):
    monkeypatch.setenv("PHYLOCORE_OFFLINE", "1")
    Path("one.fasta").write_text(ROWS[0])
    for line in ("fetch P00001 --out got", "align one.fasta --colabfold --out x.a3m"):
        status, _, errors = command(line)
        assert status == 2
        assert "turned off" in errors
    assert not services.asked


def test_an_edited_download_is_not_replaced_and_has_no_origin(get):
    path = get("RF00001").sources["alignment"].path
    path.write_text(edited := path.read_text().replace("X0.1", "mine"))
    with pytest.raises(InputError, match="not as it was downloaded"):
        get("RF00001")
    assert path.read_text() == edited
    assert Source.of(path).origin is None


@pytest.mark.parametrize(
    "text",
    [
        "P00001\nP00002\np00001\n1ABC\nP0000\n",
        "# my list\nP00001, P00002, 1ABC, P0000",
        "Entry\tLength\nP00001\t1234\nP00002\t1234\n1ABC\t1\nP0000\t2\n",
    ],
)
def test_batch_takes_a_list_and_resumes_without_downloading(command, services, text):
    Path("list.txt").write_text(text, encoding="utf-8-sig")
    line = "batch list.txt --out triage --corrections naive --null-runs 1"
    assert command(line)[0] == 1
    rows = {row["family"]: row for row in csv_rows(Path("triage/triage.csv"))}
    assert rows.pop("P00001")["status"] == "ok"
    causes = {"P00002": "no alignment", "1ABC": "is a PDB code", "P0000": "not an accession"}
    assert rows.keys() == causes.keys()
    assert all(cause in rows[name]["message"] for name, cause in causes.items())
    services.asked.clear()
    command(line)
    assert not any("P00001" in path for path in services.paths)
