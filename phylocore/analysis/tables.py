"""Results as named columns, the same on screen, in files and in notebooks.

A cell with no value is None.
"""

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.family import Family
from phylocore.domain.mutants import MutantTable
from phylocore.domain.prediction import Prediction
from phylocore.evaluate.contacts import Reference, ranked_pairs
from phylocore.evaluate.noise import NoiseFloor
from phylocore.evaluate.support import Changes, pair_support

Table: TypeAlias = dict[str, Any]


def contact_table(
    family: Family,
    scores: Floats,
    *,
    listed: Mask,
    reference: Reference | None = None,
    floor: NoiseFloor | None = None,
    changes: Changes | None = None,
) -> Table:
    """The `listed` pairs, best first. `changes` describes the best 2L."""
    numbering, structure = family.numbering, family.structure
    i, j = ranked_pairs(scores, listed)
    table: Table = {}

    def add_both(name: str, values: Any, known: Mask | bool = True) -> None:
        column = _blank_unless(known, np.array(values))
        table[name.format("i")], table[name.format("j")] = column[i], column[j]

    add_both("column_{}", numbering.column)
    add_both("{}", numbering.residue, numbering.has_residue)
    add_both("A_{}", list(numbering.letter), numbering.has_residue)
    if numbering.is_complex:
        add_both("chain_{}", numbering.chain_names())
    same_chain = ~numbering.between_chains()[i, j]
    table["separation"] = _blank_unless(same_chain, numbering.separation()[i, j])
    table["score"] = scores[i, j]
    if structure:
        add_both("structure_chain_{}", structure.chain, structure.mapped)
        add_both("structure_{}", structure.residue, structure.mapped)
    if reference:
        if reference.distance is not None:
            table["distance"] = reference.distance[i, j].astype(float).round(2)
        table["contact"] = _blank_unless(reference.judged[i, j], reference.contact[i, j])
        if reference.between_copies.any():
            table["between_copies"] = reference.between_copies[i, j]
    if floor:
        table["above_floor"] = table["score"] > floor.level
    if changes:
        best = [pair_support(changes, *pair) for pair in np.column_stack([i, j])[: 2 * len(scores)]]
        rest = [None] * (len(i) - len(best))
        table["joint_changes"] = [len(support.branches) for support in best] + rest
        table["one_clade"] = [support.one_clade for support in best] + rest
    return table


def substitutions(family: Family) -> Mask:
    """(L, q): the single mutants of the query, which neither make nor fill a gap."""
    alphabet = family.alignment.alphabet
    possible = np.zeros((len(family.query), alphabet.size), bool)
    possible[family.query >= alphabet.residues.start, alphabet.residues] = True
    possible[np.arange(len(family.query)), family.query] = False
    return possible


def mutation_table(family: Family, prediction: Prediction) -> Table:
    letters, labels = family.alignment.alphabet.letters, family.numbering.labels()
    columns, codes = np.nonzero(substitutions(family))
    return {
        "mutant": [
            labels[column] + letters[code] for column, code in zip(columns, codes, strict=True)
        ],
        "column": family.numbering.column[columns],
        "wt": [family.numbering.letter[column] for column in columns],
        "subs": [letters[code] for code in codes],
        "delta_energy": prediction.single_mutants[columns, codes],
    }


def scored_mutant_table(mutants: MutantTable, energies: Mapping[str, Floats]) -> Table:
    """The user's own columns, then each correction's prediction or the reason there is none."""
    own = [(name, [row[k] for row in mutants.rows]) for k, name in enumerate(mutants.header)]
    added = [(f"delta_energy_{name}", values) for name, values in energies.items()]
    problems = ("not_scored", [mutant.problem for mutant in mutants.mutants])
    table: Table = {}
    for name, values in (*own, *added, problems):
        while name in table:
            name += "_"
        table[name] = values
    return table


def _blank_unless(known: Mask | bool, values: np.ndarray) -> np.ndarray:
    return values if np.all(known) else np.where(known, values.astype(object), np.array(None))
