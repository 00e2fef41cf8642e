"""The results of one repetition of the paper's toy study."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.phylo.rate import RateFit

# The name under which a sample of unrelated sequences, the best case, is listed beside the
# corrections.
FAIR = "unrelated"
# The ranks at which the positive predictive value (PPV) is read. They are multiples of the number
# of true links, so that the curves of different models can be averaged.
PPV_GRID = np.linspace(0.1, 2, 20)
MEASURES = {
    "sites_r": "Correlation of f<sub>i</sub> with the truth",
    "sites_slope": "Slope of f<sub>i</sub> on the truth",
    "pairs_r": "Correlation of f<sub>ij</sub> with the truth",
    "pairs_slope": "Slope of f<sub>ij</sub> on the truth",
    "connected_r": "Correlation of c<sub>ij</sub> with the truth",
    "connected_slope": "Slope of c<sub>ij</sub> on the truth",
    "fields_r": "Correlation of h with the truth",
    "couplings_r": "Correlation of J with the truth",
    "kl": "Symmetrised KL divergence",
    "ppv": "PPV at the number of true links",
    "dca_biased": "Mutant r: DCA, wild types on the tree",
    "dca_fair": "Mutant r: DCA, unrelated wild types",
    "profile_biased": "Mutant r: profile, wild types on the tree",
    "profile_fair": "Mutant r: profile, unrelated wild types",
}


@dataclass(frozen=True, eq=False)
class Outcome:
    """How near one correction came to the true model in one repetition.

    `measures` has the keys of `MEASURES`, and `ppv` an entry for each point of `PPV_GRID`. `dca`
    and `profile` have an entry for each unrelated wild type: the correlation between the true
    energies of its single mutants and those under the DCA model, or under the profile model.
    """

    measures: dict[str, float]
    ppv: Floats
    dca: Floats
    profile: Floats


@dataclass(frozen=True, eq=False)
class Repetition:
    """The results on one simulated family: an outcome for each correction and `FAIR`, and μ's fit.

    `distances` holds the Hamming distance from each unrelated wild type to its nearest leaf.
    """

    outcomes: dict[str, Outcome]
    distances: Floats
    rate: RateFit


def values_of(repetitions: list[Repetition], measure: str) -> dict[str, Floats]:
    """For each correction, the value that one of the `MEASURES` took in every repetition."""
    names = repetitions[0].outcomes
    return {
        name: np.array([run.outcomes[name].measures[measure] for run in repetitions])
        for name in names
    }
