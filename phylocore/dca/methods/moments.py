"""What the methods that match a model's frequencies to the data's have in common."""

import math
from dataclasses import replace

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.dca.counts import block_matrix, pair_blocks
from phylocore.dca.methods.plm import default_penalty
from phylocore.dca.options import FitOptions
from phylocore.domain.arrays import Floats
from phylocore.domain.errors import LimitError
from phylocore.domain.training import Frequencies

_STIFF_MODES = 128
_SMALLEST_RIDGE = 0.05


def smoothed(data: Frequencies) -> Frequencies:
    """The frequencies with one uniformly random sequence added, so that every field is finite."""
    q, share = data.alphabet.size, 1 / (data.size + 1)
    sites = (1 - share) * data.sites + share / q
    return replace(data, sites=sites, pairs=(1 - share) * data.pairs + share / q**2)


def penalty_per_sequence(data: Frequencies, options: FitOptions) -> float:
    """The γ in (mean log-likelihood) − γ·ΣJ², which is plmDCA's penalty divided by Meff.

    It keeps the optimum finite even for frequencies that no distribution has.
    """
    return default_penalty(data.length) * options.regularisation / data.size


def refuse_beyond(max_columns: int, method: str, size: Size, cost: Cost) -> None:
    """Raise a LimitError that names `method` and quotes `cost`, if there are too many columns."""
    if size.length > max_columns:
        raise LimitError(
            f"{method} takes at most {max_columns} columns. These {size.length:,} would need about "
            f"{math.ceil(cost.seconds / 60):,} min and {cost.memory / 1e9:.1f} GB. Trim the "
            "alignment to one domain, or choose plmDCA."
        )


class NewtonSteps:
    """Turns gradients of the likelihood into steps, by the curvature that a Gaussian would have.

    With C the covariance of the letters, that curvature is C for the fields and C⊗C for the
    couplings. A family's clades give C a few large eigenvalues, which would hold plain gradient
    ascent to tiny steps. Only the largest modes are treated one by one, and all the others get the
    curvature of the last of those.
    """

    def __init__(self, data: Frequencies, penalty: float) -> None:
        self._length, self._letters = data.sites.shape
        values, vectors = np.linalg.eigh(data.covariance())
        ridge = max(np.sqrt(2 * penalty), _SMALLEST_RIDGE)
        inverse = (1 / (np.maximum(values[-_STIFF_MODES:], 0) + ridge)).astype(np.float32)
        self._largest, self._excess = inverse[0], inverse - inverse[0]
        self._modes = np.ascontiguousarray(vectors[:, -_STIFF_MODES:])

    def for_fields(self, gradient: Floats) -> Floats:
        """The step in the fields for an (L, q) gradient."""
        return self._solve(gradient.reshape(-1, 1)).reshape(gradient.shape)

    def for_couplings(self, gradient: Floats) -> Floats:
        """The step in the couplings for a (P, q, q) gradient."""
        matrix = block_matrix(gradient, self._length)
        return pair_blocks(self._solve(self._solve(matrix).T), self._letters)

    def _solve(self, matrix: Floats) -> Floats:
        result = (self._modes * self._excess) @ (self._modes.T @ matrix)
        result += self._largest * matrix
        return result
