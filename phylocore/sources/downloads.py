"""A family's files by their accessions, from AlphaFold DB, Pfam, Rfam and the PDB."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import InputError, PhylocoreError
from phylocore.formats import limits
from phylocore.formats.archives import first_bytes
from phylocore.formats.atomic import explaining_failure, partial_path, patiently, replacing
from phylocore.formats.notes import examples
from phylocore.formats.source import Source, record_origin
from phylocore.sources import web
from phylocore.sources.accessions import Accession, Kind


@dataclass(frozen=True)
class _Download:
    """A file to fetch from `path` within a service, and to save as `name`.

    `start` is a pattern that the file's first bytes must match.
    """

    service: web.Service
    path: str
    name: str
    start: bytes


_STOCKHOLM, _MMCIF, _A3M = rb"\s*# STOCKHOLM", rb"(\s*#.*)*\s*data_", rb"\s*[>#]"


@dataclass
class Fetched:
    """The files that were downloaded for one family.

    `sources` has them by their role: alignment, structure and query_sequence. If a protein has no
    alignment, `why_no_alignment` is a message that says so. A search can then find one.
    """

    title: str
    sources: dict[str, Source] = field(default_factory=dict)
    why_no_alignment: str = ""


def check_one_family(accessions: Sequence[Accession]) -> dict[Kind, str]:
    """The accessions' codes by kind, after checking that they can describe one family.

    Raises InputError for two of one kind, or for an Rfam accession with a Pfam or UniProt one.
    """
    codes = {each.kind: each.code for each in accessions}
    is_mixed = Kind.RFAM in codes and (Kind.PFAM in codes or Kind.UNIPROT in codes)
    if len(codes) < len(set(accessions)) or is_mixed:
        raise InputError(
            f"{examples([each.code for each in accessions])} cannot be loaded together. Give at "
            "most one family, one protein and one structure. For many families, use Triage in the "
            "app, or phylocore batch."
        )
    return codes


def fetch(accessions: Sequence[Accession], folder: Path, work: Work = SERIAL) -> Fetched:
    """The files of one family's accessions, downloaded into `folder` unless they are there already.

    A Pfam alignment is preferred to AlphaFold DB's, and a PDB entry to AlphaFold's model.
    """
    codes, wanted = check_one_family(accessions), {}
    if code := codes.get(Kind.PFAM):
        path = f"/api/entry/pfam/{code}/?annotation=alignment:full&download"
        wanted["alignment"] = _Download(web.PFAM, path, f"{code}.sto.gz", _STOCKHOLM)
    if code := codes.get(Kind.RFAM):
        path = f"/family/{code}/alignment/stockholm"
        wanted["alignment"] = _Download(web.RFAM, path, f"{code}.sto", _STOCKHOLM)
    if code := codes.get(Kind.PDB):
        name = f"{code.lower() if '_' in code else code}-assembly1.cif.gz"
        wanted["structure"] = _Download(web.PDB, f"/download/{name}", name, _MMCIF)
    fetched = Fetched(" ".join(codes.values()))
    with explaining_failure(f"Files cannot be written in {folder}", "Choose another folder."):
        folder.mkdir(parents=True, exist_ok=True)
        share = 1 / len(codes)
        for done, (role, download) in enumerate(wanted.items()):
            part = work.part(done * share, (done + 1) * share)
            fetched.sources[role] = _file(download, folder, part)
        if code := codes.get(Kind.UNIPROT):
            _add_protein(code, fetched, folder, work.part(1 - share, 1))
    return fetched


class _Model(msgspec.Struct, rename="camel"):
    """The fields that phylocore uses of one entry in AlphaFold DB's reply."""

    sequence: str
    cif_url: str
    model_entity_id: str = ""
    uniprot_accession: str | None = None
    sequence_start: int = 1
    is_complex: bool | None = None
    msa_url: str | None = None


