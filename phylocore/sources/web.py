"""The only code that uses the network: the services, and requests with time-outs and retries."""

import itertools
import os
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus
from typing import IO
from urllib.parse import urljoin, urlsplit

import requests

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.errors import PhylocoreError
from phylocore.formats import limits
from phylocore.formats.source import Origin
from phylocore.locations import OFFLINE_VARIABLE, is_offline
from phylocore.version import VERSION

# Seconds: to connect, to wait for the next bytes, and for a whole reply.
_TIME_OUTS, _LONGEST_REPLY = (10, 90), 3600
_LONGEST_PAUSE = 120
# These statuses are temporary, so the request is tried again.
# InterPro answers 408 while it goes on preparing a reply, and asks for a minute's wait.
_PASSING, _PAUSE_AFTER_408 = {408, 429, 500, 502, 503, 504}, 61
_MOST_REDIRECTS = 5


@dataclass(frozen=True)
class Service:
    """A public database or server. The environment `variable` can replace its `public` address."""

    name: str
    variable: str
    public: str

    @property
    def base(self) -> str:
        """The address in use, a mirror's or the public one, without a closing slash."""
        return (os.environ.get(self.variable) or self.public).rstrip("/")

    @property
    def host(self) -> str:
        """The host name in use, for messages."""
        return urlsplit(self.base).hostname or self.base

    def origin(self, path: str) -> Origin:
        """The record of a file downloaded today from `path`. A mirror's password is left out."""
        address = urlsplit(self.base + path)
        address = address._replace(netloc=address.netloc.rpartition("@")[2])
        return Origin.today(self.name, address.geturl())


ALPHAFOLD = Service("AlphaFold DB", "PHYLOCORE_ALPHAFOLD_URL", "https://alphafold.ebi.ac.uk")
PFAM = Service("Pfam", "PHYLOCORE_PFAM_URL", "https://www.ebi.ac.uk/interpro")
RFAM = Service("Rfam", "PHYLOCORE_RFAM_URL", "https://rfam.org")
PDB = Service("RCSB PDB", "PHYLOCORE_PDB_URL", "https://files.rcsb.org")
COLABFOLD = Service("ColabFold", "PHYLOCORE_COLABFOLD_URL", "https://api.colabfold.com")


class UnreachableError(PhylocoreError):
    """The service gave no complete answer, or downloads are turned off."""


class RefusedError(PhylocoreError):
    """The service answered with this HTTP `status`, and without the file."""

    def __init__(self, service: Service, status: int) -> None:
        phrase = f" ({HTTPStatus(status).phrase})" if status in HTTPStatus else ""
        super().__init__(f"{service.name} answered with status {status}{phrase}.")
        self.status = status

    @property
    def is_missing(self) -> bool:
        """Whether the status means that there is no such entry.

        InterPro answers 204 for an entry that it never had, and 410 for one that it has dropped.
        """
        return self.status in (204, 404, 410)


def receive(
    service: Service,
    path: str,
    into: IO[bytes],
    work: Work = SERIAL,
    *,
    form: Mapping[str, str] | None = None,
    limit: limits.Limit = limits.DOWNLOAD,
    pauses: Sequence[float] = (1, 2, 4),
) -> None:
    """Write the reply to a GET, or to a POST of `form`, into a stream that can be rewound.

    `pauses` are the seconds before each further try, unless the service names its own. Raises
    RefusedError or UnreachableError on failure, and LimitError if the reply exceeds `limit`.
    """
    if is_offline():
        raise UnreachableError(f"Downloads are turned off here, by {OFFLINE_VARIABLE}.")
    for pause in itertools.chain(pauses, [None]):
        try:
            with _answer(service, path, form) as reply:
                if reply.status_code == HTTPStatus.OK:
                    _copy(reply, into, f"The reply of {service.name}", limit, work)
                    return
                if pause is None or reply.status_code not in _PASSING:
                    raise RefusedError(service, reply.status_code)
                pause = _asked_pause(reply) or pause
        except requests.RequestException as error:
            if pause is None:
                raise UnreachableError(
                    f"{service.name} ({service.host}) {_cause(error)}."
                ) from error
        time.sleep(pause)


def _answer(service: Service, path: str, form: Mapping[str, str] | None) -> requests.Response:
    """The reply to one request, with its body still unread.

    A redirect is followed only within the service or over HTTPS, and never with the user's form.
    """
    address = service.base + path
    for _ in range(_MOST_REDIRECTS):
        reply = requests.request(
            "POST" if form else "GET",
            address,
            data=form,
            headers={"User-Agent": f"phylocore/{VERSION}"},
            timeout=_TIME_OUTS,
            stream=True,
            allow_redirects=False,
        )
        address = urljoin(address, reply.headers.get("Location", ""))
        if (
            form
            or not reply.is_redirect
            or not address.startswith((f"{service.base}/", "https://"))
        ):
            break
        reply.close()
    return reply


def _copy(
    reply: requests.Response, into: IO[bytes], name: str, limit: limits.Limit, work: Work
) -> None:
    stated = reply.headers.get("Content-Length", "")
    limit.check(total := int(stated) if stated.isdecimal() else 0, name)
    into.seek(0)
    into.truncate()
    deadline = time.monotonic() + _LONGEST_REPLY
    for chunk in reply.iter_content(1 << 16):
        into.write(chunk)
        limit.check(into.tell(), name)
        if time.monotonic() > deadline:
            raise UnreachableError(f"{name} was not complete after an hour.")
        # With no stated size, the bar only shows that something is arriving.
        work.report(reply.raw.tell() / total if total else into.tell() / (into.tell() + 2e7))


def _asked_pause(reply: requests.Response) -> int:
    asked = reply.headers.get("Retry-After", "")
    if asked.isdecimal():
        return min(int(asked), _LONGEST_PAUSE)
    return _PAUSE_AFTER_408 * (reply.status_code == HTTPStatus.REQUEST_TIMEOUT)


def _cause(error: requests.RequestException) -> str:
    if isinstance(error, requests.exceptions.SSLError):
        return "could not be reached securely"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "broke off its reply"
    return "could not be reached, or did not answer in time"
