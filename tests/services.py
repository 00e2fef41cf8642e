"""A loopback server that plays each public service, as its documentation or its source has it."""

import gzip
import io
import json
import tarfile
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import gemmi

from phylocore.sources import web
from tests.stock import protein_family
from tests.texts import fasta, pdb_chain

SERVICES = {
    "alphafold": web.ALPHAFOLD,
    "interpro": web.PFAM,
    "rfam": web.RFAM,
    "pdb": web.PDB,
    "colabfold": web.COLABFOLD,
}
_ALIGNMENT = protein_family(length=30).alignment
ROWS = [_ALIGNMENT.alphabet.decode(row) for row in _ALIGNMENT.codes]
PFAM_PATH = "/interpro/api/entry/pfam/PF00001/?annotation=alignment:full&download"
TICKET = "aB3-_" * 7 + "xyz"


@dataclass
class Reply:
    """`cut` sends only so many bytes of the body, and `stall` waits so many seconds first."""

    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: int | None = None
    stall: float = 0


def as_json(value, status=200):
    return Reply(json.dumps(value), status, {"Content-Type": "application/json"})


def model_entry(code, **more):
    """The addresses name the real host, as they would behind a mirror."""
    files = "https://alphafold.ebi.ac.uk/files"
    return {
        "modelEntityId": f"AF-{code}-F1",
        "uniprotAccession": code,
        "sequence": ROWS[0],
        "sequenceStart": 1,
        "isComplex": False,
        "cifUrl": f"{files}/AF-{code}-F1-model_v6.cif",
        "msaUrl": f"{files}/msa/AF-{code}-F1-msa_v6.a3m",
    } | more


def mmcif(confidence=90):
    text = pdb_chain(ROWS[0]).replace("1.00  0.00", f"1.00{confidence:6.2f}")
    structure = gemmi.read_pdb_string(text)
    structure.name = "model"
    structure.setup_entities()
    return structure.make_mmcif_document().as_string()


def search_results(query=ROWS[0], rows=ROWS[1:]):
    halves = {"uniref.a3m": rows[::2], "bfd.mgnify30.metaeuk30.smag30.a3m": rows[1::2]}
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        for name, own in {"msa.sh": [], **halves}.items():
            hits = {
                f"{name[:3]}{at}\t91\t0.8": f"{row[:9]}kk{row[9:]}" for at, row in enumerate(own)
            }
            content = (fasta({"101": query} | hits) + "\0").encode()
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return Reply(packed.getvalue())


def usual_replies():
    """P00001 has an alignment. P00002's is listed and then refused, as the real ones may be."""
    names = [f"PROT{at}_SPECI/11-40" for at in range(len(ROWS) - 1)] + ["PROT7_SPECI/51-80"]
    notes = "".join(f"#=GS {name} AC Q{int(name[4:-12]):05}.2\n" for name in names)
    rows = "".join(
        f"{name} {row[:9]}..{row[9:]}\n" for name, row in zip(names, ROWS[::-1], strict=True)
    )
    rna = "".join(f"X{at}.1/1-9 GG{a}AAA{b}CC\n" for at, (a, b) in enumerate(["GC", "AU", "CG"]))
    replies = {
        PFAM_PATH: Reply(gzip.compress(f"# STOCKHOLM 1.0\n{notes}{rows}//\n".encode())),
        "/rfam/family/RF00001/alignment/stockholm": Reply(
            f"# STOCKHOLM 1.0\n{rna}#=GC SS_cons <<<...>>>\n//\n"
        ),
        "/pdb/download/1ABC-assembly1.cif.gz": Reply(gzip.compress(mmcif().encode())),
        "/alphafold/files/msa/AF-P00001-F1-msa_v6.a3m": Reply(fasta(dict(enumerate(ROWS)))),
        "/alphafold/files/msa/AF-P00002-F1-msa_v6.a3m": Reply("<Code>AccessDenied</Code>", 403),
        "/colabfold/ticket/msa": as_json({"id": TICKET, "status": "PENDING"}),
        f"/colabfold/ticket/{TICKET}": as_json({"id": TICKET, "status": "COMPLETE"}),
        f"/colabfold/result/download/{TICKET}": search_results(),
    }
    for code in ("P00001", "P00002"):
        entries = [model_entry(f"{code}-2", sequence="MKLE"), model_entry(code)]
        replies[f"/alphafold/api/prediction/{code}"] = as_json(entries)
        replies[f"/alphafold/files/AF-{code}-F1-model_v6.cif"] = Reply(mmcif())
    return replies


class Services(ThreadingHTTPServer):
    """`first[path]` lists replies to give, once each, before the usual one. `asked` records all."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.usual, self.first, self.asked = usual_replies(), {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.environment = {each.variable: f"{self.url}/{name}" for name, each in SERVICES.items()}
        self.environment["no_proxy"] = "127.0.0.1"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """A client that has given up has closed its connection."""

    @property
    def paths(self):
        return [path for path, *_ in self.asked]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.asked.append((self.path, sent, self.headers["User-Agent"]))
        missing = Reply(status=204 if self.path.startswith("/interpro") else 404)
        waiting = self.server.first.get(self.path)
        reply = waiting.pop(0) if waiting else self.server.usual.get(self.path, missing)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        threading.Event().wait(reply.stall)
        self.send_response(reply.status)
        for name, value in ({"Content-Length": len(body)} | reply.headers).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: reply.cut])

    do_POST = do_GET

    def log_message(self, *details):
        pass
