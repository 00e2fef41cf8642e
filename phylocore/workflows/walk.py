"""The steps whose results the app's walk-through pages show."""

from dataclasses import replace
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.pair_evidence import evidence_steps, pair_correction
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step

Steps = list[Step[Any]]
SPECTRA = ("naive", "reweighted", "site", "pair")


def site_steps(analysis: Analysis) -> Steps:
    """The steps that the page on the site correction needs."""
    steps = analysis.steps
    return [steps.identity_weights, steps.sites, *_truth(analysis)]


def pair_steps(analysis: Analysis) -> Steps:
    """The steps that the page on the pair correction needs."""
    pair = pair_correction(analysis)
    samples = [analysis.recipe(name).frequency_sample for name in ("naive", "pair")]
    spectra: Steps = [analysis.recipe(name).spectrum for name in SPECTRA]
    spectra += [analysis.recipe(name).modes for name in ("naive", "pair")]
    return [*samples, pair.pairs.part("changes"), pair.annealed, *spectra, *_truth(analysis)]


def walk_steps(request: Request, analysis: Analysis) -> tuple[Steps, Steps]:
    """The steps of the whole walk-through, as two lists: the contact rankings, and the rest."""
    verdict = replace(request, evidence=True).steps(analysis)
    close_look = evidence_steps(pair_correction(analysis))
    rest = [*request.mutant_steps(analysis), *site_steps(analysis), *close_look]
    return request.contact_steps(analysis), [*rest, *pair_steps(analysis), *verdict]


def _truth(analysis: Analysis) -> Steps:
    return [analysis.steps.true_sample] if analysis.family.truth else []