def _add_protein(code: str, fetched: Fetched, folder: Path, work: Work) -> None:
    # A structure whose name starts with AF- is read as a prediction.
    endings = {"query_sequence": "fasta", "structure": "cif", "alignment": "a3m"}
    names = {
        role: f"AF-{code}.{end}" for role, end in endings.items() if role not in fetched.sources
    }
    kept = {role: source for role, name in names.items() if (source := _kept(folder / name))}
    fetched.sources |= kept
    if kept.keys() == names.keys():
        return
    model, path = _model_of(code), folder / names["query_sequence"]
    with replacing(path) as file:
        last = model.sequence_start + len(model.sequence) - 1
        file.write(f">{code}/{model.sequence_start}-{last}\n{model.sequence}\n".encode())
    origin = web.ALPHAFOLD.origin(f"/api/prediction/{code}")
    fetched.sources["query_sequence"] = record_origin(path, origin)
    if "structure" in names:
        download = _Download(web.ALPHAFOLD, _own_path(model.cif_url), names["structure"], _MMCIF)
        fetched.sources["structure"] = _file(download, folder, work.part(0, 0.2))
    if "alignment" in names:
        fetched.why_no_alignment = f"AlphaFold DB has a model of {code}, but no alignment."
    if "alignment" in names and model.msa_url:
        download = _Download(web.ALPHAFOLD, _own_path(model.msa_url), names["alignment"], _A3M)
        try:
            fetched.sources["alignment"] = _file(download, folder, work.part(0.2, 1))
            fetched.why_no_alignment = ""
        except PhylocoreError as error:
            # The service lists alignments that it then refuses to give out, with status 403.
            if getattr(error.__cause__, "status", None) not in (403, 404):
                raise


def _model_of(code: str) -> _Model:
    """AlphaFold DB's one model of a protein. Raises InputError if there is not exactly one.

    The reply lists isoforms too, and for a very long protein it lists only isoforms.
    """
    page = web.ALPHAFOLD.origin(f"/entry/{code}").address
    try:
        web.receive(
            web.ALPHAFOLD, f"/api/prediction/{code}", reply := io.BytesIO(), limit=limits.REPLY
        )
        models = msgspec.json.decode(reply.getvalue(), type=list[_Model])
    except (web.RefusedError, web.UnreachableError) as error:
        if not getattr(error, "is_missing", False):
            raise _by_hand(error, f"the model and the alignment (MSA) at {page}") from error
        models = []
    except msgspec.MsgspecError as error:
        raise PhylocoreError(
            f"AlphaFold DB's reply was not understood. Download the files by hand at {page}"
        ) from error
    models = [model for model in models if not model.is_complex]
    own = [model for model in models if model.model_entity_id == f"AF-{code}-F1"]
    own = own or [model for model in models if model.uniprot_accession == code]
    if len(own) == 1 and re.fullmatch("[A-Z]+", own[0].sequence):
        return own[0]
    others = examples([model.model_entity_id for model in models], 6)
    raise InputError(
        f"AlphaFold DB has no single model of {code}. "
        + f"It lists {others}. " * bool(models)
        + "Check the accession, or start from the protein's sequence."
    )


def _own_path(address: str) -> str:
    """The path of an address in a reply. The host is dropped, so a reply cannot name another."""
    return "/" + urlsplit(address).path.lstrip("/")


def _kept(path: Path) -> Source | None:
    """The earlier download at `path`, or None if there is no file.

    Any other file of that name raises an InputError, so that it is never replaced.
    """
    if not path.exists():
        return None
    if not (source := Source.of(path)).origin:
        raise InputError(f"{path} exists, and is not as it was downloaded. Move or delete it.")
    return source


def _file(download: _Download, folder: Path, work: Work) -> Source:
    path, service = folder / download.name, download.service
    if kept := _kept(path):
        return kept
    origin, partial = service.origin(download.path), partial_path(folder)
    try:
        with partial.open("xb") as file:
            web.receive(service, download.path, file, work)
        # An error page, or a network's login page, can come with status 200 too.
        if not re.match(download.start, first_bytes(partial)):
            raise PhylocoreError(
                f"{service.name} sent something other than {download.name}. Check the accession, "
                f"and what a browser shows at {origin.address}"
            )
        patiently(partial.replace, path)
    except (web.RefusedError, web.UnreachableError) as error:
        if getattr(error, "is_missing", False):
            raise InputError(
                f"{service.name} has no {download.name}. Check the accession."
            ) from error
        raise _by_hand(error, origin.address) from error
    finally:
        partial.unlink(missing_ok=True)
    return record_origin(path, origin)


def _by_hand(error: PhylocoreError, what: str) -> PhylocoreError:
    kind = web.UnreachableError if isinstance(error, web.UnreachableError) else PhylocoreError
    return kind(f"{error} You can download {what} by hand, and load that instead.")
