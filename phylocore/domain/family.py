"""Everything known about a family before any analysis."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from phylocore.domain.alignment import Alignment
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.mutants import Mutant, MutantTable
from phylocore.domain.numbering import Numbering
from phylocore.domain.pairing import Pairing
from phylocore.domain.potts import PottsModel
from phylocore.domain.structure import COIL, PAIRED, Structure
from phylocore.domain.tree import Tree


@dataclass(frozen=True, eq=False)
class Coverage:
    """How well the input covers each residue of the query's first chain, whether kept or not.

    `residue` holds the residue numbers, and `share` the share of the input's rows that have a
    residue in each one's column.
    """

    residue: Ints
    share: Floats


@dataclass(frozen=True, eq=False)
class Family:
    """The user's files, read, filtered and matched to one another.

    `alignment` holds the rows and columns that the filters kept, and everything else refers to
    those. `input_depth` and `input_length` count rows and match columns before filtering. `query`
    is (L,) and need not be a row. The leaves of `tree` are exactly the rows.

    `base_pairs` is (n, 2) kept columns from an RNA alignment's `SS_cons` line. For a protein,
    `stated_secondary` is the secondary structure that this line gives each column.

    `weights` are the user's own (M,) sequence weights. `truth` is the model behind simulated data.
    `pairing` tells how a partner's alignment was joined on. `notes` list everything that was
    chosen, dropped, renamed or clamped, and `warnings` are those that deserve prominence.
    """

    alignment: Alignment
    numbering: Numbering
    query_name: str
    query: Codes
    input_depth: int
    input_length: int
    coverage: Coverage
    tree: Tree | None = None
    structures: tuple[Structure, ...] = ()
    stated_secondary: str = ""
    base_pairs: Ints | None = None
    mutants: MutantTable | None = None
    weights: Floats | None = None
    truth: PottsModel | None = None
    pairing: Pairing | None = None
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, alignment: Alignment, **known: Any) -> Family:
        """The family of an unfiltered alignment, with its first row as the query.

        There is one chain, numbered from 1. `known` sets optional fields, such as `tree`.
        """
        query, numbers = alignment.codes[0], np.arange(1, alignment.length + 1)
        letters = alignment.alphabet.decode(query)
        numbering = Numbering(numbers, numbers, letters, chain=0 * numbers, place=numbers)
        return cls(
            alignment,
            numbering,
            alignment.names[0],
            query,
            alignment.depth,
            alignment.length,
            Coverage(numbers, alignment.residue_counts() / alignment.depth),
            **known,
        )

    @property
    def structure(self) -> Structure | None:
        """The first structure, if there is any, for code that can use only one."""
        return self.structures[0] if self.structures else None

    @property
    def known_base_pairs(self) -> Ints | None:
        """The (n, 2) kept columns that `SS_cons` or any structure pairs, or None if none does."""
        stated = [self.base_pairs, *(each.base_pairs for each in self.structures)]
        known = [pairs for pairs in stated if pairs is not None and len(pairs)]
        return np.unique(np.concatenate(known), axis=0) if known else None

    @property
    def secondary(self) -> str:
        """The secondary structure: one of HELIX, STRAND, PAIRED and COIL for each column.

        It comes from the known base pairs, or else the first structure, or else `SS_cons`.
        """
        marks = np.full(self.alignment.length, COIL)
        if (pairs := self.known_base_pairs) is not None:
            marks[pairs] = PAIRED
        elif self.structure:
            for piece in self.structure.backbone:
                marks[piece.column[piece.column >= 0]] = np.array([*piece.secondary])[
                    piece.column >= 0
                ]
        elif self.stated_secondary:
            return self.stated_secondary
        return "".join(marks)

    def names_of(self, mutants: Iterable[Mutant]) -> list[str]:
        """Each mutant's name in the query's numbering, such as `K50R:A51G` or `wt`.

        The name is empty for a mutant that cannot be scored.
        """
        labels, letters = self.numbering.labels(), self.alignment.alphabet.letters

        def name(mutant: Mutant) -> str:
            changes = zip(mutant.columns, mutant.letters, strict=True)
            return ":".join(labels[column] + letters[code] for column, code in changes) or "wt"

        return ["" if mutant.problem else name(mutant) for mutant in mutants]


def describe_family(family: Family) -> dict[str, Any]:
    """A family's sizes, alphabet, query name, notes and warnings, as plain data for JSON.

    `sequences` and `columns` count the file's rows and match columns, before any filter.
    """
    facts = {
        "sequences": family.input_depth,
        "columns": family.input_length,
        "kept_sequences": family.alignment.depth,
        "kept_columns": family.alignment.length,
        "alphabet": family.alignment.alphabet.name,
        "query": family.query_name,
    }
    if family.tree:
        facts["leaves"] = len(family.tree.leaves)
    if family.structure:
        facts["mapped_columns"] = int(family.structure.mapped.sum())
    return facts | {"notes": list(family.notes), "warnings": list(family.warnings)}
