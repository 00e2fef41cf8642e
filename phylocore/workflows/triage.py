"""Triage: summarising each of many families in one row, and ranking the promising ones first."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from phylocore.analysis.request import Request
from phylocore.analysis.runner import Runner
from phylocore.analysis.step import Step
from phylocore.analysis.store import Store
from phylocore.analysis.tables import Table
from phylocore.compute.cost import Cost
from phylocore.compute.work import Work
from phylocore.evaluate.noise import has_too_little_data
from phylocore.formats.notes import counted
from phylocore.report.repeat import shell_command
from phylocore.report.summary import summarise


@dataclass(frozen=True)
class TriageRow:
    """One family's line in the triage table, mostly fields of its `summary.json`.

    `expected_precision` is the share of contacts to expect among a protein's best L long-range
    pairs. `signal` is the ratio of the best L scores to those of null families, which are simulated
    without couplings. `precision` and `skipped_pairs` are measured against the known contacts, for
    the recommended correction. `status` is ok or failed, and `message` holds the warnings or the
    cause of failure. A value that was not computed is None.
    """

    family: str
    status: str = "ok"
    expected_precision: float | None = None
    signal: float | None = None
    headline: str = ""
    columns: int | None = None
    sequences: int | None = None
    effective_sequences: float | None = None
    independent_draws: float | None = None
    mu: float | None = None
    mu_r_squared: float | None = None
    phylogenetic_bias: float | None = None
    pairs_above_floor: int | None = None
    agreement: float | None = None
    precision: float | None = None
    skipped_pairs: int | None = None
    verdict: str = ""
    message: str = ""

    @classmethod
    def of(cls, family: str, summary: dict[str, Any]) -> TriageRow:
        """The row of the named family, from the content of its `summary.json`."""
        shared = {field.name: summary[field.name] for field in fields(cls) if field.name in summary}
        for name, key in (("precision", "precision_top_L"), ("skipped_pairs", "precision_skipped")):
            shared[name] = summary.get(key, {}).get(summary["recommended"])
        return cls(family, message=" ".join(summary["warnings"]), **shared)

    @classmethod
    def failed(cls, family: str, message: str) -> TriageRow:
        """The row of a family that could not be analysed, for the reason in `message`."""
        return cls(family, "failed", message=message)


def triage_step(request: Request, owner: str) -> Step[TriageRow]:
    """The stored step that analyses one family for the app's Triage page.

    Intermediate results go to the store of `owner`. The row's `family` is left empty, for the app
    to fill in.
    """
    return Step(_triage, request, owner).stored("Triage", Cost(10))


def _triage(request: Request, owner: str, work: Work) -> TriageRow:
    runner = Runner(
        Store(owner=owner), threads=work.threads, watch=lambda now: work.report(now.job_done)
    )
    analysis = request.open(runner)
    runner.run(request.steps(analysis))
    return TriageRow.of("", summarise(request, analysis, shell_command(request)))


def ranked(rows: Iterable[TriageRow]) -> list[TriageRow]:
    """The rows, best first: by expected precision, then by signal, then by name.

    Families with too few effective sequences follow the others, and failures come last.
    """

    def place(row: TriageRow) -> tuple[bool, bool, float, float, str]:
        is_tiny = has_too_little_data(row.effective_sequences or math.inf)
        return (
            row.status != "ok",
            is_tiny,
            -(row.expected_precision or 0),
            -(row.signal or 0),
            row.family,
        )

    return sorted(rows, key=place)


def triage_table(rows: Iterable[TriageRow]) -> Table:
    """The ranked rows as a table, with a column for each field of `TriageRow`."""
    order = ranked(rows)
    return {field.name: [getattr(row, field.name) for row in order] for field in fields(TriageRow)}


def leader_finding(rows: Iterable[TriageRow]) -> str:
    """Sentences on the family that comes first and on how to read that, or "" if none is done."""
    if not (done := [row for row in ranked(rows) if row.status == "ok"]):
        return ""
    best = done[0]
    above = f"with {counted(best.pairs_above_floor or 0, 'pair')} above its noise floor"
    if not any(row.pairs_above_floor for row in done):
        above = "but no family has a pair above its noise floor"
    said = f"{best.family} leads the {len(done)} analysed, {above}."
    if best.expected_precision is None:
        return said
    return said + (
        f" Its expected precision is {best.expected_precision:.0%}. To find contacts, go by the "
        "expected precision. The noise floor and the verdict judge the couplings alone, without "
        "what the prediction knows of folds."
    )
