"""An analysis as one file: a zip of its input files, its choices and its finished results.

The inputs and choices are the record. The results only save time: a release that would
compute them differently has other keys, and so computes them again.
"""

import contextlib
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import IO, Any, BinaryIO

import msgspec

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.domain.errors import InputError
from phylocore.domain.potts import PottsModel
from phylocore.formats.archives import check_size
from phylocore.formats.source import Source
from phylocore.predict.contact_features import PairFeatures
from phylocore.version import VERSION
from phylocore.workspace.migrations import DAMAGE, FORMAT_VERSION, SAVED_ANALYSIS, upgraded
from phylocore.workspace.stored import StoredRequest

FILE_NAME = "analysis.phylocore"
_LARGEST_RESULT = 25e6
_DAMAGE = (*DAMAGE, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError)


def write_saved(stream: BinaryIO, request: Request, analysis: Analysis) -> None:
    """Write a saved analysis to `stream`, with those of its results that are in the store.

    The same analysis always gives the same bytes.
    """
    manifest = {"format_version": FORMAT_VERSION, "written_by": f"phylocore {VERSION}"}
    manifest |= asdict(StoredRequest.of(request))
    with zipfile.ZipFile(stream, "w") as archive:

        def add(name: str, content: bytes, compression: int = zipfile.ZIP_DEFLATED) -> None:
            # A bare ZipInfo has a fixed date in place of today's.
            archive.writestr(zipfile.ZipInfo(name), content, compression, compresslevel=1)

        add("manifest.json", msgspec.json.format(msgspec.json.encode(manifest)))
        for role, source in request.sources.items():
            add(f"inputs/{role}", source.path.read_bytes())
        for path in _result_files(request.steps(analysis), analysis.runner.store):
            add(f"results/{path.name}", path.read_bytes(), zipfile.ZIP_STORED)


def read_saved(source: Source, keep: Callable[[str, IO[bytes]], Source]) -> Request:
    """The request in a saved analysis. The results in the file are not read.

    `keep(name, stream)` must put each input file somewhere lasting, and return its `Source`. Raises
    InputError if the file is damaged, or comes from a newer release.
    """
    with _opened(source) as (archive, stored):
        return stored.request(lambda role, name: keep(name, archive.open(f"inputs/{role}")))


def take_results(path: Path) -> Path:
    """Copy the results of a saved analysis into the store, and return the path of its file.

    `path` is that file, or the folder of a run. Use this only on the user's own files, because
    nothing can check that a result is the true one for its key.
    """
    path = path / FILE_NAME if path.is_dir() else path
    store = Store()
    with _opened(Source(str(path), path)) as (archive, _):
        for name in archive.namelist():
            if name.startswith("results/"):
                store.adopt(Path(name).name, archive.read(name))
    return path


@contextlib.contextmanager
def _opened(source: Source) -> Iterator[tuple[zipfile.ZipFile, StoredRequest]]:
    try:
        with zipfile.ZipFile(source.path) as archive:
            check_size(sum(member.file_size for member in archive.filelist), source)
            manifest = upgraded(archive.read("manifest.json"), SAVED_ANALYSIS, source.name)
            yield archive, msgspec.convert(manifest, StoredRequest)
    except _DAMAGE as error:
        raise InputError(
            f"{source.name} is not a saved analysis, or is damaged ({error}). Choose a file that "
            "the Export page or phylocore run wrote."
        ) from error


def _result_files(steps: list[Step[Any]], store: Store | None) -> Iterator[Path]:
    """The store's files to save for these steps, and for the steps that they need.

    Models, and the network's inputs made from them, are left out: they are most of the bytes, and
    the pages need only the scores. So is any other very large result.
    """
    seen = set()
    while steps and store:
        step = steps.pop()
        if step.key not in seen:
            seen.add(step.key)
            steps.extend(step.needs())
            path = store.path(step.key)
            if (
                step.key in store
                and step.result_type not in (PottsModel, PairFeatures)
                and path.stat().st_size <= _LARGEST_RESULT
            ):
                yield path
