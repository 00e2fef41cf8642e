"""The files of one family, and how to read them."""

from dataclasses import dataclass

from phylocore.formats.source import Source


@dataclass(frozen=True)
class Inputs:
    """`partner` is an interacting protein's alignment; `truth` is the model of simulated data."""

    alignment: Source
    tree: Source | None = None
    structure: Source | None = None
    mutants: Source | None = None
    query_sequence: Source | None = None
    partner: Source | None = None
    weights: Source | None = None
    truth: Source | None = None


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a choice to the rules in docs/file-formats.md."""

    alphabet: str | None = None
    query: str | None = None
    first_residue: int | None = None
    drop_query_gaps: bool = True
    min_row_coverage: float = 0.5
    max_column_gaps: float = 0.7
    measurement: str | None = None
    lower_is_fitter: bool = False
