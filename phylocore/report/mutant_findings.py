"""Results on mutants in sentences, for the Mutations page, the report and the terminal.

A measure is a way to score mutants: damage, ΔΔG, or the name of a correction for its ΔH.
"""

from collections.abc import Sequence

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import DAMAGE, DDG, PREDICTION
from phylocore.analysis.tables import substitutions
from phylocore.domain.family import Family
from phylocore.evaluate.correlation import worded
from phylocore.evaluate.measured import Agreement
from phylocore.evaluate.probabilities import CASP_CUTOFF
from phylocore.family.residue_numbers import BY_TABLE
from phylocore.formats.notes import counted, examples, listed, shortened
from phylocore.predict.mutant_effects import held_out_figures

_PARTNER_SEPARATION, _LIKELY = 6, 0.5


def mutation_finding(analysis: Analysis, measure: str) -> str:
    """A sentence that names the three most and the three least sensitive residues."""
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


def table_finding(analysis: Analysis) -> str:
    """Sentences on how the user's mutants were numbered, and how many were scored."""
    family = analysis.family
    assert family.mutants
    batch = family.mutants.mutants
    said = [note for note in family.notes if BY_TABLE in note]
    said.append(f"Scored {batch.is_sound.sum():,} of your {counted(len(batch), 'mutant')}.")
    if not batch.is_sound.all():
        said.append("The table of scored mutants says why each of the others was left out.")
    return " ".join(said)


def meaning_of_effects(analysis: Analysis) -> str:
    """A paragraph on what damage, its classes and ΔΔG mean, and their errors on other proteins."""
    figures = held_out_figures()
    used = np.isfinite(analysis.get(analysis.prediction.effects).exposure)
    (low, high), (missed, false) = figures.cutoffs, figures.wrong
    source = (
        f"the structure at {used.sum()} of {len(used)} columns" if used.any() else "no structure"
    )
    return (
        "Damage is the probability that a mutant loses more than half of the protein's function. "
        f"Under {low:.2f} it is likely tolerated, which was wrong for {missed:.0%} of such mutants "
        f"in proteins left out of training. Over {high:.2f} it is likely damaging, which was wrong "
        f"for {false:.0%}. ΔΔG (ddg) is the loss of stability in kcal/mol. It was learned on small "
        f"domains, and here uses {source}; its typical error is "
        f"{figures.ddg_errors[int(used.any())]:.1f}. This is a research tool, not a clinical one."
    )


def missing_residues(family: Family) -> str:
    """A sentence on the residues that the maps skip, or "" if there are none.

    They are the residues that have no kept column, between the first chain's first and last kept
    ones.
    """
    numbering = family.numbering
    kept = numbering.residue[numbering.has_residue & (numbering.chain == 0)]
    if not len(kept):
        return ""
    every = family.coverage.residue
    missing = np.setdiff1d(every[(kept.min() < every) & (every < kept.max())], kept)
    shown = f"{counted(len(missing), 'residue')} ({examples(list(map(str, missing)), 8)})"
    return f"Left out, for having too many gaps or no column: {shown}." if len(missing) else ""


def reasons(analysis: Analysis, column: int, letter: int) -> list[str]:
    """Sentences on what the prediction knew about putting the code `letter` in `column`."""
    said = [
        _letter_reason(analysis, column, letter),
        _rate_reason(analysis, column),
        _structure_reason(analysis, column),
        _contact_reason(analysis, column),
    ]
    if not analysis.get(analysis.prediction.effects).is_covered[column]:
        said.insert(0, "Few sequences cover this column, so trust none of these values.")
    return list(filter(None, said))


def _letter_reason(analysis: Analysis, column: int, letter: int) -> str:
    alignment = analysis.family.alignment
    name, rows = alignment.alphabet.letters[letter], (alignment.codes[:, column] == letter).sum()
    if not rows:
        return f"None of the {alignment.depth:,} sequences has {name} here."
    nearest = analysis.get(analysis.prediction.relatives).nearest[column, letter]
    return (
        f"{name} occurs here in {rows:,} of the {alignment.depth:,} sequences. The closest is "
        f"{nearest:.0%} identical to the query."
    )


