"""Contact scores, which give each pair of columns one number, and the table that lists them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from phylocore.dca.information import direct_information, mutual_information
from phylocore.domain import citations
from phylocore.domain.arrays import Floats, Ints, square
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies, Profile


def frobenius_norms(model: PottsModel) -> Floats:
    """The (L, L) norms of a model's couplings, without the gap. Assumes the zero-sum gauge."""
    letters = model.alphabet.residues
    couplings = model.couplings[:, letters, letters]
    return square(np.sqrt(np.einsum("pab,pab->p", couplings, couplings), dtype=float), model.length)


def average_product_corrected(scores: Floats, chain: Ints | None = None) -> Floats:
    """The (L, L) scores, less what each two columns' mean scores predict (APC).

    `chain` (L,) gives each column's chain. The pairs within each chain, and those between each two
    chains, are corrected separately.
    """
    chain = np.zeros(len(scores), int) if chain is None else chain
    corrected = np.zeros(scores.shape)
    for first in np.unique(chain):
        for second in np.unique(chain):
            part = np.ix_(chain == first, chain == second)
            block = scores[part]
            if block.sum() > 0:
                # A chain's block with itself has an empty diagonal, which the means skip.
                skip = len(block) / (len(block) - 1) if first == second else 1
                expected = np.outer(block.sum(axis=1), block.sum(axis=0)) / block.sum()
                corrected[part] = block - skip * expected
    np.fill_diagonal(corrected, 0)
    return (corrected + corrected.T) / 2  # rounding can differ between the two halves


@dataclass(frozen=True)
class Score:
    """A way to score pairs of columns, as an entry of `SCORES`.

    `compute` gets one argument of each type in `takes`, and returns an (L, L) matrix. `summary` is
    the help text. `phrase` ends the sentence "Pairs were ranked by …" in the report, which cites
    `source`.
    """

    title: str
    summary: str
    phrase: str
    takes: tuple[type, ...]
    compute: Callable[..., Floats]
    source: str = ""


SCORES = {
    "frobenius": Score(
        "Frobenius norm",
        "The size of a pair's couplings.",
        "the Frobenius norm of their couplings in the zero-sum gauge",
        (PottsModel,),
        frobenius_norms,
    ),
    "di": Score(
        "Direct information",
        "The mutual information that a pair's couplings would cause alone.",
        "direct information",
        (PottsModel, Profile),
        direct_information,
        citations.WEIGT,
    ),
    "mi": Score(
        "Mutual information",
        "A baseline that uses no model, and so also reports pairs that are linked indirectly.",
        "the mutual information of the corrected frequencies, which uses no model",
        (Frequencies,),
        mutual_information,
    ),
}
