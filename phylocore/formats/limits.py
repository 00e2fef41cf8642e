"""Limits on the size of input files and downloads."""

from dataclasses import dataclass

from phylocore.domain.errors import LimitError


@dataclass(frozen=True)
class Limit:
    """The `most` that is allowed of some `unit`, and the `remedy` to suggest when there is more."""

    most: int
    unit: str
    remedy: str

    def check(self, count: int, source_name: str) -> None:
        """Raise a `LimitError` that names the source if `count` is over the limit."""
        if count > self.most:
            raise LimitError(
                f"{source_name} is over the limit of {self.most:,} {self.unit}. {self.remedy}"
            )


BYTES = Limit(2_000_000_000, "bytes, decompressed", "Remove inserts or keep fewer sequences.")
# Sequences seldom compress 100-fold. Far beyond that, a file is damaged or holds only padding.
EXPANSION = Limit(500, "times its compressed size", "If it is not damaged, decompress it first.")
LINES = Limit(40_000_000, "lines", "Keep fewer sequences, or write each on one line.")
ROW_BYTES = Limit(20_000_000, "bytes in one sequence", "Cut it down to the domain of interest.")
ROWS = Limit(2_000_000, "rows", "Keep a subset of them.")
COLUMNS = Limit(50_000, "match columns", "Cut the alignment down to the domain of interest.")
RESIDUES = Limit(50_000, "residues in a sequence", "Cut it down to the domain of interest.")
MAPPED_COLUMNS = Limit(5_000, "columns to map", "Cut the alignment down to one or two domains.")
TO_ALIGN = Limit(50_000_000, "residues to align", "Keep fewer sequences, or only one domain.")
DOWNLOAD = Limit(1_000_000_000, "bytes for a download", "Start from one protein of the family.")
REPLY = Limit(10_000_000, "bytes for a list or a status", "Try again later.")
ACCESSIONS = Limit(1_000, "accessions", "Split it; for far more, use the databases' bulk files.")
TREE_NODES = Limit(4_000_000, "tree nodes", "Prune the tree to the alignment's sequences.")
