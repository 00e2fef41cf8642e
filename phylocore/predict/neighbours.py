"""A ranking in which a pair also gains from its neighbours on the map."""

import numpy as np

from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.numbering import Numbering

# Offsets (di, dj) at which a contact makes another likely, up to the map's symmetries: along
# the chain, across a sheet, a turn of a helix away, and along antiparallel helices.
_STENCIL = {
    (0, 1): 1.0,
    (1, 1): 0.5,
    (1, -1): 0.5,
    **dict.fromkeys([(0, 2), (0, 3), (0, 4), (2, -2), (3, -3), (4, -4), (3, -4)], 0.4),
}
_REACH = 4
_SEPARATION = 6
# A neighbour lends at most this many standard deviations, however high it scores.
_MOST_LENT = 4.0
_STRONGEST = 0.3

CONTACTS_METHOD = (
    "Its contacts are that ranking, with each pair raised by the scores around it on the map."
)


def predict_contacts(scores: Floats, haste: Floats, numbering: Numbering) -> Floats:
    """(L, L) scores over their standard deviation, plus the support of their neighbours.

    A stretch with `haste` has patches of high scores that are no contacts, and so gains less.
    """
    counted = _counted(numbering)
    own = scores / (scores[counted].std() or 1.0)
    support = neighbours_support(own, numbering)
    strength = _strength(np.minimum(own, _MOST_LENT)[counted], support[counted])
    return own + strength * support / np.outer(haste, haste)


def _strength(own: Floats, support: Floats) -> float:
    """Neighbours count only as far as they really resemble each other in this family, which
    they do on a folded chain and do not on a random graph."""
    if not (own.std() > 0 and support.std() > 0):
        return 0.0
    # Less what chance could give with so few pairs.
    resemblance = np.corrcoef(own, support)[0, 1] - 2 / len(own) ** 0.5
    return float(np.clip(2 * resemblance, 0, _STRONGEST))


def _counted(numbering: Numbering) -> Mask:
    distant = numbering.distant_pairs(_SEPARATION)
    return distant if distant.any() else numbering.distant_pairs(1)


def neighbours_support(scores: Floats, numbering: Numbering) -> Floats:
    """(L, L) weighted sum of the positive scores around each pair on the map."""
    # Dropped columns and the ends of chains leave room, so that nothing lends across them.
    steps = np.where(np.diff(numbering.chain), _REACH + 1, np.diff(numbering.place))
    place = _REACH + np.append(0, np.cumsum(np.minimum(steps, _REACH + 1)))
    lent = np.zeros((place[-1] + _REACH + 1,) * 2)
    lent[np.ix_(place, place)] = np.clip(scores, 0, _MOST_LENT) * _counted(numbering)
    support = np.zeros(scores.shape)
    for (x, y), weight in _STENCIL.items():
        for di, dj in sorted({(x, y), (y, x), (-x, -y), (-y, -x)}):
            support += weight * lent[np.ix_(place + di, place + dj)]
    np.fill_diagonal(support, 0)
    return support
