"""A lesson in why DCA is called direct: a short chain of coupled columns, scored in two ways."""

from dataclasses import dataclass

import numpy as np

from phylocore.dca.counts import count_frequencies
from phylocore.dca.information import direct_information, mutual_information
from phylocore.dca.methods.plm import fit_plm
from phylocore.dca.options import FitOptions
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Floats, upper
from phylocore.domain.potts import PottsModel
from phylocore.simulate.sampling import FAIR_SAMPLE, sample_model

LENGTH = 4


@dataclass(frozen=True, eq=False)
class ChainScores:
    """Two (P,) scores for the chain's pairs i < j, in row order.

    Only neighbours in the chain are coupled, so any other pair's correlation is indirect.
    """

    mutual_information: Floats
    direct_information: Floats


def score_chain(strength: float) -> ChainScores:
    """Score a chain of `LENGTH` columns whose neighbours favour equal letters by `strength`.

    The sequences are sampled independently, so that phylogeny plays no part.
    """
    linked = upper(np.eye(LENGTH, k=1, dtype=np.float32))
    couplings = strength * linked[:, None, None] * np.eye(4, dtype=np.float32)
    sample = sample_model(
        PottsModel(Alphabet.of("ABCD"), np.zeros((LENGTH, 4)), couplings), FAIR_SAMPLE, 0
    )
    frequencies = count_frequencies(sample)
    direct = direct_information(fit_plm(sample, FitOptions()), frequencies)
    return ChainScores(upper(mutual_information(frequencies)), upper(direct))
