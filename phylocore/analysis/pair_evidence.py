"""The evidence for one pair of columns. It is quick enough to compute on demand."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections.paper import PaperPair
from phylocore.analysis.step import Step, given
from phylocore.corrections.frequencies import pair_corrected, site_profile
from phylocore.dca.counts import count_frequencies
from phylocore.domain.arrays import Floats
from phylocore.domain.training import WeightedSequences
from phylocore.evaluate.support import PairSupport, pair_support
from phylocore.phylo.sites import SiteFit


@dataclass(frozen=True, eq=False)
class PairEvidence:
    """One pair's (q, q) connected correlations, and the branches on which both columns changed.

    `observed` counts every sequence once, and `corrected` is the same under a pair correction.
    """

    observed: Floats
    corrected: Floats
    support: PairSupport


def pair_correction(analysis: Analysis, name: str = "pair") -> PaperPair:
    """The named correction if it corrects pairs' frequencies, and otherwise `pair`."""
    correction = analysis.recipe(name).correction
    return correction if isinstance(correction, PaperPair) else pair_correction(analysis)


def evidence_steps(correction: PaperPair) -> list[Step[Any]]:
    """The slow steps that `pair_evidence` needs, so that they can be run beforehand."""
    return [correction.steps.clock, correction.steps.changes, correction.clock, correction.sites]


def pair_evidence(analysis: Analysis, correction: PaperPair, i: int, j: int) -> PairEvidence:
    """The evidence for kept columns `i` and `j`, counted from 0. Only that pair is corrected."""
    alphabet, both, every = analysis.steps.alphabet, [i, j], analysis.get(correction.sites)
    codes = np.ascontiguousarray(analysis.family.alignment.codes[:, both])
    sites = SiteFit(every.omega[both], every.rates[both], every.draws[both])
    fit = analysis.get(correction.pairs_of(given(codes), given(sites)))
    observed = count_frequencies(WeightedSequences(alphabet, codes, np.ones(len(codes))))
    corrected = pair_corrected(site_profile(sites, alphabet), fit)
    support = pair_support(analysis.get(analysis.steps.changes), i, j)
    return PairEvidence(observed.connected()[0], corrected.connected()[0], support)
