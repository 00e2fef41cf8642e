"""The table of corrections. An entry here appears in the app, commands and report."""

from collections.abc import Sequence

from phylocore.analysis.corrections.base import Correction
from phylocore.analysis.corrections.on_tree import OnTree
from phylocore.analysis.corrections.paper import Pair, PaperPair, Site
from phylocore.analysis.corrections.weighing import Naive, Reweighted

CORRECTIONS: dict[str, type[Correction]] = {
    correction.title: correction
    for correction in (Naive, Reweighted, Site, Pair, PaperPair, OnTree)
}


def recommended(corrections: Sequence[str]) -> str:
    """The one of the named corrections that the project's benchmarks rank best."""
    return min(corrections, key=lambda name: CORRECTIONS[name].rank)
