"""The files of one family, and the options for reading them.

This module must stay quick to import.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, Any

from phylocore.domain.choices import About, check_fields
from phylocore.domain.errors import InputError
from phylocore.formats.source import Source

_RANGE = re.compile(r"(-?[0-9]{1,10})\s*(?:[-–—:]|\.\.)\s*(-?[0-9]{1,10})")


@dataclass(frozen=True)
class Files[File]:
    """The files that describe one family. Only the alignment is required.

    `File` is a path where users name the files, and a `Source` inside the package.
    """

    alignment: Annotated[
        File,
        About("Alignment", "FASTA, A3M, Stockholm or another usual format; may be compressed."),
    ]
    _: KW_ONLY
    tree: Annotated[
        File | None,
        About("Tree", "Newick, NEXUS or PhyloXML, with branch lengths.", automatic="inferred"),
    ] = None
    structure: Annotated[
        File | Sequence[File] | None,
        About(
            "Structure",
            "PDB or mmCIF; give as many as you have. A pair that touches in any is a contact. The "
            "first also improves the prediction for mutants.",
            many=True,
        ),
    ] = None
    mutants: Annotated[
        File | None,
        About(
            "Table of mutants",
            "A table or workbook of mutants such as K50R, with measurements if any.",
        ),
    ] = None
    query_sequence: Annotated[
        File | None,
        About(
            "Query sequence",
            "A protein that the alignment lacks. It is aligned to the family as the query.",
        ),
    ] = None
    partner: Annotated[
        File | None,
        About(
            "Partner's alignment",
            "The alignment of an interacting protein. Rows are paired by species, and paralogues "
            "by coevolution.",
        ),
    ] = None
    weights: Annotated[
        File | None,
        About(
            "Sequence weights",
            "A table of sequence names and weights, which the `reweighted` correction uses.",
        ),
    ] = None
    truth: Annotated[
        File | None,
        About("True model", "The model behind simulated data, as `simulate` writes it."),
    ] = None


@dataclass(frozen=True)
class Inputs(Files[Source]):
    """A family's files as `Source`s. `structure` is stored as a tuple without repeats, or None."""

    @property
    def structures(self) -> tuple[Source, ...]:
        """The structure files as a tuple, which is empty if there are none."""
        return (
            (self.structure,) if isinstance(self.structure, Source) else tuple(self.structure or ())
        )

    def __post_init__(self) -> None:
        # A lone structure and a list of one are stored alike, so that equal inputs compare equal.
        structures = tuple(dict.fromkeys(self.structures))
        object.__setattr__(self, "structure", structures or None)

    @property
    def sources(self) -> dict[str, Source]:
        """The given files by their role.

        A role is a field's name. Structures after the first are structure_2, structure_3 and so on.
        """
        found = {}
        for name, given in vars(self).items():
            for number, source in enumerate(given if isinstance(given, tuple) else [given], 1):
                found[name + f"_{number}" * (number > 1)] = source
        return {role: source for role, source in found.items() if source}


def field_of(role: str) -> str:
    """The field of `Inputs` that a role belongs to: structure for structure_2."""
    return role.rstrip("0123456789").removesuffix("_")


def as_fields(sources: Mapping[str, Source | str]) -> dict[str, Any]:
    """The keyword arguments of `Inputs` for files given by role, as in `Inputs.sources`."""
    found: dict[str, Any] = {role: each for role, each in sources.items() if field_of(role) == role}
    if "structure" in found:
        found["structure"] = [
            each for role, each in sources.items() if field_of(role) == "structure"
        ]
    return found


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The choices about how a family's files are read and filtered.

    None leaves a choice to the rules in docs/file-formats.md, which raise an AmbiguityError if a
    file is unclear.
    """

    alphabet: Annotated[
        str | None,
        About(
            "Alphabet",
            "protein, rna, dna, or the letters themselves, such as ABCD.",
            automatic="detected",
        ),
    ] = None
    query: Annotated[
        str | None,
        About(
            "Query",
            "The row whose residues label the columns, and whose mutants are scored. Give its name "
            "or accession.",
        ),
    ] = None
    first_residue: Annotated[
        int | None,
        About(
            "First residue",
            "The number of the query's first residue.",
            limits=(-1e9, 1e9),
            automatic="from the header",
        ),
    ] = None
    residues: Annotated[
        str | None,
        About(
            "Residues",
            "Analyse only this range of the query, such as 94-312. It keeps its numbering.",
            automatic="all",
        ),
    ] = None
    drop_query_gaps: Annotated[
        bool,
        About("Drop the query's gaps", "Drop columns where the query and most rows have a gap."),
    ] = True
    min_row_coverage: Annotated[
        float,
        About(
            "Least row coverage",
            "Drop rows that have letters in less than this share of the columns.",
            (0, 1),
            0.05,
        ),
    ] = 0.5
    max_column_gaps: Annotated[
        float,
        About(
            "Most gaps in a column", "Drop columns with more than this share of gaps.", (0, 1), 0.05
        ),
    ] = 0.7
    align: Annotated[
        bool,
        About("Align the sequences", "Align them with FAMSA first, unless they are aligned."),
    ] = False
    entry: Annotated[
        str | None,
        About(
            "Alignment in the file",
            "The alignment to read, if a zip or an MMseqs2 file holds several.",
        ),
    ] = None
    dots: Annotated[
        str | None,
        About(
            "Dots",
            "What a dot in the alignment stands for.",
            titles={"gaps": "A gap", "identical": "The first row's letter"},
            automatic="detected",
        ),
    ] = None
    plddt: Annotated[
        bool | None,
        About(
            "B-factors are pLDDT",
            "The structure is a prediction, and residues with pLDDT under 70 count as unresolved.",
            automatic="detected",
        ),
    ] = None
    sheet: Annotated[str | None, About("Sheet", "The workbook's sheet that has the mutants.")] = (
        None
    )
    mutant_column: Annotated[
        str | None,
        About("Mutant column", "The table's column of mutants. Join several with +, as in a+b."),
    ] = None
    measurement: Annotated[
        str | None,
        About(
            "Measurement",
            "The mutant table's column of measurements, or none to score the mutants only.",
        ),
    ] = None
    lower_is_fitter: Annotated[
        bool | None,
        About(
            "Low values are fitter",
            "A low measurement means a fit mutant, as for FoldX's ΔΔG.",
            automatic="from the column's title",
        ),
    ] = None
    weights_column: Annotated[
        str | None, About("Weights column", "The column of the weights table that has the weights.")
    ] = None

    def __post_init__(self) -> None:
        check_fields(self)
        if self.residues is not None:
            object.__setattr__(self, "residues", "{}-{}".format(*residue_range(self.residues)))


# The options that describe one file or column. The app resets them when it is replaced.
ANSWERS_ABOUT = {
    "structure": ("plddt",),
    "mutants": ("sheet", "mutant_column", "measurement", "lower_is_fitter"),
    "measurement": ("lower_is_fitter",),
    "weights": ("weights_column",),
}
NO_MEASUREMENT = "none"


def residue_range(text: str) -> tuple[int, int]:
    """The lower and the higher end of `94-312`, both included."""
    if not (found := _RANGE.fullmatch(text.strip())):
        raise InputError(f"residues is {text[:40]!r}. Give a first and a last one, as in 94-312.")
    low, high = sorted(map(int, found.groups()))
    return low, high
