"""The parts of `positions.csv`, which has one row for each kept column."""

from collections.abc import Mapping

import numpy as np

from phylocore.analysis.tables import Table, blank_unless, substitutions
from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.family import Family
from phylocore.domain.training import Profile


def position_table(family: Family, profile: Profile) -> Table:
    """A table of each column's numbering, conservation and coverage.

    `conservation` is 0 if a column has all residues equally often, and 1 if it has only one.
    `coverage` is the weighted share of the rows that have a residue there.
    """
    numbering = family.numbering
    residues = profile.sites[:, profile.alphabet.residues]
    coverage = residues.sum(axis=1)
    shares = residues / np.maximum(coverage, 1e-12)[:, None]
    entropy = -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1)
    return {
        "column": numbering.column,
        **({"chain": numbering.chain_names()} if numbering.is_complex else {}),
        "residue": blank_unless(numbering.has_residue, numbering.residue),
        "wt": blank_unless(numbering.has_residue, np.array(list(numbering.letter))),
        "conservation": 1 - entropy / np.log(residues.shape[1]),
        "coverage": coverage,
    }


def mean_effects(family: Family, singles: Mapping[str, Floats]) -> Table:
    """The mean effect of each column's mutants, for each of the (L, q) arrays in `singles`.

    It is NaN where the query has a gap.
    """
    possible = substitutions(family)
    counts = np.where(possible.any(axis=1), possible.sum(axis=1), np.nan)
    return {
        f"mean_{name}": (table * possible).sum(axis=1) / counts for name, table in singles.items()
    }


def strongest_partners(family: Family, scores: Floats, eligible: Mask, quantity: str) -> Table:
    """A table of the column with which each column scores best, among the `eligible` pairs.

    `scores` and `eligible` are (L, L). `quantity` names the score in the table.
    """
    best, has_one = np.where(eligible, scores, -np.inf).argmax(axis=1), eligible.any(axis=1)
    return {
        "partner": blank_unless(has_one, np.array(family.numbering.labels())[best]),
        "partner_column": blank_unless(has_one, family.numbering.column[best]),
        f"partner_{quantity}": np.where(has_one, scores[np.arange(len(best)), best], np.nan),
    }
