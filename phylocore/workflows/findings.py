"""Results in a sentence, for pages, the report and the terminal."""

import math
from collections.abc import Sequence

from phylocore.analysis.api import Analysis, recommended
from phylocore.evaluate.contacts import agreement


def contact_finding(analysis: Analysis, corrections: Sequence[str]) -> str:
    count, reference = analysis.top_count, analysis.reference
    if reference and not math.isnan(reference.random_precision):
        found = {name: analysis.precision(name, count) for name in corrections}
        shares = [f"{found[name]:.0%} under {name}" for name in sorted(found, key=lambda n: -found[n])]
        return (
            f"Of the top {count} pairs, {reference.kind} make up {_listed(shares)}; chance would "
            f"give {reference.random_precision:.0%}."
        )
    best = recommended(corrections)
    shares = [
        f"{agreement(analysis.scores(best), analysis.scores(name), analysis.counted, count):.0%} with {name}"
        for name in corrections
        if name != best
    ]
    if not shares:
        return f"The pairs are ranked by {best}, with no structure to check them against."
    return f"With no structure to check against, go by {best}. Of its top {count} pairs it shares {_listed(shares)}."


def _listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
