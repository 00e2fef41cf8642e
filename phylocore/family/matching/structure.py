"""Placing a structure's residues in the kept columns, and measuring their distances."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.errors import InputError
from phylocore.domain.structure import COIL, Atoms, Distances, Piece, Structure
from phylocore.family.alignments import Residues
from phylocore.family.matching.secondary import base_pairs, secondary_structure
from phylocore.family.pairwise import (
    BLANK,
    AlignedPair,
    align,
    are_related,
    follow,
    homology_aligner,
)
from phylocore.family.query import Query
from phylocore.formats import limits
from phylocore.formats.letters import is_nucleic
from phylocore.formats.notes import Notes, counted, examples
from phylocore.formats.structures.chain import Chain

COPY_IDENTITY = 0.95
LOW_IDENTITY = 0.5
_LONGEST_MISSING_LOOP = 100


class NoConfidenceError(InputError):
    """A predicted structure has too low a pLDDT in all the kept columns of a chain."""


@dataclass(frozen=True, eq=False)
class _Placed:
    """A chain's `residues` (from 0), and the kept `columns` in which they lie."""

    chain: Chain
    pairing: AlignedPair
    columns: Ints
    residues: Ints

    @cached_property
    def column_of_residue(self) -> Ints:
        """The kept column of every residue of the chain, or −1 for a residue that has none."""
        column = np.full(len(self.chain.letters), -1)
        column[self.residues] = self.columns
        return column

    def overlaps(self, other: _Placed) -> bool:
        shared = len(np.intersect1d(self.residues, other.residues))
        return self.chain is other.chain and shared > len(self.residues) / 2


def map_structure(
    chains: list[Chain], query: Query, columns: Ints, source_name: str, notes: Notes
) -> Structure:
    """The structure in the kept `columns`, with one of its chains mapped to each of the query's.

    Further copies of those chains give the distances between copies. Raises InputError if no chain
    is related to the query, or if the closest resolves none of the kept columns.
    """
    limits.MAPPED_COLUMNS.check(len(columns), source_name)
    chosen: list[_Placed] = []
    copies: list[_Placed] = []
    for index, residues in enumerate(query.chains):
        position = query.positions_of_chain(index)[columns]
        label = query.label(index)
        candidates = _candidates(chains, residues, position, label, source_name)
        best = _nearest(candidates, chosen)
        chosen.append(best)
        copies += [other for other in candidates if other is not best]
        _report(best, candidates, label, source_name, notes)

    length = len(columns)
    names, labels, trace = [""] * length, [""] * length, np.full((length, 3), np.nan)
    for placed in chosen:
        trace[placed.columns] = placed.chain.trace[placed.residues]
        for column, residue in zip(placed.columns, placed.residues, strict=True):
            names[column], labels[column] = placed.chain.name, placed.chain.labels[residue]
    pairings = [placed.pairing for placed in chosen]
    return Structure(
        tuple(names),
        tuple(labels),
        trace,
        heavy=_distances(chosen, copies, length, lambda chain: chain.heavy_atoms),
        beta=_distances(chosen, copies, length, lambda chain: chain.beta_atoms),
        identity=sum(p.identical for p in pairings) / sum(p.aligned for p in pairings),
        has_doubts=any(chain.doubtful for chain in chains),
        atoms=_atoms(chosen) if chains[0].alphabet == PROTEIN else None,
        name=source_name,
        backbone=tuple(piece for placed in chosen for piece in _backbone(placed)),
        base_pairs=_base_pairs(chosen) if is_nucleic(chains[0].alphabet) else None,
    )


def _backbone(placed: _Placed) -> Iterator[Piece]:
    chain, span = placed.chain, slice(placed.residues.min(), placed.residues.max() + 1)
    residues = np.arange(span.start, span.stop)
    marks = np.full(len(residues), COIL)
    if chain.alphabet == PROTEIN and len(residues) <= limits.MAPPED_COLUMNS.most:
        marks[:] = [*secondary_structure(chain, span)]
    kept = residues[~np.isin(residues, chain.doubtful)]
    ends = 1 + np.flatnonzero((np.diff(kept) > 1) | chain.is_broken[kept[:-1]])
    for run in np.split(kept, ends):
        yield Piece(
            chain.trace[run], "".join(marks[run - span.start]), placed.column_of_residue[run]
        )


def _base_pairs(chosen: list[_Placed]) -> Ints:
    pairs = [
        sorted([first.column_of_residue[i], second.column_of_residue[j]])
        for first, second in itertools.product(chosen, repeat=2)
        for i, j in base_pairs(first.chain, second.chain)
    ]
    return np.array([pair for pair in pairs if pair[0] >= 0], int).reshape(-1, 2)


def _atoms(chosen: list[_Placed]) -> Atoms:
    """The heavy atoms of the chosen chains.

    Residues with no column are included, since they bury those that have one.
    """
    positions, roles, columns = [], [], []
    # Two chains of the query may lie in one chain of the structure.
    for chain in dict.fromkeys(placed.chain for placed in chosen):
        column = np.full(len(chain.letters), -1)
        for placed in (placed for placed in chosen if placed.chain is chain):
            column[placed.residues] = placed.columns
        for at in np.delete(np.arange(len(column)), list(chain.doubtful)):
            positions.append(chain.heavy_atoms[at])
            roles += chain.roles[at]
            columns.append(column[at])
    residue = np.repeat(np.arange(len(columns)), list(map(len, positions)))
    return Atoms(np.concatenate(positions), residue, np.array(columns)[residue], np.array(roles))


