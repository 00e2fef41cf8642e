"""What the pages of the walk-through show."""

from dataclasses import replace
from typing import Any

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import PaperPair
from phylocore.analysis.pair_evidence import evidence_steps
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step

Steps = list[Step[Any]]
SPECTRA = ("naive", "reweighted", "site", "pair", "tree")


def site_steps(analysis: Analysis) -> Steps:
    steps = analysis.steps
    return [steps.identity_weights, steps.sites, *_truth(analysis)]


def pair_steps(analysis: Analysis) -> Steps:
    pair = analysis.recipe("pair")
    assert isinstance(pair, PaperPair)
    samples = [analysis.recipe(name).frequency_sample for name in ("naive", "pair")]
    spectra = [analysis.recipe(name).spectrum for name in SPECTRA]
    return [*samples, pair.pairs.part("changes"), pair.annealed, *spectra, *_truth(analysis)]


def prediction_steps(request: Request, analysis: Analysis) -> Steps:
    recipes = [analysis.recipe(name) for name in request.corrections]
    return [step for recipe in recipes for step in (recipe.scores, recipe.prediction)]


def walk_steps(request: Request, analysis: Analysis) -> tuple[Steps, Steps]:
    """Contacts and mutants, and then everything else."""
    verdict = replace(request, evidence=True).steps(analysis)
    rest = [*site_steps(analysis), *evidence_steps(analysis), *pair_steps(analysis), *verdict]
    return prediction_steps(request, analysis), rest


def _truth(analysis: Analysis) -> Steps:
    return [analysis.steps.true_sample] if analysis.family.truth else []
