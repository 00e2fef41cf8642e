"""Reading a family's files as steps, so that slow ones get the store, progress and Cancel."""

from dataclasses import replace

from phylocore.analysis.runner import Runner
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.domain.arrays import Ints
from phylocore.domain.family import Family
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.family.load import load_family, pair_partners
from phylocore.formats import limits

# For a compressed file, since only reading it would tell how far it expands.
_SECONDS_A_BYTE = 3e-7
_AFTER_PAIRING = (
    "first_residue",
    "residues",
    "drop_query_gaps",
    "min_row_coverage",
    "max_column_gaps",
    "weights_column",
)


def reading_step(inputs: Inputs, options: ReadOptions, only: Ints | None = None) -> Step[Family]:
    """Its key covers the files' names and content, but not where they lie.

    `only` lists the match columns (from 1) that may be kept.
    """
    partners = None
    if inputs.partner:
        # Only what chooses the two queries is passed on, so other changes do not pair again.
        needed = replace(inputs, tree=None, weights=None, truth=None)
        choosing = replace(options, **{name: getattr(ReadOptions, name) for name in _AFTER_PAIRING})
        partners = Step(pair_partners, needed, choosing)
        partners.stored("Pairing the partners", _reading_cost(needed))
    step = Step(load_family, inputs, options, partners, only)
    return step.stored("Reading the files", _reading_cost(inputs))


def read_family(inputs: Inputs, options: ReadOptions | None = None) -> Family:
    """At once, and with nothing stored."""
    return Runner().get(reading_step(inputs, options or ReadOptions()))


def _reading_cost(inputs: Inputs) -> Cost:
    total = 0
    for source in inputs.sources.values():
        if source.path.is_file():
            # Refused here, before the step's key takes a digest of the whole file.
            limits.BYTES.check(size := source.path.stat().st_size, source.name)
            total += size
    return Cost(_SECONDS_A_BYTE * total)