def align_to_chain(chain: Chain, sequence: str) -> AlignedPair:
    """An alignment that gives each position of `sequence` its residue (from 0) in the chain.

    It is local, so that tags and other domains stay out. Missing loops are padded with blanks,
    which keeps the residues at their edges from sliding across.
    """
    missing = np.clip(np.diff(chain.numbers) - 1, 0, _LONGEST_MISSING_LOOP) * chain.is_broken
    places = np.arange(len(chain.letters)) + np.append(0, np.cumsum(missing))
    residue = np.full(places[-1] + 1, -1)
    residue[places] = np.arange(len(places))
    padded = "".join(chain.letters[at] if at >= 0 else BLANK for at in residue)
    pairing = align(sequence, padded, homology_aligner(chain.alphabet, local=True))
    return AlignedPair(follow(pairing.partner, residue), pairing.identical, pairing.score)


def _candidates(
    chains: list[Chain], residues: Residues, position: Ints, label: str, source_name: str
) -> list[_Placed]:
    """The chain that fits best, and then its copies."""
    candidates = []
    for chain in chains:
        pairing = align_to_chain(chain, residues.letters)
        residue = follow(position, pairing.partner)
        columns = np.flatnonzero((residue >= 0) & ~np.isin(residue, chain.doubtful))
        candidates.append(_Placed(chain, pairing, columns, residue[columns]))
    best, *others = sorted(candidates, key=lambda placed: -placed.pairing.score)
    if not are_related(residues.letters, best.chain.letters, best.chain.alphabet):
        raise InputError(
            f"{source_name} does not look like a structure of {label}: its closest chain has "
            f"{best.pairing.identical / max(len(residues.letters), 1):.0%} identity with it "
            f"({best.pairing.identical} of {len(residues.letters)} residues), no more than chance "
            "gives. Give a structure from this family, or leave it out."
        )
    if not len(best.columns):
        raise (NoConfidenceError if best.chain.doubtful else InputError)(
            f"{source_name} resolves none of the kept columns of {label}. Give a structure of the "
            "aligned region, or leave it out."
            + " To keep the residues with a low pLDDT, turn off --plddt."
            * bool(best.chain.doubtful)
        )
    return [best, *(other for other in others if _is_copy(other, best))]


def _is_copy(other: _Placed, best: _Placed) -> bool:
    _, here, there = np.intersect1d(other.columns, best.columns, return_indices=True)
    same = [
        other.chain.letters[a] == best.chain.letters[b]
        for a, b in zip(other.residues[here], best.residues[there], strict=True)
    ]
    return len(same) > len(best.columns) / 2 and sum(same) >= COPY_IDENTITY * len(same)


def _nearest(candidates: list[_Placed], chosen: list[_Placed]) -> _Placed:
    """The candidate to map: the best fit at first, and then the copy nearest to those `chosen`.

    Unused copies are preferred. Nearness is the number of residue pairs within 12 Å.
    """
    if not chosen:
        return candidates[0]
    taken = np.concatenate([placed.chain.trace[placed.residues] for placed in chosen])

    def closeness(placed: _Placed) -> tuple[bool, int]:
        near = _squared_distances(placed.chain.trace[placed.residues], taken) < 12**2
        return not any(map(placed.overlaps, chosen)), int(near.sum())

    return max(candidates, key=closeness)


def _report(
    best: _Placed, candidates: list[_Placed], label: str, source_name: str, notes: Notes
) -> None:
    chain = f"chain {best.chain.name}" if best.chain.name else "the unnamed chain"
    notes.add(
        f"Mapped {chain} of {source_name} to {counted(len(best.columns), 'column')}, with "
        f"{best.pairing.identity:.0%} identity to {label}.",
        warn=best.pairing.identity < LOW_IDENTITY,
    )
    if copies := [other.chain.name or "unnamed" for other in candidates if other is not best]:
        notes.add(f"Other copies of {chain}, for contacts between copies: {examples(copies, 8)}.")


def _distances(
    chosen: list[_Placed],
    copies: list[_Placed],
    length: int,
    atoms_of: Callable[[Chain], list[Floats]],
) -> Distances:
    def closest(others: list[_Placed]) -> Floats:
        table = np.full((length, length), np.nan, np.float32)
        for one in chosen:
            for other in others:
                atoms = ([atoms_of(p.chain)[at] for at in p.residues] for p in (one, other))
                block = np.ix_(one.columns, other.columns)
                table[block] = np.fmin(table[block], _closest_atoms(*atoms))
        return np.fmin(table, table.T)

    return Distances(within=closest(chosen), between_copies=closest(copies))


def _closest_atoms(first: list[Floats], second: list[Floats]) -> Floats:
    """The smallest distance between each group of atoms in one list and each in the other."""
    targets = np.concatenate(second)
    starts = np.cumsum([0, *map(len, second[:-1])])
    nearest = np.array([_squared_distances(atoms, targets).min(axis=0) for atoms in first])
    return np.sqrt(np.minimum.reduceat(nearest, starts, axis=1))


def _squared_distances(first: Floats, second: Floats) -> Floats:
    x, y, z = (first[:, axis, None] - second[:, axis] for axis in range(3))
    return x * x + y * y + z * z
