"""Many families, on this machine's cores or on a Dask cluster.

Both run `analyse`, which takes and returns the content of files, so that workers need no
shared disk.
"""

import json
import operator
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.step import source_digest
from phylocore.analysis.store import Store
from phylocore.domain.errors import PhylocoreError, explain
from phylocore.formats.csv_text import format_csv
from phylocore.formats.source import Source
from phylocore.jobs.queue import Job, JobQueue
from phylocore.report.exports import check_exports
from phylocore.report.repeat import shell_command
from phylocore.workflows.discovery import Found, folder_name
from phylocore.workflows.output_folder import OutputFolder, content, text
from phylocore.workflows.run import Run
from phylocore.workflows.triage import TriageRow, ranked, triage_table
from phylocore.workspace.stored import StoredRequest

# A family's result files by name, or the reason that it has none.
type Outcome = dict[str, bytes] | str
_RECEIPT = ".phylocore-order"


@dataclass(frozen=True)
class Order:
    """What to do for one family: the analysis, the export formats and whether to write a report."""

    request: Request
    exports: tuple[str, ...] = ()
    report: bool = False

    def __post_init__(self) -> None:
        check_exports(self.exports)

    def for_family(self, found: Found) -> Order:
        """A copy of this order with a family's files, and its query if it names one."""
        query = found.query or self.request.options.query
        return replace(self, request=self.request.revised(query=query, **found.sources))

    def packed(self) -> Parcel:
        """The order with the content of its files, ready to be sent to a worker."""
        sources = self.request.sources.items()
        return Parcel(
            StoredRequest.of(self.request),
            {role: source.path.read_bytes() for role, source in sources if source.path.is_file()},
            self.exports,
            self.report,
            shell_command(self.request, self.exports),
        )

    def size(self) -> int:
        """The size in bytes of the alignment file, or 0 if the file is missing."""
        path = self.request.inputs.alignment.path
        return path.stat().st_size if path.is_file() else 0

    def receipt(self) -> bytes:
        """A record of the request, input digests and code, which changes if the results could.

        It is stored beside the results, so that a later batch can skip a family that is done.
        """
        facts = [StoredRequest.of(self.request), self.request.digests(), self.exports, self.report]
        return msgspec.json.encode([*facts, source_digest()])


@dataclass(frozen=True)
class Parcel:
    """An order as it travels to a worker.

    `contents` has the bytes of each input file by its role, such as alignment or tree. `command` is
    the shell command that repeats the run. A parcel holds no `Path`, because one made on Windows is
    not valid on Linux, nor the reverse.
    """

    request: StoredRequest
    contents: dict[str, bytes]
    exports: tuple[str, ...]
    report: bool
    command: str


def analyse(parcel: Parcel, threads: int, watch: Any = None) -> Outcome:
    """Analyse one family in a temporary folder, and return its result files by name.

    If the analysis fails, its message is returned instead. `watch` is the `Runner`'s callback for
    progress.
    """
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for role, data in parcel.contents.items():
            Path(folder, role).write_bytes(data)
        request = parcel.request.request(lambda role, name: Source(name, Path(folder, role)))
        try:
            analysis = request.open(Runner(Store(), threads=threads, watch=watch))
            run = Run(
                request,
                analysis,
                exports=parcel.exports,
                report=parcel.report,
                command=parcel.command,
            )
            analysis.runner.run(run.steps)
            results = {_RECEIPT: Order(request, parcel.exports, parcel.report).receipt()}
            results |= {name: content(write) for name, write in run.files.items()}
        except Exception as error:
            return explain(error)
    return results


