"""The user's own sequence weights."""

import numpy as np

from phylocore.domain.arrays import Floats, Ints
from phylocore.domain.errors import InputError
from phylocore.domain.training import are_shares
from phylocore.family.names import RowNames
from phylocore.formats.csv_text import as_written
from phylocore.formats.notes import Notes, counted, examples
from phylocore.formats.source import Source
from phylocore.formats.tables import looks_numeric, parse_numbers, read_rows


def read_weights(source: Source, rows: RowNames, kept: Ints, notes: Notes) -> Floats:
    """The kept rows' weights, from a table of name and weight or a list with one for each row."""
    cells, delimiter = read_rows(source)
    name_at, weight_at = _titled_columns(cells)
    entries = [row for row in cells if len(row) > weight_at and looks_numeric(row[weight_at])]
    values = parse_numbers([row[weight_at] for row in entries], delimiter, source.name)
    weights = np.full(len(rows.names), np.nan)
    if name_at == weight_at:
        if len(values) != len(weights):
            raise InputError(
                f"{source.name} lists {counted(len(values), 'weight')} for "
                f"{counted(len(weights), 'sequence')}. Give a table of name and weight."
            )
        weights[:] = values
    else:
        matched, _ = rows.match([as_written("".join(row[name_at:][:1])) for row in entries])
        weights[matched[matched >= 0]] = values[matched >= 0]
        if unused := int((matched < 0).sum()):
            notes.add(f"Ignored {counted(unused, 'weight')} with no matching sequence.")
    if lacking := [rows.names[row] for row in kept[~(weights[kept] >= 0)]]:
        raise InputError(
            f"{source.name} has no single weight of zero or more for "
            f"{counted(len(lacking), 'sequence')}: {examples(lacking)}. Give one for each."
        )
    if not 0 < (total := weights[kept].sum()) < np.inf:
        raise InputError(f"The weights in {source.name} sum to {total:g}. Give positive weights.")
    if are_shares(weights[np.isfinite(weights)]):
        weights /= total  # They stay shares although the filters have dropped rows.
        scale = "They are shares, and so are scaled to sum to Meff."
    else:
        scale = f"They count as {total:,.1f} sequences in all."
    notes.add(f"The weights of reweighted come from {source.name}. {scale}")
    return weights[kept]


def _titled_columns(cells: list[list[str]]) -> tuple[int, int]:
    """Of names and of weights: by their titles, or else the first two columns in use."""
    for row in cells[:20]:
        titles = [cell.lower() for cell in row]
        if "name" in titles and "weight" in titles:
            return titles.index("name"), titles.index("weight")
    used = [at for at, cell in enumerate(cells[len(cells) // 2] if cells else []) if cell] or [0]
    return used[0], used[:2][-1]
