"""Corrections that keep the real sequences and only weigh them."""

from phylocore.compute.cost import Cost, Size
from phylocore.compute.matches import count_neighbours
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Floats


def identity_weights(codes: Codes, identity: float = 0.8, work: Work = SERIAL) -> Floats:
    """The (M,) weights 1/n, where n rows match a row in at least `identity` of its columns.

    n includes the row itself. A gap counts as a letter.
    """
    return 1 / count_neighbours(codes, identity, work)


def scaled_to_match(weights: Floats, others: Floats) -> Floats:
    """`weights`, scaled to have the same sum as `others`."""
    return weights * (others.sum() / weights.sum())


def identity_cost(size: Size) -> Cost:
    """The estimated cost of `identity_weights`."""
    return Cost(size.depth**2 * (5e-10 + 4e-12 * size.length), 4 * size.cells + size.depth**2 / 128)
