"""A protein's homologues from ColabFold's MMseqs2 server (Mirdita et al. 2022).

The sequence leaves this computer, so this runs only when the user has asked for it by name.
"""

import io
import tarfile
import tempfile
import time
import zlib
from collections.abc import Mapping
from typing import IO, Annotated

import msgspec

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import InputError, PhylocoreError
from phylocore.formats import limits
from phylocore.formats.alignments.fasta import parse_fasta
from phylocore.formats.notes import Notes
from phylocore.formats.source import Origin
from phylocore.formats.text import decode
from phylocore.sources import web

# Seconds to wait between two requests, as ColabFold's own client does, and for a whole search.
_PAUSE, _LONGEST_WAIT = 7.0, 3600
_ALIGNMENTS = ("uniref.a3m", "bfd.mgnify30.metaeuk30.smag30.a3m")
_BY_HAND = (
    "Try again later, or search a database of your own. An A3M file from ColabFold also loads."
)


class _Ticket(msgspec.Struct):
    status: str
    id: Annotated[str, msgspec.Meta(pattern=r"^[\w=-]{0,100}\Z")] = ""


def destination() -> str:
    """The notice of where the sequence is sent, to show before the user agrees to a search."""
    return (
        f"The sequence, without its name, is sent to the ColabFold server at {web.COLABFOLD.host}. "
        "Others run that service and may keep it, so send nothing confidential."
    )


def search_server(
    header: str, sequence: str, work: Work = SERIAL
) -> tuple[list[tuple[str, str]], Origin]:
    """The server's alignment as (header, A3M row) pairs with the query first, and its origin.

    The header is not sent. Raises InputError if there is no homologue, and PhylocoreError if the
    server fails or has not finished in an hour.
    """
    try:
        ticket = _finished_ticket(sequence, work.part(0, 0.9))
        with tempfile.TemporaryFile() as archive:
            web.receive(web.COLABFOLD, f"/result/download/{ticket}", archive, work.part(0.9, 1))
            rows = _rows_in(archive, sequence)
    except (web.RefusedError, web.UnreachableError) as error:
        raise PhylocoreError(f"{error} {_BY_HAND}") from error
    except (msgspec.MsgspecError, tarfile.TarError, zlib.error, EOFError, KeyError) as error:
        raise PhylocoreError(f"ColabFold's reply was not understood. {_BY_HAND}") from error
    if not rows:
        raise InputError("ColabFold found no homologue of this sequence. Check that it is natural.")
    # Whoever has the ticket can read the sequence, so it is not written down.
    return [(header, sequence), *rows], web.COLABFOLD.origin("")


def _finished_ticket(sequence: str, work: Work) -> str:
    """Submit the search, wait until it is complete, and return its ticket's id."""
    form, started = {"q": f">101\n{sequence}\n", "mode": "env"}, time.monotonic()
    ticket = _ask("/ticket/msa", form)
    while ticket.status != "COMPLETE":
        if ticket.status == "MAINTENANCE":
            raise PhylocoreError(f"The ColabFold server is down for maintenance. {_BY_HAND}")
        if ticket.status not in ("PENDING", "RUNNING", "RATELIMIT", "UNKNOWN"):
            raise PhylocoreError(
                f"The ColabFold server could not search with this sequence. {_BY_HAND}"
            )
        if (waited := time.monotonic() - started) > _LONGEST_WAIT:
            raise PhylocoreError(f"The ColabFold server had not finished after an hour. {_BY_HAND}")
        work.report(waited / (waited + 120))
        time.sleep(_PAUSE)
        is_taken = ticket.status in ("PENDING", "RUNNING")
        ticket = _ask(f"/ticket/{ticket.id}") if is_taken else _ask("/ticket/msa", form)
    return ticket.id


def _ask(path: str, form: Mapping[str, str] | None = None) -> _Ticket:
    try:
        web.receive(
            web.COLABFOLD,
            path,
            reply := io.BytesIO(),
            form=form,
            limit=limits.REPLY,
            pauses=[_PAUSE] * 2,
        )
    except web.RefusedError as error:
        if error.status == 429:
            return _Ticket("RATELIMIT")
        raise
    return msgspec.json.decode(reply.getvalue(), type=_Ticket)


def _rows_in(archive: IO[bytes], sequence: str) -> list[tuple[str, str]]:
    """The homologues in the server's archive, which is read without unpacking it to disk.

    Each of its alignments starts with the query, which is left out.
    """
    archive.seek(0)
    rows, size = [], 0
    with tarfile.open(fileobj=archive, mode="r|gz") as members:
        texts = {}
        for member in members:
            limits.DOWNLOAD.check(size := size + member.size, "ColabFold's reply")
            if (
                member.name in _ALIGNMENTS
                and member.isfile()
                and (file := members.extractfile(member))
            ):
                texts[member.name] = decode(file.read().replace(b"\0", b""), member.name)
    for name in _ALIGNMENTS:
        records = parse_fasta(texts[name], name, Notes())
        if records.rows[:1] != [sequence]:
            raise PhylocoreError(f"ColabFold's reply is about another sequence. {_BY_HAND}")
        rows += list(zip(records.headers, records.rows, strict=True))[1:]
    return rows
