"""Results in a sentence, for pages, the report and the terminal."""

from collections.abc import Sequence

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import CORRECTIONS
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.recipe import NO_COUPLINGS
from phylocore.analysis.request import Request
from phylocore.domain.pairing import Pairing
from phylocore.evaluate.contacts import Precision, Reference, agreement, top_pairs
from phylocore.evaluate.noise import has_too_little_data
from phylocore.evaluate.probabilities import LONG_RANGE, best_probabilities, long_range_pairs
from phylocore.evaluate.spectrum import Spectrum
from phylocore.evaluate.verdict import too_little_data
from phylocore.formats.notes import counted, listed
from phylocore.report.mutant_findings import agreement_finding, table_finding

# The largest eigenvalue of unrelated sequences stays under this multiple of the largest that
# the Marchenko–Pastur law predicts.
_A_TAIL = 1.2
_UNSURE_PAIRING = 0.5
NETWORK_CAVEAT = (
    "These probabilities come from a network that has learned what folds look like, so they are no "
    "merit of a correction, and no proof that a pair coevolves."
)


def main_findings(request: Request, analysis: Analysis) -> list[str]:
    """The paragraphs that the report opens with, and that `phylocore run` prints."""
    answers = analysis.answers(request.corrections)
    if caution := data_caution(analysis):
        return [caution]
    findings = [contact_finding(analysis, request.corrections)]
    if answers.predicts_contacts:
        said = [prediction_finding(analysis), long_range_finding(analysis), NETWORK_CAVEAT]
        findings.append(" ".join(filter(None, said)))
    if analysis.family.structure and answers.compared:
        findings.append(patch_finding(analysis, answers.recommended))
    if pairing := analysis.family.pairing:
        findings.append(pairing_finding(pairing))
    if analysis.family.mutants:
        findings.append(table_finding(analysis))
    if agreement := agreement_finding(analysis, answers.measures):
        findings.append(agreement)
    if request.evidence:
        findings.append(" ".join(analysis.verdict(request.corrections).sentences()))
        if answers.compared and analysis.family.numbering.is_complex:
            findings.append(
                analysis.get(analysis.recipe(answers.recommended).interaction).sentence()
            )
    return findings


def pairing_finding(pairing: Pairing) -> str:
    """Sentences on how far the pairing of two alignments' rows can be trusted."""
    chosen = pairing.confidence[pairing.had_a_choice]
    total = counted(len(pairing.confidence), "pair")
    if not len(chosen):
        return f"The two alignments gave {total} of rows, with no paralogues to choose among."
    said = f"Of {total} of rows, {len(chosen):,} were chosen among paralogues. "
    if chosen.mean() < _UNSURE_PAIRING:
        return said + (
            f"Their mean confidence is only {chosen.mean():.2f}, which unrelated families reach "
            "too, so most may be wrong."
        )
    return (
        said
        + f"If the families do interact, expect about {chosen.mean():.0%} of those to be right."
    )


def tree_origin(analysis: Analysis) -> str:
    """A sentence on where the tree comes from, as far as is known without computing anything."""
    if not analysis.family.tree:
        return "No tree was given, so one is inferred."
    if analysis.has(analysis.steps.kinship) and analysis.tree_was_replaced():
        return "The given tree does not fit, so one is inferred."
    return "The tree was given."


def data_caution(analysis: Analysis) -> str:
    """A warning to show in place of any finding if the family is too small, and otherwise ""."""
    effective = analysis.effective_sequences()
    if has_too_little_data(effective):
        return too_little_data(analysis.steps.size.depth, effective)
    return ""


def contact_finding(analysis: Analysis, corrections: Sequence[str]) -> str:
    """Sentences that compare the corrections' top pairs, under the same method and score.

    They give each one's precision if contacts are known, and otherwise how far the rankings
    overlap.
    """
    answers, count, reference = (
        analysis.answers(corrections),
        analysis.top_count,
        analysis.reference,
    )
    names, best = answers.compared, answers.recommended
    if not names:
        return NO_COUPLINGS
    if reference and reference.judged.any():
        checks = {name: analysis.check(name, count) for name in names}
        order = sorted(names, key=lambda name: (-checks[name].hits, CORRECTIONS[name].rank))
        shares_of = listed([f"{checks[name].share:.0%} under {name}" for name in order])
        sentences = [
            f"Of the top {checks[best].judged} pairs, {reference.kind} make up {shares_of}; chance "
            f"would give {reference.random_precision:.0%}.",
            _skipped({name: checks[name].skipped for name in order}),
            _lead(analysis, reference, *order[:2]) if len(order) > 1 else "",
        ]
        return " ".join(filter(None, sentences))
    shares = [
        f"{agreement(analysis.scores(best), analysis.scores(name), analysis.counted, count):.0%} "
        f"with {name}"
        for name in names
        if name != best
    ]
    if not shares:
        return f"The pairs are ranked by {best}, with no structure to check them against."
    return (
        "With no structure to check against, the corrections can only be set beside each other. "
        f"Of its top {count} pairs, {best} shares {listed(shares)}."
    )