def run_batch(
    families: list[Found],
    template: Order,
    out: Path,
    *,
    threads: int,
    scheduler: str | None = None,
    on_row: Callable[[TriageRow], Any] = lambda row: None,
) -> list[TriageRow]:
    """Analyse the families, write a folder for each and `triage.csv`, and return the ranked rows.

    `template` is the order that each family's files are put into. A folder that already holds the
    intact results of the same order is left alone. `scheduler` is the address of a Dask cluster to
    use instead of local `threads`. `on_row` is called as each family is finished or skipped.
    """
    top_folder = OutputFolder(out, ledger="batch")
    top_folder.check_free(["triage.csv"])
    rows, orders = [], {}

    def record(row: TriageRow) -> None:
        rows.append(row)
        on_row(row)

    for found in families:
        order, folder = template.for_family(found), out / folder_name(found.name)
        if found.problem:
            record(TriageRow.failed(found.name, found.problem))
        elif _is_done(order, folder):
            record(_row(found.name, folder))
        else:
            orders[found.name] = order
    # The largest go first, so that no core is left with a long family when the others are done.
    orders = dict(sorted(orders.items(), key=lambda named: -named[1].size()))
    outcomes = (
        _on_cluster(orders, scheduler) if scheduler and orders else _on_cores(orders, threads)
    )
    for name, outcome in outcomes:
        record(_publish(name, outcome, out / folder_name(name)))
    top_folder.publish({"triage.csv": text(lambda: format_csv(triage_table(rows)))})
    return ranked(rows)


def _is_done(order: Order, folder: Path) -> bool:
    receipt = folder / _RECEIPT
    same = receipt.is_file() and receipt.read_bytes() == order.receipt()
    return same and OutputFolder(folder).is_intact()


def _row(name: str, folder: Path) -> TriageRow:
    return TriageRow.of(name, json.loads((folder / "summary.json").read_bytes()))


def _publish(name: str, outcome: Outcome, folder: Path) -> TriageRow:
    try:
        if isinstance(outcome, str):
            if folder.is_dir():  # Clear an earlier run's results, which would pass for new ones.
                OutputFolder(folder).publish({})
            return TriageRow.failed(name, outcome)
        writers = {file: operator.methodcaller("write", data) for file, data in outcome.items()}
        OutputFolder(folder).publish(writers)
    except PhylocoreError as error:
        return TriageRow.failed(name, str(error))
    return _row(name, folder)


def _analyse_here(order: Order, threads: int, watch: Any) -> Outcome:
    return analyse(order.packed(), threads, watch)


def _on_cores(orders: dict[str, Order], threads: int) -> Iterator[tuple[str, Outcome]]:
    """Yield each family's name and outcome as local workers finish them.

    Giving each core a family is quicker than giving all the cores to each family in turn.
    """
    workers = min(threads, len(orders))
    queue = JobQueue(workers)
    try:
        tasks = {
            name: partial(_analyse_here, order, threads // workers)
            for name, order in orders.items()
        }
        jobs = [queue.submit(Job("batch", name, task)) for name, task in tasks.items()]
        while jobs:
            time.sleep(0.05)
            for job in [job for job in jobs if not job.is_active]:
                jobs.remove(job)
                yield job.title, job.message or job.result
    finally:
        queue.close()


def _on_cluster(orders: dict[str, Order], scheduler: str) -> Iterator[tuple[str, Outcome]]:
    try:
        import distributed

        client = distributed.Client(scheduler)
    except ImportError as error:
        raise PhylocoreError("--scheduler needs Dask: pip install 'dask[distributed]'.") from error
    except (OSError, ValueError) as error:
        raise PhylocoreError(
            f"No Dask scheduler answers at {scheduler}. Check the address."
        ) from error
    with client:
        # One thread each, because a Dask worker runs as many tasks at once as it has threads.
        names = {
            client.submit(analyse, order.packed(), 1, pure=False): name
            for name, order in orders.items()
        }
        for future in distributed.as_completed(names):
            try:
                outcome = future.result()
            except Exception as error:
                outcome = f"The cluster could not finish it ({type(error).__name__}: {error})."
            yield names.pop(future), outcome
            future.release()
