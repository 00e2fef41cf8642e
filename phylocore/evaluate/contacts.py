"""Ranked pairs, and how they compare with known contacts."""

import re
from dataclasses import dataclass

import numpy as np

from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats, Ints, Mask, upper
from phylocore.domain.family import Family
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel


@dataclass(frozen=True)
class ContactDefinition:
    """What counts as a contact, and which pairs are ranked.

    Two residues touch when their `atoms` ("heavy" or "beta") lie within `cutoff` Å. A pair in one
    chain is ranked if it is at least `separation` columns apart. With `between_chains`, only the
    pairs that join two chains are ranked.
    """

    atoms: str = "heavy"
    cutoff: float = 8.0
    separation: int = 6
    between_chains: bool = False

    def counted(self, numbering: Numbering) -> Mask:
        """The (L, L) mask of the pairs that a ranking lists."""
        if self.between_chains:
            return numbering.between_chains()
        return numbering.distant_pairs(self.separation)


@dataclass(frozen=True, eq=False)
class Witness:
    """The (L, L) distances in Å, and the contacts, in one of a family's several structures.

    `name` comes from the file's name, and is unique within a `Reference`.
    """

    name: str
    distance: Floats
    contact: Mask


@dataclass(frozen=True, eq=False)
class Reference:
    """The known contacts that a ranking is checked against, as (L, L) tables.

    `kind` is "contacts", "base pairs" or "true links". `counted` marks the pairs that a ranking
    lists, and `judged` those of them that can be a hit or a miss. A pair is not judged if the
    structure lacks one of its residues, or if it touches only `between_copies` of a chain.

    `distance` is in Å, and None without a structure. With several structures it is the least over
    all of them, and `witnesses` holds each structure's own tables.
    """

    kind: str
    contact: Mask
    counted: Mask
    judged: Mask
    between_copies: Mask
    distance: Floats | None = None
    witnesses: tuple[Witness, ...] = ()

    @property
    def random_precision(self) -> float:
        """The share of the judged pairs that are contacts; NaN if no pair is judged."""
        return float(self.contact[self.judged].mean()) if self.judged.any() else float("nan")


def find_reference(family: Family, definition: ContactDefinition) -> Reference | None:
    """The family's known contacts, or None if it has none.

    They come from its structures, or else from a simulation's true model, or else from the base
    pairs that the alignment gives.
    """
    distant = definition.counted(family.numbering)
    nowhere = np.zeros_like(distant)
    if family.structures:
        tables = [getattr(structure, definition.atoms) for structure in family.structures]
        least = np.fmin.reduce([each.within for each in tables])
        contact = least < definition.cutoff
        copies = np.fmin.reduce([each.between_copies for each in tables])
        between = (copies < definition.cutoff) & ~contact
        judged = distant & ~np.isnan(least) & ~between
        names = _short_names([structure.name for structure in family.structures])
        witnesses = tuple(
            Witness(name, each.within, each.within < definition.cutoff)
            for name, each in zip(names, tables, strict=True)
            if len(tables) > 1
        )
        return Reference("contacts", contact, distant, judged, between, least, witnesses)
    if family.truth:
        return Reference("true links", true_links(family.truth), distant, distant, nowhere)
    if family.base_pairs is not None:
        paired = nowhere.copy()
        paired[tuple(family.base_pairs.T)] = True
        return Reference("base pairs", paired | paired.T, distant, distant, nowhere)
    return None


def _short_names(file_names: list[str]) -> list[str]:
    """The file names without their extensions, all numbered if any two would be the same."""
    stems = [
        re.sub(r"(\.(pdb\d*|ent|cif|mmcif|gz|bz2|xz|zip))+$", "", name, flags=re.I)
        for name in file_names
    ]
    if len(set(stems)) == len(stems):
        return stems
    return [f"{stem}_{number}" for number, stem in enumerate(stems, 1)]


def true_links(model: PottsModel) -> Mask:
    """The (L, L) mask of the pairs that a model couples.

    A model fitted to real data couples every pair, so its L strongest are taken instead.
    """
    norms = frobenius_norms(model.in_zero_sum_gauge())
    if not upper(norms > 1e-6).all() or model.length < 4:
        return norms > 1e-6
    scores = average_product_corrected(norms)
    return scores >= np.sort(upper(scores))[-model.length]


def ranked_pairs(scores: Floats, eligible: Mask) -> tuple[Ints, Ints]:
    """The columns i and j, with i < j, of the `eligible` pairs, from the highest score down."""
    i, j = np.nonzero(np.triu(eligible, 1))
    order = np.argsort(-scores[i, j], kind="stable")
    return i[order], j[order]


@dataclass(frozen=True)
class Precision:
    """The number of `hits` among the best `judged` pairs of a ranking.

    `skipped` counts the pairs that were passed over on the way down the ranking, because the
    reference cannot judge them.
    """

    hits: int
    judged: int
    skipped: int

    @property
    def share(self) -> float:
        """The share of the judged pairs that are hits; NaN if no pair can be judged."""
        return self.hits / self.judged if self.judged else float("nan")


def ppv_curve(scores: Floats, reference: Reference) -> tuple[Floats, Ints]:
    """The positive predictive value (PPV) at each rank, and the pairs skipped before that rank.

    Entry k of the first array is the share of contacts among the best k + 1 judged pairs.
    """
    pairs = ranked_pairs(scores, reference.counted)
    places = np.flatnonzero(reference.judged[pairs])
    ranks = np.arange(len(places))
    return np.cumsum(reference.contact[pairs][places]) / (ranks + 1), places - ranks


def precision(scores: Floats, reference: Reference, count: int) -> Precision:
    """The hits among the best `count` pairs that the reference can judge."""
    pairs = top_pairs(scores, reference.counted, reference, count)
    judged = reference.judged[pairs]
    hits = reference.contact[pairs] & judged
    return Precision(int(hits.sum()), int(judged.sum()), int((~judged).sum()))


def top_pairs(
    scores: Floats, counted: Mask, reference: Reference | None, count: int
) -> tuple[Ints, Ints]:
    """The columns i and j of the best `count` pairs, best first.

    With a reference, pairs that it cannot judge are included but do not use up the `count`. Contact
    maps and `precision` both use this function, so that they agree.
    """
    i, j = ranked_pairs(scores, counted)
    if reference and len(places := np.flatnonzero(reference.judged[i, j])[: max(count, 1)]):
        count = places[-1] + 1
    return i[:count], j[:count]


def agreement(first: Floats, second: Floats, eligible: Mask, count: int) -> float:
    """The share of one ranking's best `count` pairs that are among the other's."""
    tops = [
        set(np.ravel_multi_index(ranked_pairs(scores, eligible), scores.shape)[:count].tolist())
        for scores in (first, second)
    ]
    return len(tops[0] & tops[1]) / max(len(tops[0]), 1)
