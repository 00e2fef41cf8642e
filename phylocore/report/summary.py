"""The facts of a family and of a run, as plain data."""

import math
from dataclasses import asdict
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.request import Request
from phylocore.domain.family import describe_family
from phylocore.report.mutant_findings import agreements, direction_warning
from phylocore.version import VERSION


def summarise(request: Request, analysis: Analysis, command: str) -> dict[str, Any]:
    """The content of `summary.json`."""
    family, size = analysis.family, analysis.steps.size
    answers = analysis.answers(request.corrections)
    summary: dict[str, Any] = {
        "version": VERSION,
        "command": command,
        "inputs": request.digests(),
        "settings": asdict(request.options) | asdict(request.settings),
        "seed": request.settings.seed,
        "corrections": list(request.corrections),
        "recommended": request.recommended,
        **describe_family(family),
        "input_sequences": family.input_depth,
        "input_columns": family.input_length,
        "sequences": size.depth,
        "columns": size.length,
        "effective_sequences": analysis.effective_sequences(),
        "notes": analysis.notes(with_tree=request.uses_tree),
        "warnings": analysis.warnings(with_tree=request.uses_tree),
    }
    if request.uses_tree:
        summary["mu"] = analysis.get(analysis.steps.mu)
        if not request.settings.mu:
            summary["mu_r_squared"] = analysis.rate().r_squared
    if answers.predicts_contacts:
        summary["expected_precision"] = analysis.expected_precision()
    if analysis.reference:
        checks = {name: analysis.check(name) for name in answers.with_scores}
        summary["precision_top_L"] = {name: check.share for name, check in checks.items()}
        summary["precision_skipped"] = {name: check.skipped for name, check in checks.items()}
    if found := agreements(analysis, answers.measures):
        summary["mutant_spearman"] = {name: each.rho for name, each in found.items()}
        summary["mutant_spearman_low"] = {name: each.low for name, each in found.items()}
        summary["mutant_spearman_high"] = {name: each.high for name, each in found.items()}
        if areas := {name: each.area for name, each in found.items() if not math.isnan(each.area)}:
            summary["mutant_roc_area"] = areas
    if doubt := direction_warning(analysis, answers.best_measure):
        summary["notes"], summary["warnings"] = (
            [*summary[key], doubt] for key in ("notes", "warnings")
        )
    if request.evidence:
        summary |= _evidence(request, analysis)
    summary["seconds"] = {title: round(time, 3) for title, time in analysis.runner.seconds.items()}
    return _without_nan(summary)


def _evidence(request: Request, analysis: Analysis) -> dict[str, Any]:
    verdict, recipe = analysis.verdict(request.corrections), analysis.recipe(request.recommended)
    evidence: dict[str, Any] = {
        "independent_draws": verdict.draws,
        "phylogenetic_bias": verdict.bias,
        "agreement": verdict.agreement,
        "headline": verdict.headline,
        "verdict": " ".join(verdict.sentences()),
    }
    if not (floor := verdict.floor):
        return evidence
    evidence |= {
        "noise_floor": floor.level,
        "false_discovery_rate": floor.rate,
        "pairs_above_floor": floor.above,
        "signal": floor.signal,
    }
    if analysis.family.numbering.is_complex:
        found = analysis.get(recipe.interaction)
        evidence["interaction"] = {
            "score": found.score,
            "nulls": found.nulls.tolist(),
            "ratio": found.ratio,
            "coevolve": found.is_clear,
            "finding": found.sentence(),
        }
    return evidence


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    return None if isinstance(value, float) and math.isnan(value) else value
