"""Options that several commands share. Each is named after the field that it sets."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from phylocore.analysis.settings import CHOICES, DEFAULT_CORRECTIONS, Settings
from phylocore.family.inputs import ReadOptions

PATH = click.Path(path_type=Path, readable=False)
Decorator = Callable[[Any], Any]


class _ListsTable(click.Option):
    """Names a table's entries in its help, importing the table only when help is shown."""

    def __init__(self, *names: Any, table: str, **attributes: Any) -> None:
        super().__init__(*names, **attributes)
        self._table = table

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        module, name = self._table.rsplit(".", 1)
        entries = getattr(importlib.import_module(f"phylocore.{module}"), name)
        self.help = (self.help or "").format(", ".join(entries))
        return super().get_help_record(ctx)


def together(*options: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def field_option(record: type, name: str, text: str, kind: Any = None, **more: Any) -> Decorator:
    """The option for one field of a dataclass, with that field's default."""
    default, flag = getattr(record, name), name.replace("_", "-")
    if isinstance(default, bool):
        flag = f"{flag}/--no-{flag}" if default else flag
    kind = click.Choice(CHOICES[name]) if name in CHOICES else kind
    return click.option(
        f"--{flag}", default=default, type=kind, help=text, show_default=True, **more
    )


def _file(name: str, text: str) -> Decorator:
    return click.option(f"--{name}", type=PATH, metavar="FILE", help=text)


def _names(context: click.Context, parameter: click.Parameter, text: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, text.lower().split(",")))))


out = click.option(
    "--out", type=PATH, metavar="DIR", required=True, help="The folder for the results."
)
threads = click.option("--threads", type=click.IntRange(1), help="By default, one for each core.")

files = together(
    _file("tree", "A Newick, NEXUS or PhyloXML tree. Without one, a tree is inferred."),
    _file("structure", "A PDB or mmCIF structure, to check contacts against."),
    _file("mutants", "A table of mutants to score, with or without measurements."),
    _file("query-sequence", "A protein that the alignment lacks, to align in as the query."),
    _file("partner", "An interacting protein's alignment, paired by species."),
    _file("weights", "Sequence weights for `reweighted` to use in place of its own."),
    _file("truth", "The model behind simulated data, as `simulate` writes it."),
)

reading = together(
    field_option(
        ReadOptions, "alphabet", "protein, rna, dna or the letters. By default, detected.", str
    ),
    field_option(ReadOptions, "query", "The row whose residues give the numbering.", str),
    field_option(ReadOptions, "first_residue", "The number of the query's first residue.", int),
    field_option(
        ReadOptions, "drop_query_gaps", "Drop columns where the query and most rows have gaps."
    ),
    field_option(
        ReadOptions,
        "min_row_coverage",
        "Drop rows that cover less of the columns.",
        click.FloatRange(0, 1),
    ),
    field_option(
        ReadOptions, "max_column_gaps", "Drop columns with more gaps.", click.FloatRange(0, 1)
    ),
    field_option(ReadOptions, "measurement", "The mutant table's column of measurements.", str),
    field_option(ReadOptions, "lower_is_fitter", "Low measurements mean a fit mutant."),
)

analysing = together(
    click.option(
        "--corrections",
        default=",".join(DEFAULT_CORRECTIONS),
        show_default=True,
        callback=_names,
        help="Any of {}, joined by commas.",
        cls=_ListsTable,
        table="analysis.corrections.CORRECTIONS",
    ),
    field_option(Settings, "inference", "One of {}.", cls=_ListsTable, table="dca.methods.METHODS"),
    click.option(
        "--export",
        "exports",
        default="",
        callback=_names,
        help="Further files: any of {}, joined by commas.",
        cls=_ListsTable,
        table="report.exports.EXPORTS",
    ),
    field_option(Settings, "mu", "The mutation rate, in place of the fitted one.", float),
    field_option(Settings, "regularisation", "Multiplies the method's own penalty."),
    field_option(Settings, "score", "Coupling norm, direct information or mutual information."),
    field_option(Settings, "apc", "The average product correction."),
    field_option(Settings, "neighbours", "In `tree`, let a pair gain from those next to it."),
    field_option(Settings, "identity", "Where `reweighted` counts two sequences as one."),
    field_option(Settings, "tree_search", "Thorough is maximum likelihood, and far slower."),
    field_option(Settings, "tree_program", "Auto joins neighbours unless the search is thorough."),
    field_option(Settings, "solver", "EM, or the paper's far slower stochastic search."),
    field_option(Settings, "pair_steps", "EM steps for `pair`; 1 is a quick preview.", int),
    field_option(Settings, "pair_rows", "Correct pairs on a subsample of this size.", int),
    field_option(Settings, "null_runs", "Simulated families behind the noise floor."),
    field_option(Settings, "contact_atoms", "Closest heavy atoms, or Cβ."),
    field_option(Settings, "contact_cutoff", "The distance of a contact, in Å."),
    field_option(Settings, "separation", "Pairs count when this far apart.  [default: 6]", int),
    field_option(Settings, "between_chains", "Count only pairs between two chains."),
    field_option(Settings, "seed", "For annealing, sampling and the noise floor."),
    threads,
)
