"""The paper's toy study (section 3), one repetition at a time.

Each repetition simulates a family from a known Potts model, and measures how well each correction
recovers that model.
"""

from dataclasses import replace

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.analysis.settings import Settings
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.compute.work import SERIAL, Work
from phylocore.dca.gibbs import sample_sequences
from phylocore.domain.arrays import Codes
from phylocore.domain.training import Frequencies
from phylocore.evaluate.contacts import ppv_curve
from phylocore.evaluate.correlation import pearson
from phylocore.evaluate.repetition import FAIR, PPV_GRID, Outcome, Repetition
from phylocore.evaluate.truth import (
    distances_to_nearest,
    mutant_correlations,
    slope,
    symmetrised_kl,
)
from phylocore.simulate.design import Simulation
from phylocore.simulate.family import simulate

STUDIED = ("naive", "reweighted", "site", "pair", "tree")
SWEPT_BRANCHES = (1.0, 2.0, 3.0, 5.0, 10.0, float("inf"))
RUNS_PER_MODEL = 3
_WILD_TYPES, _KL_SAMPLE = 1000, 1000


def repetition_steps(design: Simulation, count: int) -> list[Step[Repetition]]:
    """The stored steps of `count` repetitions of the simulation, each with its own seed.

    Results depend much on the true model, so a new one is drawn every `RUNS_PER_MODEL` repetitions.
    """
    seconds = (
        1.5 * (design.length / 25) ** 2 * (design.letters / 4) * (0.7 + design.leaves / 14_000)
    )
    designs = (
        replace(
            design, model_seed=design.model_seed + run // RUNS_PER_MODEL, seed=design.seed + run
        )
        for run in range(count)
    )
    return [
        Step(repeat, each).stored("Repeating the simulation", Cost(seconds)) for each in designs
    ]


def repeat(design: Simulation, work: Work = SERIAL) -> Repetition:
    """One repetition: simulate a family, and compare each `STUDIED` correction with the truth.

    Unrelated sequences from the same model are analysed too, as the best case, under the name
    `FAIR`.
    """
    runner, settings = Runner(threads=work.threads), Settings(seed=design.seed)
    biased = Analysis(simulate(design).as_family(), settings, runner)
    unrelated = simulate(
        replace(design, mutations_per_branch=float("inf"), seed=design.seed + 10**6)
    )
    fair = Analysis(unrelated.as_family(), settings, runner)
    true_sample = sample_sequences(
        unrelated.model, _WILD_TYPES, design.seed + 2 * 10**6, work.silent()
    )
    leaves, true = biased.family.alignment.codes, biased.get(biased.steps.true_frequencies)
    wild_types = leaves[:: -(-len(leaves) // _WILD_TYPES)], true_sample
    outcomes = {}
    for name, analysis, correction in [
        *((name, biased, name) for name in STUDIED),
        (FAIR, fair, "naive"),
    ]:
        outcomes[name] = _outcome(analysis, correction, true, *wild_types)
        work.report(len(outcomes) / (len(STUDIED) + 1))
    return Repetition(
        outcomes, distances_to_nearest(true_sample, leaves).astype(float), biased.rate()
    )


def _outcome(
    analysis: Analysis, correction: str, true: Frequencies, leaves: Codes, unrelated: Codes
) -> Outcome:
    """The measures of one correction against the truth.

    `leaves` and `unrelated` are the wild types whose mutants are scored: sequences from the tree,
    and independent samples of the true model.
    """
    assert analysis.family.truth and analysis.reference
    truth, data = analysis.family.truth.in_zero_sum_gauge(), analysis.frequencies(correction)
    model = analysis.model(correction)
    profile = analysis.with_settings(inference="profile").model(correction)
    measures: dict[str, float] = {}
    for name, exact, found in (
        ("sites", true.sites, data.sites),
        ("pairs", true.pairs, data.pairs),
        ("connected", true.connected(), data.connected()),
    ):
        measures |= {f"{name}_r": pearson(exact, found), f"{name}_slope": slope(exact, found)}
    sample = analysis.get(analysis.recipe(correction).samples(_KL_SAMPLE)).codes
    measures |= {
        "fields_r": pearson(truth.fields, model.fields),
        "couplings_r": pearson(truth.couplings, model.couplings),
        "kl": symmetrised_kl(truth, unrelated, model, sample),
        "ppv": analysis.precision(correction, analysis.top_count),
    }
    by_wild_type = {}
    for kind, fitted in (("dca", model), ("profile", profile)):
        by_wild_type[kind] = mutant_correlations(fitted, truth, unrelated)
        measures[f"{kind}_fair"] = float(by_wild_type[kind].mean())
        measures[f"{kind}_biased"] = float(mutant_correlations(fitted, truth, leaves).mean())
    curve = ppv_curve(analysis.scores(correction), analysis.reference)[0]
    ppv = np.interp(PPV_GRID * analysis.top_count, np.arange(1, len(curve) + 1), curve)
    return Outcome(measures, ppv, by_wild_type["dca"], by_wild_type["profile"])
