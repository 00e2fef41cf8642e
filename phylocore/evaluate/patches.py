"""Strong pairs that no structure explains, grouped into patches where they are close on the map.

Noise gives scattered pairs. Two helices or strands that touch in another conformation, or across an
interface that the structure files lack, give several pairs side by side.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Ints
from phylocore.domain.numbering import Numbering
from phylocore.evaluate.contacts import Reference

# Pairs join if both their ends lie this close along the chain, which is one turn of a helix.
REACH = 4
FEWEST_PAIRS = 3
# A patch needs one pair that ranks in the top L/2 and whose residues lie this many Å apart.
# Otherwise it is weak enough to be noise, or only the edge of a known contact.
CLEARLY_APART = 12.0


@dataclass(frozen=True, eq=False)
class Unexplained:
    """The misses among the best pairs: their columns i < j and their `rank` from 1.

    `patch` numbers the patches from 1, largest first, and is 0 for a pair in none. The pairs come
    in that order, with those in no patch last.
    """

    i: Ints
    j: Ints
    rank: Ints
    patch: Ints

    @property
    def patch_count(self) -> int:
        """The number of patches, which may be 0."""
        return int(self.patch.max(initial=0))

    def bounds(self, patch: int) -> tuple[int, int, int, int]:
        """A patch's first and last i, and its first and last j."""
        i, j = self.i[self.patch == patch], self.j[self.patch == patch]
        return int(i.min()), int(i.max()), int(j.min()), int(j.max())


def find_unexplained(reference: Reference, numbering: Numbering, i: Ints, j: Ints) -> Unexplained:
    """The misses among the ranked pairs `i`, `j` (best first), grouped into patches.

    The reference must come from a structure, since its distances are needed.
    """
    rank = np.flatnonzero(reference.judged[i, j] & ~reference.contact[i, j])
    i, j = i[rank], j[rank]
    is_near = (numbering.separation() <= REACH) & ~numbering.between_chains()
    linked = is_near[np.ix_(i, i)] & is_near[np.ix_(j, j)]
    # Each pair takes the lowest label among its neighbours, until connected pairs share one.
    group = np.arange(len(i))
    while len(i) and (group != (joined := np.where(linked, group, len(i)).min(axis=1))).any():
        group = joined
    sizes = np.bincount(group, minlength=len(i))
    assert reference.distance is not None
    is_core = (reference.distance[i, j] >= CLEARLY_APART) & (rank < len(is_near) / 2)
    chosen = [each for each in np.unique(group[is_core]) if sizes[each] >= FEWEST_PAIRS]
    patch = np.zeros(len(i), int)
    for number, each in enumerate(sorted(chosen, key=lambda each: -sizes[each]), 1):
        patch[group == each] = number
    order = np.lexsort((rank, patch, patch == 0))
    return Unexplained(i[order], j[order], rank[order] + 1, patch[order])
