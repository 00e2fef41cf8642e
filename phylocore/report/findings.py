"""Results in a sentence, for pages, the report and the terminal."""

import math
from collections.abc import Sequence

import numpy as np

from phylocore.analysis.api import Analysis, recommended
from phylocore.analysis.tables import substitutions
from phylocore.domain.arrays import Floats
from phylocore.domain.family import Family
from phylocore.evaluate.contacts import agreement


def contact_finding(analysis: Analysis, corrections: Sequence[str]) -> str:
    count, reference = analysis.top_count, analysis.reference
    if reference and not math.isnan(reference.random_precision):
        found = {name: analysis.precision(name, count) for name in corrections}
        shares = [
            f"{found[name]:.0%} under {name}" for name in sorted(found, key=lambda n: -found[n])
        ]
        return (
            f"Of the top {count} pairs, {reference.kind} make up {_listed(shares)}; chance would "
            f"give {reference.random_precision:.0%}."
        )
    best = recommended(corrections)
    shares = [
        f"{agreement(analysis.scores(best), analysis.scores(name), analysis.counted, count):.0%} "
        f"with {name}"
        for name in corrections
        if name != best
    ]
    if not shares:
        return f"The pairs are ranked by {best}, with no structure to check them against."
    return (
        f"With no structure to check against, go by {best}. "
        f"Of its top {count} pairs it shares {_listed(shares)}."
    )


def mutation_finding(family: Family, correction: str, energies: Floats) -> str:
    possible, labels = substitutions(family), family.numbering.labels()
    columns = np.flatnonzero(possible.any(axis=1))
    if not len(columns):
        return "The query has no residue in the kept columns, and so no mutants."
    order = columns[np.argsort((energies * possible).sum(axis=1)[columns])]
    sensitive, tolerant = (_listed([labels[k] for k in end[:3]]) for end in (order[::-1], order))
    return f"Under {correction}, mutations do most harm at {sensitive}, and least at {tolerant}."


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def duration(seconds: float) -> str:
    """An estimate, no more exact than it deserves."""
    if seconds < 1.5:
        return "about a second"
    for unit, size, most in (("seconds", 1, 90), ("minutes", 60, 90)):
        if seconds < size * most:
            return f"about {seconds / size:.0f} {unit}"
    return f"about {seconds / 3600:.0f} hours"
