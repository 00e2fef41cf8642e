"""One row for each kept column: how conserved it is, and how much it matters."""

from collections.abc import Mapping

import numpy as np

from phylocore.analysis.tables import Table, blank_unless, substitutions
from phylocore.domain.arrays import Floats, Mask
from phylocore.domain.family import Family
from phylocore.domain.training import Profile


def position_table(family: Family, profile: Profile) -> Table:
    """`conservation` runs from 0, if a column has all letters equally often, to 1, if it has only
    one. `coverage` is the share of the weighted rows that have a residue there."""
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
    """Of each (L, q) table, the mean over a column's mutants. NaN where the query has a gap."""
    possible = substitutions(family)
    counts = np.where(possible.any(axis=1), possible.sum(axis=1), np.nan)
    return {
        f"mean_{name}": (table * possible).sum(axis=1) / counts for name, table in singles.items()
    }


def strongest_partners(family: Family, scores: Floats, eligible: Mask, quantity: str) -> Table:
    """Each column's best pair among the `eligible`, and that pair's `quantity`."""
    best, has_one = np.where(eligible, scores, -np.inf).argmax(axis=1), eligible.any(axis=1)
    return {
        "partner": blank_unless(has_one, np.array(family.numbering.labels())[best]),
        "partner_column": blank_unless(has_one, family.numbering.column[best]),
        f"partner_{quantity}": np.where(has_one, scores[np.arange(len(best)), best], np.nan),
    }
