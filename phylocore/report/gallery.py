"""The figures of an analysis, for the report and for export."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, BinaryIO

import plotly.graph_objects as go

from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.request import Request
from phylocore.analysis.step import Step
from phylocore.evaluate.patches import Unexplained
from phylocore.figures import contacts, frequencies, mutations
from phylocore.figures.chain import position_tracks
from phylocore.figures.colouring import colouring_steps
from phylocore.figures.maps import contact_map
from phylocore.figures.measured import agreement_figure, measured_figure
from phylocore.figures.probabilities import probability_map
from phylocore.figures.rate import rate_figure
from phylocore.figures.structure import structure_figure
from phylocore.formats.letters import is_nucleic
from phylocore.report.mutant_findings import agreements


@dataclass(frozen=True)
class Exhibit:
    """A figure with its title and caption, which is made only when `draw` is called.

    `needs` are the steps that it takes beyond those of the request. An exhibit with a `file_stem`
    can be written for a paper, across two columns if it `is_wide`. One that is not `in_report`
    would slow every run, and is drawn only when it is asked for.
    """

    title: str
    caption: str
    draw: Callable[[], go.Figure]
    needs: tuple[Step[Any], ...] = ()
    file_stem: str = ""
    is_wide: bool = False
    in_report: bool = True

    def write(self, kind: str, stream: BinaryIO) -> None:
        """Write the figure for a paper, as "svg" or "pdf". The exhibit must have a `file_stem`."""
        from phylocore.figures import paper  # Matplotlib is slow to import.

        width = paper.TWO_COLUMNS if self.is_wide else paper.ONE_COLUMN
        paper.write_figure(self.draw(), stream, kind, width)


def exhibits(request: Request, analysis: Analysis) -> list[Exhibit]:
    """Every figure that applies to this analysis, in the report's order. None is drawn yet."""
    groups = (_contacts, _mutations, _phylogeny)
    return [exhibit for group in groups for exhibit in group(request, analysis)]


def _contacts(request: Request, analysis: Analysis) -> Iterator[Exhibit]:
    family, reference, counted = analysis.family, analysis.reference, analysis.counted
    answers, count = analysis.answers(request.corrections), analysis.top_count
    best = answers.recommended

    def floor(name: str) -> Any:
        return analysis.get(analysis.recipe(name).noise_floor) if request.evidence else None

    def unexplained(name: str) -> Unexplained | None:
        return analysis.unexplained_pairs(name) if family.structure else None

    def draw_map(name: str) -> go.Figure:
        scores = analysis.scores(name)
        return contact_map(
            family,
            name,
            scores,
            counted,
            reference,
            count=count,
            floor=floor(name),
            unexplained=unexplained(name),
        )

    if reference and answers.compared:
        yield Exhibit(
            "Precision",
            f"The share of {reference.kind} among each correction's best pairs, with the same "
            "method and score for all. Higher is better.",
            lambda: contacts.ppv_figure(
                {name: analysis.scores(name) for name in answers.compared}, reference
            ),
            file_stem="ppv",
        )
    caption = (
        f"The {count} best pairs{' that can be checked, and any above them' * bool(reference)}."
    )
    for name in answers.compared:
        yield Exhibit(
            f"Contact map ({name})",
            caption,
            partial(draw_map, name),
            file_stem=f"contact_map_{name}",
        )
    if answers.predicts_contacts:
        yield Exhibit(
            "Contact probabilities",
            "The predicted chance that two residues' Cβ atoms lie within 8 Å.",
            lambda: probability_map(
                family,
                analysis.scores(PREDICTION),
                analysis.predicted_pairs,
                analysis.casp_reference,
                count=count,
                unexplained=unexplained(PREDICTION),
            ),
            file_stem="contact_map_prediction",
        )
    if answers.compared and is_nucleic(analysis.steps.alphabet):
        yield Exhibit(
            f"Arc diagram ({best})",
            "The best pairs, against any base pairs that SS_cons or a structure gives.",
            lambda: contacts.arc_diagram(family, best, analysis.scores(best), counted),
            file_stem="arcs",
            is_wide=True,
        )
    for which, structure in enumerate(family.structures if answers.with_scores else ()):
        yield Exhibit(
            f"On {structure.name} ({answers.for_contacts})",
            "The best pairs on the structure. Drag to turn it.",
            partial(structure_figure, analysis, answers.for_contacts, count=count, which=which),
            tuple(colouring_steps(analysis)),
        )
    if request.evidence and answers.compared:
        yield Exhibit(
            "Noise floor",
            "Scores beside those of independent columns evolved along the same tree.",
            lambda: contacts.floor_figure(best, analysis.scores(best), counted, floor(best)),
            file_stem="noise_floor",
        )


def _mutations(request: Request, analysis: Analysis) -> Iterator[Exhibit]:
    family, answers = analysis.family, analysis.answers(request.corrections)
    best = answers.best_measure
    yield Exhibit(
        f"Mutant effects ({best})",
        "The effect of each substitution in the query. Red is harmful.",
        lambda: mutations.effect_map(analysis, best),
        file_stem="mutant_map",
        is_wide=True,
    )
    yield Exhibit(
        "Along the sequence",
        "Each column's mean effect, conservation, coverage and strongest partner.",
        lambda: position_tracks(family, analysis.position_table(request.corrections)),
    )
    if family.mutants and family.mutants.measurement:
        models = tuple(analysis.recipe(name).model for name in answers.corrections)
        yield Exhibit(
            "Mutants against measurements",
            "Two classes give ROC curves, and other measurements a point for each mutant.",
            lambda: measured_figure(analysis, answers.measures, best),
            models,
        )
        yield Exhibit(
            "Agreement with the measurements",
            "Spearman's ρ, signed so that positive means agreement, with its 95% interval.",
            lambda: agreement_figure(agreements(analysis, answers.measures)),
            models,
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
    recipes = {name: analysis.recipe(name) for name in request.corrections}
    corrected = {name: recipe for name, recipe in recipes.items() if recipe.correction.annealed}
    in_report = bool(corrected and analysis.answers(request.corrections).compared)
    corrected = corrected or recipes
    recipes = {"naive": analysis.recipe("naive")} | recipes
    observed = analysis.recipe("naive").frequency_sample
    samples = {name: recipe.frequency_sample for name, recipe in corrected.items()}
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
        "site_scatter",
        in_report=in_report,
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
        "pair_scatter",
        in_report=in_report,
    )
    yield Exhibit(
        "Eigenvalue spectra",
        "Phylogeny raises a tail of large eigenvalues; corrected tables also have negative ones.",
        lambda: frequencies.spectrum_figure(
            {name: get(recipe.spectrum) for name, recipe in recipes.items()}
        ),
        tuple(recipe.spectrum for recipe in recipes.values()),
        "spectra",
        in_report=in_report,
    )
