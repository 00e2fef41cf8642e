"""The results of one repetition of the paper's toy study."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.phylo.rate import RateFit

# A sample of unrelated sequences, the best case, stands under this name beside the corrections.
FAIR = "unrelated"
# Where PPV is read, as multiples of the number of true links, so that models can be pooled.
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
    """Of one correction. `dca` and `profile` hold the mutant correlation of each unrelated
    wild type."""

    measures: dict[str, float]
    ppv: Floats
    dca: Floats
    profile: Floats


@dataclass(frozen=True, eq=False)
class Repetition:
    """`distances` are from each unrelated wild type to its nearest leaf."""

    outcomes: dict[str, Outcome]
    distances: Floats
    rate: RateFit


def values_of(repetitions: list[Repetition], measure: str) -> dict[str, Floats]:
    """One value for each repetition, by correction."""
    names = repetitions[0].outcomes
    return {
        name: np.array([run.outcomes[name].measures[measure] for run in repetitions])
        for name in names
    }