def prediction_finding(analysis: Analysis, count: int = 100) -> str:
    """Sentences on how many of the best `count` predicted contacts should be, and are, right."""
    probabilities, reference = analysis.scores(PREDICTION), analysis.casp_reference
    eligible = analysis.predicted_pairs
    if not len(best := best_probabilities(probabilities, eligible, count)):
        return "No pair lies far enough apart in the chain to count."
    said = f"Expect about {best.sum():.0f} of the top {len(best):,} predicted contacts to be right."
    if len(best) == 1:
        said = f"The top predicted contact has a probability of {best[0]:.0%}."
    is_model = analysis.family.structure and analysis.family.structure.has_doubts
    structure = "The structure" + ", itself a prediction," * bool(is_model)
    if len(analysis.family.structures) > 1:
        structure = "The set of structures"
    if not reference:
        return said
    pairs = top_pairs(probabilities, eligible, None, count)
    judged = reference.judged[pairs]
    hits = (reference.contact[pairs] & judged).sum()
    if judged.all():
        return f"{said} {structure} confirms {hits:,}."
    if not judged.any():
        return f"{said} {structure} can judge none of them."
    return (
        f"{said} {structure} can judge {judged.sum():,} of them, and confirms {hits:,} where "
        f"{best[judged].sum():.0f} were expected."
    )


def patch_finding(analysis: Analysis, name: str, count: int | None = None) -> str:
    """Sentences on which of a ranking's best pairs each structure explains, and which none does.

    A patch is a cluster of unexplained pairs on the map. The family must have a structure.
    """
    found, labels = analysis.unexplained_pairs(name, count), analysis.family.numbering.labels()
    witnesses, pairs = analysis.reference_of(name).witnesses, analysis.best_pairs(name, count)
    whose = "the prediction" if name == PREDICTION else name
    said = f"Of the top pairs of {whose}, the structure leaves {len(found.i):,} unexplained."
    if witnesses:
        touch = np.array([witness.contact[pairs] for witness in witnesses])
        alone = zip(witnesses, (touch & (touch.sum(axis=0) == 1)).sum(axis=1), strict=True)
        each = listed([f"{own:,} only in {witness.name}" for witness, own in alone])
        said = (
            f"Of the top pairs of {whose}, {(touch.sum(axis=0) > 1).sum():,} touch in more than "
            f"one structure, {each}. That leaves {len(found.i):,} unexplained."
        )
    if not found.patch_count:
        return said + " No patch of them stands out on the map." * bool(len(found.i))
    first, last, start, end = (labels[column] for column in found.bounds(1))
    return (
        f"{said} Of these, {(found.patch > 0).sum():,} lie together in "
        f"{counted(found.patch_count, 'patch', 'patches')}. Patch 1 joins {first}–{last} with "
        f"{start}–{end}. A patch can mean another conformation or an interface between copies, but "
        "also a badly aligned stretch or chance."
    )


def long_range_finding(analysis: Analysis) -> str:
    """Sentences on the expected precision of long-range pairs, or "" if the chain has none."""
    if (expected := analysis.expected_precision()) is None:
        return ""
    count = min(analysis.steps.size.length, long_range_pairs(analysis.family.numbering).sum() // 2)
    return (
        f"Pairs {LONG_RANGE} or more apart in the chain are the hardest, and say most about the "
        f"fold. Of the best {count:,} of those, expect {expected:.0%} to be right."
    )


def hits_phrase(check: Precision) -> str:
    """A phrase such as "62% hits", with the number of skipped pairs if there are any."""
    if not check.judged:
        return "no pair that can be checked"
    skipped = f" ({check.skipped:,} skipped)"
    return f"{check.share:.0%} hits{skipped * bool(check.skipped)}"


def _skipped(counts: dict[str, int]) -> str:
    if not any(counts.values()):
        return ""
    each = listed([f"{count:,} under {name}" for name, count in counts.items()])
    return f"Pairs that the structure cannot judge were skipped on the way: {each}."


def _lead(analysis: Analysis, reference: Reference, first: str, second: str) -> str:
    """A sentence on whether `first` beats `second`, by a sign test on the hits of only one."""
    hits = []
    for name in (first, second):
        i, j = top_pairs(analysis.scores(name), reference.counted, reference, analysis.top_count)
        hit = reference.contact[i, j] & reference.judged[i, j]
        hits.append(set(zip(i[hit].tolist(), j[hit].tolist(), strict=True)))
    lead, disputed = len(hits[0]) - len(hits[1]), len(hits[0] ^ hits[1])
    if not lead:
        return f"With the same method and score, {first} and {second} are level."
    size = "more than chance explains" if lead > 2 * disputed**0.5 else "which could be chance"
    by = counted(lead, "pair")
    return f"With the same method and score, {first} leads {second} by {by}, {size}."


def uncoupled_finding(spectrum: Spectrum) -> str:
    """A sentence on whether phylogeny or chance made the map of a simulation with no couplings.

    `spectrum` is that of the uncorrected frequencies.
    """
    if spectrum.largest > _A_TAIL * spectrum.marchenko_pastur().max(initial=0):
        return "No columns are coupled: this map and the spectrum's tail come from phylogeny."
    return (
        "No columns are coupled, and the sequences are as good as unrelated: the spectrum has no "
        "tail, and this map is chance."
    )


def duration(seconds: float) -> str:
    """A rounded estimate of time in words, such as "about 3 minutes"."""
    if seconds < 1.5:
        return "about a second"
    for unit, size, most in (("seconds", 1, 90), ("minutes", 60, 90)):
        if seconds < size * most:
            return f"about {seconds / size:.0f} {unit}"
    return f"about {seconds / 3600:.0f} hours"
