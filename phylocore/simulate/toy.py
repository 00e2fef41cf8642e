"""The paper's toy model (Eq. 18 to 20)."""

from string import ascii_uppercase

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import pair_count
from phylocore.domain.potts import PottsModel
from phylocore.simulate.design import Simulation

_FIELD_SPREAD = 0.6
_RELATIVE_COUPLING_SPREAD = 0.25  # the paper's 0.2 at its mean of 0.8


def toy_model(design: Simulation) -> PottsModel:
    """A Potts model with random fields, and random links that favour equal letters.

    It is in the zero-sum gauge. The couplings of a pair that is not linked are exactly zero.
    """
    rng = np.random.default_rng(design.model_seed)
    pairs = pair_count(design.length)
    fields = rng.normal(0, _FIELD_SPREAD, (design.length, design.letters))
    linked = rng.random(pairs) < design.degree / design.length
    strengths = linked * design.coupling * rng.normal(1, _RELATIVE_COUPLING_SPREAD, pairs)
    couplings = np.multiply.outer(strengths, np.eye(design.letters), dtype=np.float32)
    alphabet = Alphabet.of(ascii_uppercase[: design.letters])
    return PottsModel(alphabet, fields, couplings).in_zero_sum_gauge()
