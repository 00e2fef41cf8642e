"""Results as named columns, the same on screen, in files and in notebooks.

A cell with no value is None.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.family import Family
from phylocore.domain.pairing import Pairing
from phylocore.evaluate.contacts import Reference, ranked_pairs
from phylocore.evaluate.noise import NoiseFloor
from phylocore.evaluate.patches import Unexplained
from phylocore.evaluate.support import Changes, pair_support

type Table = dict[str, Any]
PROBABILITY = "probability"


def contact_table(
    family: Family,
    values: Mapping[str, Floats],
    *,
    listed: Mask,
    counted: Mask,
    reference: Reference | None = None,
    casp: Reference | None = None,
    floor: NoiseFloor | None = None,
    changes: Changes | None = None,
) -> Table:
    """A table of the `listed` pairs, ranked by the first of the (L, L) arrays in `values`.

    Each array becomes a column. Pairs for which the first is NaN come last, ranked by the second.
    `listed` and `counted` are (L, L) masks. The optional arguments each add columns:

    `reference` adds distances in Å and contacts. `casp` adds the same by Cβ atoms, which is what
    the prediction's probabilities refer to. `floor` is the noise floor of the values named "score",
    and only `counted` pairs can be above it. `changes` adds, for the best 2L pairs, how often both
    columns changed on one branch of the tree.
    """
    numbering, structure = family.numbering, family.structure
    first, *others = values.values()
    i, j = ranked_pairs(first, listed & ~np.isnan(first))
    for matrix in others:
        i, j = np.hstack([(i, j), ranked_pairs(matrix, listed & np.isnan(first))])
    table: Table = {}

    def add_both(name: str, values: Any, known: Mask | bool = True) -> None:
        column = blank_unless(known, np.array(values))
        table[name.format("i")], table[name.format("j")] = column[i], column[j]

    add_both("column_{}", numbering.column)
    add_both("{}", numbering.residue, numbering.has_residue)
    add_both("A_{}", list(numbering.letter), numbering.has_residue)
    if numbering.is_complex:
        add_both("chain_{}", numbering.chain_names())
    same_chain = ~numbering.between_chains()[i, j]
    table["separation"] = blank_unless(same_chain, numbering.separation()[i, j])
    table |= {name: matrix[i, j] for name, matrix in values.items()}
    if structure:
        add_both("structure_chain_{}", structure.chain, structure.mapped)
        add_both("structure_{}", structure.residue, structure.mapped)
    if reference:
        if reference.distance is not None:
            table["distance"] = reference.distance[i, j].astype(float).round(2)
        for witness in reference.witnesses:
            table[f"distance_{witness.name}"] = witness.distance[i, j].astype(float).round(2)
        table["contact"] = blank_unless(reference.judged[i, j], reference.contact[i, j])
        if reference.between_copies.any():
            table["between_copies"] = reference.between_copies[i, j]
    if casp and casp.distance is not None:
        table["cb_distance"] = casp.distance[i, j].astype(float).round(2)
        for witness in casp.witnesses:
            table[f"cb_distance_{witness.name}"] = witness.distance[i, j].astype(float).round(2)
        table["cb_contact"] = blank_unless(casp.judged[i, j], casp.contact[i, j])
    if floor:
        table["above_floor"] = (table["score"] > floor.level) & counted[i, j]
    if changes:
        best = [pair_support(changes, *pair) for pair in np.column_stack([i, j])[: 2 * len(listed)]]
        rest = [None] * (len(i) - len(best))
        table["joint_changes"] = [len(support.branches) for support in best] + rest
        table["one_clade"] = [support.one_clade for support in best] + rest
    return table


def substitutions(family: Family) -> Mask:
    """The (L, q) mask of the query's single mutants. None of them makes or fills a gap."""
    alphabet = family.alignment.alphabet
    possible = np.zeros((len(family.query), alphabet.size), bool)
    possible[family.query >= alphabet.residues.start, alphabet.residues] = True
    possible[np.arange(len(family.query)), family.query] = False
    return possible


def mutation_table(family: Family, values: Table) -> Table:
    """A table of every single mutant, followed by the columns of `values`.

    The rows are in the order of `np.nonzero(substitutions(family))`, as `values` must be.
    """
    letters, labels = family.alignment.alphabet.letters, family.numbering.labels()
    columns, codes = np.nonzero(substitutions(family))
    return {
        "mutant": [
            labels[column] + letters[code] for column, code in zip(columns, codes, strict=True)
        ],
        "column": family.numbering.column[columns],
        "wt": [family.numbering.letter[column] for column in columns],
        "subs": [letters[code] for code in codes],
    } | values


def scored_mutant_table(family: Family, values: Table) -> Table:
    """The user's mutant table, with the columns of `values` and then `not_scored` added.

    `not_scored` says why a row has no score. If the table has a numbering of its own,
    `query_mutant` also names each mutant in the query's numbering.
    """
    table = family.mutants
    assert table
    columns: list[tuple[str, Any]] = [
        (name, [row[k] for row in table.rows]) for k, name in enumerate(table.header)
    ]
    if table.numbering:
        columns.append(("query_mutant", family.names_of(table.mutants)))
    columns += values.items()
    columns.append(("not_scored", table.mutants.problems))
    names, cells = zip(*columns, strict=True)
    return dict(zip(distinct(names), cells, strict=True))


def distinct(titles: Iterable[str]) -> list[str]:
    """The titles made unique, by adding underscores to any that repeats an earlier one."""
    found: list[str] = []
    for title in titles:
        while title in found:
            title += "_"
        found.append(title)
    return found


def blank_unless(known: Mask | bool, values: np.ndarray) -> np.ndarray:
    """`values`, with None wherever `known` is false."""
    return values if np.all(known) else np.where(known, values.astype(object), np.array(None))


def partner_table(pairing: Pairing) -> Table:
    """The columns of `partners.csv`, with a row for each pair of sequences that was joined."""
    return {
        "name_1": list(pairing.names[0]),
        "name_2": list(pairing.names[1]),
        "species": list(pairing.species),
        "confidence": pairing.confidence,
        "paralogues_1": pairing.paralogues[0],
        "paralogues_2": pairing.paralogues[1],
    }


def unexplained_table(
    family: Family, name: str, found: Unexplained, scores: Floats, reference: Reference
) -> Table:
    """The part of `unexplained.csv` for the ranking `name`, whose (L, L) `scores` are given."""
    assert reference.distance is not None
    i, j, labels = found.i, found.j, np.array(family.numbering.labels())
    return {
        "ranking": [name] * len(i),
        "patch": [patch or None for patch in found.patch.tolist()],
        "rank": found.rank.tolist(),
        "residue_i": labels[i].tolist(),
        "residue_j": labels[j].tolist(),
        "column_i": family.numbering.column[i].tolist(),
        "column_j": family.numbering.column[j].tolist(),
        "score": scores[i, j].tolist(),
        "distance": reference.distance[i, j].astype(float).round(2).tolist(),
    }
