"""The figures of an analysis, for the report and for export."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import plotly.graph_objects as go

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import AnnealingRecipe
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.figures import contacts, frequencies, mutations
from phylocore.figures.rate import rate_figure


@dataclass(frozen=True)
class Exhibit:
    """`needs` are the steps that it takes beyond those of the request."""

    title: str
    caption: str
    draw: Callable[[], go.Figure]
    needs: tuple[Step[Any], ...] = ()


def exhibits(request: Request, analysis: Analysis) -> list[Exhibit]:
    groups = (_contacts, _mutations, _phylogeny)
    return [exhibit for group in groups for exhibit in group(request, analysis)]


def _contacts(request: Request, analysis: Analysis) -> Iterator[Exhibit]:
    family, reference, counted = analysis.family, analysis.reference, analysis.counted
    best, length = request.recommended, family.alignment.length

    def floor(name: str) -> Any:
        return analysis.get(analysis.recipe(name).noise_floor) if request.evidence else None

    def draw_map(name: str) -> go.Figure:
        scores = analysis.scores(name)
        return contacts.contact_map(
            family, name, scores, counted, reference, count=length, floor=floor(name)
        )

    if reference:
        yield Exhibit(
            "Precision",
            f"The share of {reference.kind} among the best-ranked pairs. Higher is better.",
            lambda: contacts.ppv_figure(
                {name: analysis.scores(name) for name in request.corrections}, reference
            ),
        )
    for name in request.corrections:
        yield Exhibit(f"Contact map ({name})", f"The {length} best pairs.", partial(draw_map, name))
    if request.evidence:
        yield Exhibit(
            "Noise floor",
            "Scores beside those of independent columns evolved along the same tree.",
            lambda: contacts.floor_figure(best, analysis.scores(best), counted, floor(best)),
        )


def _mutations(request: Request, analysis: Analysis) -> Iterator[Exhibit]:
    family, best, table = analysis.family, request.recommended, analysis.family.mutants
    yield Exhibit(
        f"Mutant energies ({best})",
        "The energy change of each substitution in the query. Red is damaging.",
        lambda: mutations.energy_map(
            family, analysis.get(analysis.recipe(best).prediction).single_mutants
        ),
    )
    if table and table.measurement:
        yield Exhibit(
            "Predictions and measurements",
            "ρ is Spearman's correlation, signed so that positive means agreement.",
            lambda: mutations.measurement_scatter(
                family, {name: analysis.table_energies(name) for name in request.corrections}
            ),
            tuple(analysis.recipe(name).model for name in request.corrections),
        )


def _phylogeny(request: Request, analysis: Analysis) -> Iterator[Exhibit]:
    family, get = analysis.family, analysis.get
    if request.uses_tree:
        yield Exhibit(
            "Mutation rate",
            "Sequences differ more the further apart they lie on the tree; μ is the pace.",
            lambda: rate_figure(analysis.rate(), request.settings.mu),
            (analysis.steps.rate,),
        )
    recipes = [analysis.recipe(name) for name in request.corrections]
    corrected = [recipe for recipe in recipes if isinstance(recipe, AnnealingRecipe)]
    if not corrected or request.settings.inference == "profile":
        return
    observed = analysis.recipe("naive").frequency_sample
    samples = {recipe.name: recipe.frequency_sample for recipe in corrected}
    needs = (observed, *samples.values())
    yield Exhibit(
        "Site frequencies",
        "Points off the diagonal are letters that relatedness had inflated or hidden.",
        lambda: frequencies.site_scatter(
            family,
            get(observed).sites,
            {name: get(step).sites for name, step in samples.items()},
            "Observed",
        ),
        needs,
    )
    yield Exhibit(
        "Pair correlations",
        "Correlations that shrink under the correction came from shared ancestry.",
        lambda: frequencies.pair_scatter(
            family,
            get(observed),
            {name: get(step) for name, step in samples.items()},
            "Observed",
            connected=True,
        ),
        needs,
    )
    yield Exhibit(
        "Eigenvalue spectra",
        "Phylogeny raises a tail of large eigenvalues; corrected tables also have negative ones.",
        lambda: frequencies.spectrum_figure(
            {recipe.name: get(recipe.spectrum) for recipe in recipes}
        ),
        tuple(recipe.spectrum for recipe in recipes),
    )
