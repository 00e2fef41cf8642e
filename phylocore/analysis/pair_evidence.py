"""A close look at one pair of columns. It takes a moment, so it is not stored."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import PaperPair
from phylocore.analysis.step import Step
from phylocore.corrections.frequencies import pair_corrected, site_profile
from phylocore.dca.counts import count_frequencies
from phylocore.domain.arrays import Floats
from phylocore.domain.training import WeightedSequences
from phylocore.evaluate.support import PairSupport, pair_support
from phylocore.phylo.pairs import fit_pairs
from phylocore.phylo.sites import SiteFit


@dataclass(frozen=True, eq=False)
class PairEvidence:
    """(q, q) connected correlations, as counted and under the paper's pair correction."""

    observed: Floats
    corrected: Floats
    support: PairSupport


def evidence_steps(analysis: Analysis) -> list[Step[Any]]:
    return [analysis.steps.clock, analysis.steps.sites, analysis.steps.changes]


def pair_evidence(analysis: Analysis, i: int, j: int) -> PairEvidence:
    clock, all_sites, changes = map(analysis.get, evidence_steps(analysis))
    alphabet, recipe, both = analysis.steps.alphabet, PaperPair(analysis.steps), [i, j]
    codes = np.ascontiguousarray(analysis.family.alignment.codes[:, both])
    sites = SiteFit(all_sites.omega[both], all_sites.rates[both], all_sites.draws[both])
    fit = fit_pairs(codes, clock, sites, pseudocount=recipe.pseudocount, steps=recipe.em_steps)
    observed = count_frequencies(WeightedSequences(alphabet, codes, np.ones(len(codes))))
    corrected = pair_corrected(site_profile(sites, alphabet), fit)
    return PairEvidence(
        observed.connected()[0], corrected.connected()[0], pair_support(changes, i, j)
    )
