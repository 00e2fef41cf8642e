import numpy as np
import pytest

from phylocore.domain.alphabet import PROTEIN
from phylocore.evaluate.contacts import Reference
from phylocore.evaluate.patches import find_unexplained
from tests.stock import family_of, random_codes

LADDER = [(5, 50), (9, 46), (13, 42)]  # Its ends are joined only through its middle.


def patches(pairs, apart=20.0, chain=None):
    distance, everywhere = np.full((60, 60), apart), np.ones((60, 60), bool)
    distance[0] = 5
    reference = Reference("contacts", distance < 8, everywhere, everywhere, ~everywhere, distance)
    numbering = family_of(random_codes(2, 60, 21), PROTEIN, chain=chain).numbering
    found = find_unexplained(reference, numbering, *np.array(pairs).T)
    return [(i, j, patch) for i, j, patch in zip(found.i, found.j, found.patch, strict=True)]


def test_misses_that_lie_together_are_numbered_largest_first():
    block = [(20, 30), (21, 30), (21, 31), (22, 33)]
    found = patches([(0, 20), (2, 12), *LADDER, *block, (40, 55), (41, 55)])
    loose = [(2, 12, 0), (40, 55, 0), (41, 55, 0)]
    assert found == [*((*pair, 1) for pair in block), *((*pair, 2) for pair in LADDER), *loose]


@pytest.mark.parametrize(
    "case",
    [
        {"pairs": LADDER, "apart": 10.0},
        {"pairs": [(0, j) for j in range(20, 55)] + LADDER},
        {"pairs": LADDER, "chain": np.repeat([0, 1], [44, 16])},
    ],
    ids=["near misses", "weak pairs", "across the end of a chain"],
)
def test_what_is_no_patch(case):
    assert patches(**case) == [(*pair, 0) for pair in LADDER]
