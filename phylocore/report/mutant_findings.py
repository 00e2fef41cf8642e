"""Results on mutants in sentences, for the Mutations page, the report and the terminal."""

from collections.abc import Sequence

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import DAMAGE, DDG, PREDICTION
from phylocore.analysis.tables import substitutions
from phylocore.evaluate.correlation import worded
from phylocore.evaluate.measured import Agreement
from phylocore.formats.notes import listed, shortened
from phylocore.predict.mutant_effects import held_out_figures

_PARTNER_SEPARATION, _LIKELY = 6, 0.5


def mutation_finding(analysis: Analysis, measure: str) -> str:
    possible, labels = substitutions(analysis.family), analysis.family.numbering.labels()
    is_named = possible.any(axis=1)
    if not is_named.any():
        return "The query has no residue in the kept columns, and so no mutants."
    if measure in (DAMAGE, DDG):
        is_named &= analysis.get(analysis.prediction.effects).is_covered
    if not len(columns := np.flatnonzero(is_named)):
        return "The alignment covers no column well enough to judge its mutants."
    order = columns[np.argsort((analysis.singles(measure) * possible).sum(axis=1)[columns])]
    sensitive, tolerant = (listed([labels[k] for k in end[:3]]) for end in (order[::-1], order))
    whose = {DAMAGE: "By the prediction", DDG: "For stability"}.get(measure, f"Under {measure}")
    return f"{whose}, mutations do most harm at {sensitive}, and least at {tolerant}."


def meaning_of_effects(analysis: Analysis) -> str:
    """What damage, its classes and ΔΔG mean, and how often they were wrong on other proteins."""
    figures, used = held_out_figures(), analysis.get(analysis.prediction.effects).has_structure
    (low, high), (missed, false) = figures.cutoffs, figures.wrong
    source = (
        f"the structure at {used.sum()} of {len(used)} columns" if used.any() else "no structure"
    )
    return (
        "Damage is the probability that a mutant loses more than half of the protein's function. "
        f"Under {low:.2f} it is likely tolerated, which was wrong for {missed:.0%} of such mutants "
        f"in proteins left out of training. Over {high:.2f} it is likely damaging, which was wrong "
        f"for {false:.0%}. ΔΔG is the loss of stability in kcal/mol. It was learned on small "
        f"domains, and here uses {source}; its typical error is "
        f"{figures.ddg_errors[int(used.any())]:.1f}. This is a research tool, not a clinical one."
    )


def reasons(analysis: Analysis, column: int, letter: int) -> list[str]:
    """What the prediction was shown of one substitution."""
    prediction, family = analysis.prediction, analysis.family
    relatives, name = analysis.get(prediction.relatives), family.alignment.alphabet.letters[letter]
    rates = analysis.get(prediction.steps.sites_with_rates).change_rates
    slower = (rates < rates[column]).mean()
    pace = (
        f"more slowly than {1 - slower - 1 / len(rates):.0%}"
        if slower < 0.5
        else f"faster than {slower:.0%}"
    )
    times = f"{rates[column]:.2g} times their mean rate"
    said = [f"On the tree this column changes {pace} of the columns, at {times}."]
    if rows := int((family.alignment.codes[:, column] == letter).sum()):
        said.append(
            f"{name} occurs here in {rows:,} of the {family.alignment.depth:,} sequences. The "
            f"closest is {relatives.nearest[column, letter]:.0%} identical to the query."
        )
    else:
        said.append(f"None of the {family.alignment.depth:,} sequences has {name} here.")
    distant = family.numbering.distant_pairs(_PARTNER_SEPARATION)[column]
    chances, labels = analysis.scores(PREDICTION)[column] * distant, family.numbering.labels()
    best = [other for other in np.argsort(-chances)[:5] if chances[other] > _LIKELY]
    partners = [f"{labels[other]} ({chances[other]:.0%})" for other in best]
    said.append(
        f"It is predicted to touch {listed(partners)}."
        if partners
        else "It has no likely contact beyond its neighbours in the chain."
    )
    if not relatives.is_covered[column]:
        said.append("Few sequences cover this column, so trust none of these values.")
    return said


def agreements(analysis: Analysis, measures: Sequence[str]) -> dict[str, Agreement]:
    """With the mutant table's measurements; empty if there are none."""
    table = analysis.family.mutants
    if not (table and table.measurement):
        return {}
    return {name: analysis.scored_table.agreement(name, table.fitness) for name in measures}


def agreement_finding(analysis: Analysis, measures: Sequence[str]) -> str:
    if not (found := agreements(analysis, measures)):
        return ""

    def phrase(name: str, each: Agreement) -> str:
        interval = f" ({each.low:z.2f} to {each.high:z.2f})" * bool(np.isfinite(each.low))
        return f"{worded(each.rho)}{interval} for {name}"

    count = next(iter(found.values())).count
    values = listed([phrase(*each) for each in found.items()])
    said = f"Over {count:,} measured mutants, Spearman's ρ is {values}."
    areas = [
        f"{each.area:.2f} for {name}" for name, each in found.items() if np.isfinite(each.area)
    ]
    return f"{said} The area under the ROC curve is {listed(areas)}." if areas else said


def direction_warning(analysis: Analysis, measure: str) -> str:
    """If the measurements clearly run against the prediction, they are likely the wrong way up."""
    table, found = analysis.family.mutants, agreements(analysis, [measure]).get(measure)
    if not (table and table.measurement and found and found.rho * found.count**0.5 < -2.5):
        return ""
    fitter = "low" if table.lower_is_fitter else "high"
    return (
        f"The mutants expected to do most harm measure as the fittest (ρ = {found.rho:.2f}). Check "
        f"the direction of “{shortened(table.measurement)}”: {fitter} values were taken as fitter, "
        "which --lower-is-fitter sets."
    )