def _rate_reason(analysis: Analysis, column: int) -> str:
    rates = analysis.get(analysis.prediction.steps.sites_with_rates).change_rates
    third = min(int(3 * (rates < rates[column]).mean()), 2)
    return (
        f"On the tree this column changes at {rates[column]:.2g} times the mean rate, which is in "
        f"the {('slowest', 'middle', 'fastest')[third]} third of the columns."
    )


def _structure_reason(analysis: Analysis, column: int) -> str:
    family, share = analysis.family, analysis.get(analysis.prediction.effects).exposure[column]
    if not family.structure or np.isnan(share):
        return ""
    labels, distances = family.numbering.labels(), family.structure.beta.within[column]
    near = family.numbering.distant_pairs(_PARTNER_SEPARATION)[column] & (distances < CASP_CUTOFF)
    partners = [labels[other] for other in np.argsort(distances) if near[other]]
    place = "buried" if share < 0.1 else "partly buried" if share < 0.3 else "on the surface"
    return (
        f"In the structure {labels[column]} is {place}: water reaches {share:z.0%} of its side "
        f"chain." + (f" It touches {listed(partners)}." if partners else "")
    )


def _contact_reason(analysis: Analysis, column: int) -> str:
    numbering = analysis.family.numbering
    distant, labels = numbering.distant_pairs(_PARTNER_SEPARATION)[column], numbering.labels()
    chances = analysis.scores(PREDICTION)[column] * distant
    best = [other for other in np.argsort(-chances)[:5] if chances[other] > _LIKELY]
    if partners := [f"{labels[other]} ({chances[other]:.0%})" for other in best]:
        return f"From the alignment, {labels[column]} is predicted to touch {listed(partners)}."
    return f"The alignment predicts no contact for {labels[column]} beyond its chain neighbours."


def agreements(analysis: Analysis, measures: Sequence[str]) -> dict[str, Agreement]:
    """Each measure's agreement with the mutant table's measurements, or {} if there are none."""
    table = analysis.family.mutants
    if not (table and table.measurement):
        return {}
    return {name: analysis.scored_table.agreement(name, table.fitness) for name in measures}


def agreement_finding(analysis: Analysis, measures: Sequence[str]) -> str:
    """Sentences on how well each measure agrees with the measurements, or "" if there are none."""
    if not (found := agreements(analysis, measures)):
        return ""

    def phrase(name: str, each: Agreement) -> str:
        interval = f" ({each.low:z.2f} to {each.high:z.2f})" * bool(np.isfinite(each.low))
        return f"{worded(each.rho)}{interval} for {name}"

    count = next(iter(found.values())).count
    values = listed([phrase(*each) for each in found.items()])
    said = [f"Spearman's ρ, positive for agreement, is {values}."]
    areas = [
        f"{each.area:.2f} for {name}" for name, each in found.items() if np.isfinite(each.area)
    ]
    if areas:
        said.insert(0, f"The area under the ROC curve is {listed(areas)}.")
    if not any(np.isfinite(each.low) for each in found.values()):
        said.append("So few positions give no interval, and these values could be chance.")
    return " ".join([f"{counted(count, 'scored mutant')} had a measurement.", *said])


def direction_warning(analysis: Analysis, measure: str) -> str:
    """A warning if the measurements clearly run against a measure, and otherwise "".

    The likely cause is that their direction, whether low or high is fitter, is set wrongly.
    """
    table, found = analysis.family.mutants, agreements(analysis, [measure]).get(measure)
    if not (table and table.measurement and found and found.rho * found.count**0.5 < -2.5):
        return ""
    fitter = "low" if table.lower_is_fitter else "high"
    return (
        f"The mutants expected to do most harm measure as the fittest (ρ = {found.rho:.2f}). Check "
        f"the direction of “{shortened(table.measurement)}”: {fitter} values were taken as fitter, "
        "which --lower-is-fitter sets."
    )
