"""The methods paragraph of a report, made from the pipelines that ran."""

from collections.abc import Iterator

from phylocore.analysis.api import Analysis
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.request import Request
from phylocore.domain import citations
from phylocore.evaluate.contacts import ContactDefinition
from phylocore.evaluate.noise import FALSE_DISCOVERY_RATE
from phylocore.family.alignments import ALIGNED_BY_FAMSA
from phylocore.predict.contact_network import CONTACTS_METHOD
from phylocore.predict.mutant_effects import MUTANTS_METHOD
from phylocore.version import VERSION


class _References(list[str]):
    def cite(self, work: str) -> str:
        """The bracketed number of a work, or nothing if there is none."""
        if work and work not in self:
            self.append(work)
        return f" [{self.index(work) + 1}]" if work else ""


def methods_paragraph(request: Request, analysis: Analysis) -> tuple[str, list[str]]:
    """The paragraph, with citations such as [1], and the list of references in that order."""
    size, answers, works = analysis.steps.size, analysis.answers(request.corrections), _References()
    sentences = [
        f"{size.depth:,} aligned sequences of {size.length} columns were analysed with phylocore "
        f"{VERSION} by direct coupling analysis{works.cite(citations.MORCOS)}.",
        *_origins(request, analysis, works),
        *(_tree(analysis, works) if request.uses_tree else ()),
        *_comparison([analysis.recipe(name) for name in answers.corrections], works),
    ]
    if answers.compared and request.evidence:
        sentences.append(
            f"The noise floor comes from {analysis.settings.null_runs} alignments of independent "
            "columns, evolved along the same tree, given the same gaps and put through the "
            f"same pipeline, at a false-discovery rate of {FALSE_DISCOVERY_RATE:.0%}."
        )
    if answers.with_scores and analysis.family.structure:
        sentences.append(_contacts(analysis.steps.definition))
        if (count := len(analysis.family.structures)) > 1:
            sentences.append(f"A contact in any of the {count} structures counted.")
    if answers.predicts_mutants:
        sentences.append(
            "Apart from that comparison, a prediction was made from plmDCA under the default "
            "settings."
        )
        sentences += [CONTACTS_METHOD] * answers.predicts_contacts + [MUTANTS_METHOD]
    return " ".join(sentences), works


def _origins(request: Request, analysis: Analysis, works: _References) -> Iterator[str]:
    for source in request.sources.values():
        if origin := source.origin:
            yield f"{source.name} came from {origin.service} on {origin.date}."
    if any(note.endswith(ALIGNED_BY_FAMSA) for note in analysis.family.notes):
        yield f"The sequences were aligned with FAMSA{works.cite(citations.FAMSA)}."
    if (pairing := analysis.family.pairing) and pairing.had_a_choice.any():
        yield (
            "Each species' paralogues were paired by their mirrored histories and, iteratively, by "
            f"a Gaussian model of coevolution{works.cite(citations.BITBOL)}."
        )


def _tree(analysis: Analysis, works: _References) -> Iterator[str]:
    steps = analysis.steps
    if analysis.tree_was_replaced():
        yield "The given tree did not fit the alignment, and was set aside."
    yield next(iter(analysis.get(steps.chosen_tree).notes), "The tree was given.")
    if analysis.settings.mu:
        origin = "set to"
    elif analysis.rate().problem:
        origin = "not fixed by the data, and was taken to be"
    else:
        origin = f"fitted to Hamming distance against time{works.cite(citations.PAPER)}, giving"
    yield f"The mutation rate on it was {origin} μ = {analysis.get(steps.mu):.3g}."


def _comparison(recipes: list[Recipe], works: _References) -> Iterator[str]:
    first = recipes[0]
    method, score, times = first.method, first.score, first.settings.regularisation
    yield (
        f"{'Under every correction, the' if len(recipes) > 1 else 'The'} model was fitted by "
        f"{method.title}{works.cite(method.source)}, with "
        f"{'' if times == 1 else f'{times:g} times '}its default regularisation."
    )
    if first.pipeline.ranks_pairs:
        ranking = f"Pairs were ranked by {score.phrase}{works.cite(score.source)}"
        if first.pipeline.apc:
            yield f"{ranking}, with the average product correction{works.cite(citations.DUNN)}."
        else:
            yield f"{ranking}, with no average product correction."
    yield "Mutants were scored by their change of energy under the model."
    for correction in (recipe.correction for recipe in recipes):
        source = works.cite(correction.source)
        yield f"Correction “{correction.title}”{source}: {correction.description(method)}"


def _contacts(definition: ContactDefinition) -> str:
    atoms = "closest heavy atoms" if definition.atoms == "heavy" else "Cβ atoms"
    pairs = (
        "between the chains"
        if definition.between_chains
        else f"at least {definition.separation} apart in the chain"
    )
    return (
        f"Pairs {pairs} were counted, as contacts if their {atoms} lie within "
        f"{definition.cutoff:g} Å; those that the structure cannot judge were skipped."
    )
