"""Ranked pairs, and how they compare with known contacts."""

from dataclasses import dataclass

import numpy as np

from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats, Ints, Mask, upper
from phylocore.domain.family import Family
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True)
class ContactDefinition:
    """Residues touch when their `atoms` ("heavy" or "beta") lie within `cutoff` Å. Pairs in
    one chain count when they are at least `separation` columns apart, or never if only those
    `between_chains` are wanted."""

    atoms: str = "heavy"
    cutoff: float = 8.0
    separation: int = 6
    between_chains: bool = False

    def counted(self, numbering: Numbering) -> Mask:
        if self.between_chains:
            return numbering.between_chains()
        return numbering.distant_pairs(self.separation)


@dataclass(frozen=True, eq=False)
class Reference:
    """(L, L) tables. Pairs that are not `judged` count neither as hits nor as misses: those
    with no residue, those too close in the chain, and those that touch only `between_copies`
    of a chain. `kind` is "contacts", "base pairs" or "true links"."""

    kind: str
    contact: Mask
    judged: Mask
    between_copies: Mask
    distance: Floats | None = None

    @property
    def random_precision(self) -> float:
        return float(self.contact[self.judged].mean()) if self.judged.any() else float("nan")


def find_reference(family: Family, definition: ContactDefinition) -> Reference | None:
    """From the structure, else the simulation's truth, else the alignment's base pairs."""
    distant = definition.counted(family.numbering)
    nowhere = np.zeros_like(distant)
    if family.structure:
        distances = getattr(family.structure, definition.atoms)
        contact = distances.within < definition.cutoff
        between = (distances.between_copies < definition.cutoff) & ~contact
        judged = distant & ~np.isnan(distances.within) & ~between
        return Reference("contacts", contact, judged, between, distances.within)
    if family.truth:
        return Reference("true links", true_links(family.truth), distant, nowhere)
    if family.base_pairs is not None:
        paired = nowhere.copy()
        paired[tuple(family.base_pairs.T)] = True
        return Reference("base pairs", paired | paired.T, distant, nowhere)
    return None


def true_links(model: PottsModel) -> Mask:
    """The coupled pairs or, for a model fitted to real data, where all are, the strongest L."""
    norms = frobenius_norms(model.in_zero_sum_gauge())
    if not upper(norms > 1e-6).all() or model.length < 4:
        return norms > 1e-6
    scores = average_product_corrected(norms)
    return scores >= np.sort(upper(scores))[-model.length]


def ranked_pairs(scores: Floats, eligible: Mask) -> tuple[Ints, Ints]:
    """Columns i < j of the eligible pairs, best first."""
    i, j = np.nonzero(np.triu(eligible, 1))
    order = np.argsort(-scores[i, j], kind="stable")
    return i[order], j[order]


def ppv_curve(scores: Floats, reference: Reference) -> Floats:
    """The share of contacts among the first 1, 2, 3, … judged pairs."""
    hits = reference.contact[ranked_pairs(scores, reference.judged)]
    return np.cumsum(hits) / np.arange(1, len(hits) + 1)


def precision(scores: Floats, reference: Reference, count: int) -> float:
    """PPV of the best `count` pairs; NaN if no pair can be judged."""
    curve = ppv_curve(scores, reference)[: max(count, 1)]
    return float(curve[-1]) if len(curve) else float("nan")


def agreement(first: Floats, second: Floats, eligible: Mask, count: int) -> float:
    """The share of one ranking's best `count` pairs that are among the other's."""
    tops = [
        set(np.ravel_multi_index(ranked_pairs(scores, eligible), scores.shape)[:count].tolist())
        for scores in (first, second)
    ]
    return len(tops[0] & tops[1]) / max(len(tops[0]), 1)
