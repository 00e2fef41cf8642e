"""The commands that read and analyse families: `inspect`, `run` and `batch`."""

import contextlib
import json
from pathlib import Path
from typing import Any

import click

from phylocore.analysis.settings import Scope, Settings
from phylocore.cli import options
from phylocore.family.inputs import Inputs, ReadOptions

# A run that is expected to take more than this many seconds says so before it starts.
_WORTH_A_WARNING = 120.0


@click.command()
@click.argument("alignment", type=options.PATH)
@options.options_of(Inputs, ReadOptions)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def inspect(as_json: bool, **choices: Any) -> None:
    """Show how a family's files are read, without analysing them.

    Prints the sizes of ALIGNMENT as it was read, and notes on all that was chosen or dropped.
    """
    from phylocore.analysis.keywords import sort_choices
    from phylocore.analysis.reading import read_family
    from phylocore.domain.family import describe_family

    inputs, reading, _ = sort_choices(**choices)
    facts = describe_family(read_family(inputs, reading))
    if as_json:
        click.echo(json.dumps(facts, indent=2))
        return
    notes, warnings = facts.pop("notes"), facts.pop("warnings")
    for name, value in facts.items():
        click.echo(f"{name.replace('_', ' '):16}{value}")
    for note in notes:
        click.echo(f"{'Warning' if note in warnings else 'Note'}: {note}")


@click.command()
@click.argument("alignment", type=options.PATH)
@options.out
@options.options_of(Inputs, Scope)
@options.exports
@options.options_of(Settings, ReadOptions)
@options.threads
def run(
    out: Path,
    corrections: tuple[str, ...],
    exports: tuple[str, ...],
    evidence: bool,
    threads: int | None,
    **choices: Any,
) -> None:
    """Rank a family's contacts, score its mutants and write a report.

    ALIGNMENT is a file of the family's aligned sequences. The folder --out gets report.html,
    contacts.csv, mutations.csv and further tables. Results are stored, so a second run computes
    only what its changed options affect.
    """
    from phylocore.analysis.keywords import sort_choices
    from phylocore.analysis.request import Request
    from phylocore.analysis.runner import Runner
    from phylocore.analysis.store import Store
    from phylocore.cli.progress import ProgressBar
    from phylocore.report.findings import duration, main_findings
    from phylocore.workflows.output_folder import OutputFolder
    from phylocore.workflows.run import Run

    request = Request(*sort_choices(**choices), corrections, evidence)
    with contextlib.closing(ProgressBar(quiet_under=1)) as bar:
        analysis = request.open(Runner(Store(), threads=threads, watch=bar))
        for warning in analysis.family.warnings:
            click.echo(f"Warning: {warning}", err=True)
        job = Run(request, analysis, exports=exports)
        folder = OutputFolder(out, inputs=[source.path for source in request.sources.values()])
        # The input tree may be the tree.nwk of an earlier run, and must not be overwritten.
        if choices["tree"] and choices["tree"].resolve() == (out / "tree.nwk").resolve():
            del job.files["tree.nwk"]
        seconds = analysis.runner.estimate(job.steps)
        folder.check_free(job.files)
        if seconds > _WORTH_A_WARNING:
            shortcut = " For a quicker `pair`, see --pair-steps 1 and --pair-rows."
            slow_pairs = any(name.startswith("pair") for name in corrections)
            click.echo(f"This will take {duration(seconds)}.{shortcut * slow_pairs}", err=True)
        bar.quiet_under = 0
        analysis.runner.run(job.steps)
        edited = folder.publish(job.files)
    for warning in job.summary["warnings"]:
        if warning not in analysis.family.warnings:  # Those were shown before the work began.
            click.echo(f"Warning: {warning}", err=True)
    for name in edited:
        click.echo(f"An earlier result may have been edited, and is kept as {name}.", err=True)
    click.echo(f"The query is {analysis.family.query_name}.")
    for finding in main_findings(request, analysis):
        click.echo(finding)
    click.echo(f"The results are in {out}; start with report.html.")


@click.command()
@click.argument("folder", type=options.PATH)
@options.out
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run on the Dask cluster whose scheduler has this address.",
)
@click.option("--report", is_flag=True, help="Write report.html for each family.")
# A batch always computes the evidence, so this flag of `run` is accepted and ignored.
@options.options_of(Scope, only=["corrections"])
@options.exports
@options.options_of(Settings, ReadOptions)
@options.threads
def batch(
    folder: Path,
    out: Path,
    scheduler: str | None,
    report: bool,
    corrections: tuple[str, ...],
    exports: tuple[str, ...],
    threads: int | None,
    **choices: Any,
) -> None:
    """Analyse many families, and rank them by how promising they are.

    FOLDER holds alignments, or one subfolder for each family. It may instead be a file: a CSV
    manifest with a column `alignment`, or a list of UniProt, Pfam or Rfam accessions to download.

    Writes triage.csv, best family first, and a folder for each family. Run it again to resume. The
    exit status is 1 if any family failed.
    """
    from tqdm import tqdm

    from phylocore.analysis.keywords import sort_choices
    from phylocore.analysis.request import Request
    from phylocore.compute.work import available_threads
    from phylocore.workflows.accession_lists import accessions_in, fetch_families
    from phylocore.workflows.batch import Order, run_batch
    from phylocore.workflows.discovery import find_families, manifest_rows
    from phylocore.workflows.triage import leader_finding

    request = Request(*sort_choices(alignment=folder, **choices), corrections, evidence=True)
    order = Order(request, exports, report)
    if folder.is_file() and (words := accessions_in(manifest_rows(folder))):
        fetching = fetch_families(words, out / "downloads")
        families, skipped = (
            list(tqdm(fetching, "Downloading", len(words), unit="family")),
            list[str](),
        )
    else:
        families, skipped = find_families(folder)
    if skipped:
        click.echo(f"Skipped, as part of no family: {', '.join(skipped)}", err=True)
    with tqdm(total=len(families), unit="family") as bar:
        rows = run_batch(
            families,
            order,
            out,
            threads=threads or available_threads(),
            scheduler=scheduler,
            on_row=lambda row: bar.update(),
        )
    failed = [row for row in rows if row.status != "ok"]
    for row in failed:
        click.echo(f"{row.family} failed: {row.message}", err=True)
    if leader := leader_finding(rows):
        click.echo(leader)
    click.echo(
        f"{len(rows) - len(failed)} of {len(rows)} families are done; see {out / 'triage.csv'}."
    )
    raise SystemExit(bool(failed) * 1)
