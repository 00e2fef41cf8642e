"""Keeping a range of the query, and dropping the rows and columns that are mostly gaps."""

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.arrays import Ints, Mask
from phylocore.domain.errors import InputError
from phylocore.family.inputs import ReadOptions, residue_range
from phylocore.family.query import Query
from phylocore.formats.notes import Notes, counted, examples

# The user is warned if the filters drop more than this share of the query's residues.
WORRYING_LOSS = 0.2


def columns_in_range(query: Query, numbers: Ints, residues: str | None, notes: Notes) -> Ints:
    """The match columns (from 0) that a range such as 94-312 spans, or all if there is no range.

    `numbers` holds the query's residue number in each column. In a complex the range applies to the
    first chain, and the other chains stay whole.
    """
    columns = np.arange(len(numbers))
    if residues is None:
        return columns
    (low, high), is_residue = residue_range(residues), query.positions_of_chain(0) >= 0
    inside = columns[is_residue & (low <= numbers) & (numbers <= high)]
    if len(inside) < 2:
        own = numbers[is_residue].tolist() or [0]
        raise InputError(
            f"The range {residues} holds {counted(len(inside), 'residue')} of {query.label(0)}, "
            f"which is numbered from {min(own)} to {max(own)}. Give a range within that."
        )
    first, last = numbers[inside[[0, -1]]]
    notes.add(f"Kept only residues {first} to {last} of {query.label(0)}, as asked.")
    is_kept = (inside[0] <= columns) & (columns <= inside[-1])
    return columns[is_kept | (query.chain_of_columns() > 0)]


def filter_gaps(
    alignment: Alignment,
    query: Query,
    among: Ints,
    options: ReadOptions,
    source_name: str,
    notes: Notes,
) -> tuple[Ints, Ints]:
    """The indices of the rows and of the columns that pass the gap filters.

    Only the columns listed in `among` are considered. The query's row is always kept. Raises
    InputError if nothing is left.
    """
    rows, columns = np.arange(alignment.depth), np.arange(len(among))
    if not alignment.alphabet.has_gap:
        return rows, among
    filled = (alignment.codes != 0).take(among, axis=1)
    in_query = query.codes(alignment.alphabet)[among] != 0
    if not in_query.any():
        raise InputError(
            f"{source_name}: the query {examples([query.name])} has only gaps and unknown letters. "
            "Choose another row with --query, or set --alphabet."
        )

    if options.drop_query_gaps:
        columns = columns[in_query | (filled.mean(axis=0) >= 0.5)]
        if dropped := len(among) - len(columns):
            notes.add(f"Dropped {counted(dropped, 'column')} empty in the query and most rows.")
            filled = filled[:, columns]

    chain = query.chain_of_columns()[among[columns]]
    is_kept = _covering_rows(filled, chain, options.min_row_coverage, notes) | (rows == query.row)
    if short := [alignment.names[row] for row in rows[~is_kept]]:
        notes.add(
            f"Dropped {counted(len(short), 'row')} covering under {options.min_row_coverage:.0%} "
            f"of {'a chain' if chain.any() else 'the columns'}: {examples(short)}.",
            warn=len(short) > alignment.depth / 2,
        )
        rows, filled = rows[is_kept], filled[is_kept]

    # A row that lacks a whole chain of a complex says nothing of the gaps in that chain.
    depth = np.full(len(chain), len(rows))
    for own in _chain_masks(chain) if chain.any() else ():
        depth[own] = filled[:, own].any(axis=1).sum()
    is_kept = depth - filled.sum(axis=0) <= options.max_column_gaps * depth + 1e-9
    if dropped := int((~is_kept).sum()):
        notes.add(
            f"Dropped {counted(dropped, 'column')} with over {options.max_column_gaps:.0%} gaps."
        )
    columns = columns[is_kept]
    if not len(rows) or not len(columns):
        raise InputError(
            f"The gap filters leave nothing of {source_name}. Lower the row coverage that they "
            "ask for, or allow more gaps in a column."
        )
    if (lost := 1 - in_query[columns].sum() / in_query.sum()) > WORRYING_LOSS:
        notes.add(
            f"The gap filters dropped {lost:.0%} of the query's residues, as happens when a search "
            "spans several domains. Analyse one domain at a time, by its range of residues, or "
            "allow more gaps in a column.",
            warn=True,
        )
    return rows, among[columns]


def _covering_rows(filled: Mask, chain: Ints, least: float, notes: Notes) -> Mask:
    """Which rows fill at least the share `least` of the columns of every chain.

    ColabFold adds many rows that have one chain alone, and those cannot show how the chains vary
    together. They are kept only if at most one row has every chain.
    """
    covers = np.array([filled[:, own].mean(axis=1) >= least for own in _chain_masks(chain)])
    paired, partial = np.logical_and.reduce(covers), np.logical_or.reduce(covers)
    if paired.sum() > 1 or paired.sum() == partial.sum():
        return paired
    notes.add(
        "No row but the query has all the chains, so nothing can be learned of pairs between them.",
        warn=True,
    )
    return partial


def _chain_masks(chain: Ints) -> list[Mask]:
    return [chain == index for index in np.unique(chain)]
