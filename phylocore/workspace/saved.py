"""An analysis as one file: a zip of its input files, its choices and its finished results.

The inputs and choices are the record. The results only save time: a release that would
compute them differently has other keys, and so computes them again.
"""

import contextlib
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, BinaryIO

import msgspec

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.settings import Settings
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.domain.errors import InputError
from phylocore.domain.potts import PottsModel
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.formats import limits
from phylocore.formats.source import Source
from phylocore.version import VERSION

FILE_NAME = "analysis.phylocore"
FORMAT_VERSION = 1
_LARGEST_RESULT = 25e6
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.MsgspecError,
    KeyError,
    TypeError,
    RuntimeError,
    EOFError,
    OSError,
)


@dataclass(frozen=True)
class _Version:
    format_version: int


@dataclass(frozen=True)
class _Manifest(_Version):
    written_by: str
    files: dict[str, str]
    options: ReadOptions
    settings: Settings
    corrections: tuple[str, ...]
    evidence: bool


def write_saved(stream: BinaryIO, request: Request, analysis: Analysis) -> None:
    manifest = _Manifest(
        FORMAT_VERSION,
        f"phylocore {VERSION}",
        {role: source.name for role, source in request.sources.items()},
        request.options,
        request.settings,
        request.corrections,
        request.evidence,
    )
    with zipfile.ZipFile(stream, "w", strict_timestamps=False) as archive:
        archive.writestr("manifest.json", msgspec.json.format(msgspec.json.encode(manifest)))
        for role, source in request.sources.items():
            archive.write(source.path, f"inputs/{role}", zipfile.ZIP_DEFLATED, compresslevel=1)
        for path in _result_files(request.steps(analysis), analysis.runner.store):
            archive.write(path, f"results/{path.name}")


def read_saved(source: Source, keep: Callable[[str, IO[bytes]], Source]) -> Request:
    """`keep(name, stream)` puts an input file somewhere lasting. The results are not read."""
    with _opened(source) as (archive, manifest):
        files = manifest.files.items()
        inputs = Inputs(
            **{role: keep(name, archive.open(f"inputs/{role}")) for role, name in files}
        )
    return Request(
        inputs, manifest.options, manifest.settings, manifest.corrections, manifest.evidence
    )


def take_results(path: Path) -> Path:
    """Add the results of a saved analysis, or of a run's folder, to the store, and return the
    file. Only for the user's own files: nothing can check that a result fits its key."""
    path = path / FILE_NAME if path.is_dir() else path
    with _opened(Source(str(path), path)) as (archive, _):
        for name in archive.namelist():
            if name.startswith("results/"):
                Store().adopt(Path(name).name, archive.read(name))
    return path


@contextlib.contextmanager
def _opened(source: Source) -> Iterator[tuple[zipfile.ZipFile, _Manifest]]:
    try:
        with zipfile.ZipFile(source.path) as archive:
            limits.BYTES.check(sum(member.file_size for member in archive.filelist), source.name)
            yield archive, _read_manifest(archive.read("manifest.json"), source.name)
    except _DAMAGE as error:
        raise InputError(
            f"{source.name} is not a saved analysis, or is damaged ({error}). Choose a file that "
            "the Export page or phylocore run wrote."
        ) from error


def _read_manifest(text: bytes, source_name: str) -> _Manifest:
    if msgspec.json.decode(text, type=_Version).format_version > FORMAT_VERSION:
        raise InputError(f"{source_name} comes from a newer phylocore. Upgrade to open it.")
    return msgspec.json.decode(text, type=_Manifest)


def _result_files(steps: list[Step[Any]], store: Store | None) -> Iterator[Path]:
    """Models are left out: they are most of the bytes, and the pages need only their scores."""
    seen = set()
    while steps and store:
        step = steps.pop()
        if step.key not in seen:
            seen.add(step.key)
            steps.extend(step.needs())
            path = store.path(step.key)
            if (
                step.key in store
                and step.result_type is not PottsModel
                and path.stat().st_size <= _LARGEST_RESULT
            ):
                yield path
