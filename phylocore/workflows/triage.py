"""One row for each family, so that the promising ones come first."""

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
from phylocore.report.repeat import shell_command
from phylocore.report.summary import summarise


@dataclass(frozen=True)
class TriageRow:
    """Proteins are sorted by `expected_precision`, the share of contacts to expect among their best
    L long-range pairs. Other families follow by `signal`: the best L scores over the nulls'."""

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
        """From the content of a `summary.json`."""
        shared = {field.name: summary[field.name] for field in fields(cls) if field.name in summary}
        for name, key in (("precision", "precision_top_L"), ("skipped_pairs", "precision_skipped")):
            shared[name] = summary.get(key, {}).get(summary["recommended"])
        return cls(family, message=" ".join(summary["warnings"]), **shared)

    @classmethod
    def failed(cls, family: str, message: str) -> TriageRow:
        return cls(family, "failed", message=message)


def triage_step(request: Request, owner: str) -> Step[TriageRow]:
    """For the app, which adds the family's name. Its results go to the owner's store."""
    return Step(_triage, request, owner).stored("Triage", Cost(10))


def _triage(request: Request, owner: str, work: Work) -> TriageRow:
    runner = Runner(
        Store(owner=owner), threads=work.threads, watch=lambda now: work.report(now.job_done)
    )
    analysis = request.open(runner)
    runner.run(request.steps(analysis))
    return TriageRow.of("", summarise(request, analysis, shell_command(request)))


def ranked(rows: Iterable[TriageRow]) -> list[TriageRow]:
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
    order = ranked(rows)
    return {field.name: [getattr(row, field.name) for row in order] for field in fields(TriageRow)}
