"""The steps that read a family's files.

Reading can be slow. As a step it is stored, reports progress and can be cancelled.
"""

from dataclasses import replace

from phylocore.analysis.runner import Runner
from phylocore.analysis.step import Step
from phylocore.compute.cost import Cost
from phylocore.domain.arrays import Ints
from phylocore.domain.family import Family
from phylocore.family.alignments import aligned_records
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.family.load import load_family, pair_partners
from phylocore.family.pairing.paralogues import matching_cost
from phylocore.formats import limits
from phylocore.formats.alignments.records import Records
from phylocore.formats.source import Source

# This rate assumes a compressed file, since only reading one would tell how far it expands.
_SECONDS_A_BYTE = 3e-7
_ALIGNING_OVER_READING = 100
# The rows are not counted before the files are read, so their number is judged from the bytes.
_BYTES_A_PAIR = 200
# The reading options that take effect only after the partners have been paired.
_AFTER_PAIRING = (
    "first_residue",
    "residues",
    "drop_query_gaps",
    "min_row_coverage",
    "max_column_gaps",
    "weights_column",
)


def reading_step(inputs: Inputs, options: ReadOptions, only: Ints | None = None) -> Step[Family]:
    """The step that reads the files into a `Family`, aligning and pairing them first if asked.

    Its key covers the files' names and content, but not their folders. `only` lists the match
    columns, counted from 1, that may be kept.
    """
    partners = None
    aligned = tuple(
        _aligning_step(source, entry) if source and options.align else None
        for source, entry in ((inputs.alignment, options.entry), (inputs.partner, None))
    )
    if inputs.partner:
        # Only what chooses the two queries is passed on, so other changes do not pair again.
        needed = replace(inputs, tree=None, weights=None, truth=None)
        choosing = replace(options, **{name: getattr(ReadOptions, name) for name in _AFTER_PAIRING})
        partners = Step(pair_partners, needed, choosing, aligned)
        reading = _reading_cost(needed)
        rows = reading.seconds / _SECONDS_A_BYTE / _BYTES_A_PAIR
        partners.stored("Pairing the partners", reading + matching_cost(rows))
    step = Step(load_family, inputs, options, aligned, partners, only)
    return step.stored("Reading the files", _reading_cost(inputs))


def read_family(inputs: Inputs, options: ReadOptions | None = None) -> Family:
    """Read a family's files straight away, without using the store."""
    return Runner().get(reading_step(inputs, options or ReadOptions()))


def _aligning_step(source: Source, entry: str | None) -> Step[Records | None]:
    seconds = _ALIGNING_OVER_READING * _reading_cost(Inputs(source)).seconds
    return Step(aligned_records, source, entry).stored("Aligning the sequences", Cost(seconds))


def _reading_cost(inputs: Inputs) -> Cost:
    total = 0
    for source in inputs.sources.values():
        if source.path.is_file():
            # An oversized file is refused here, before the step's key hashes all of it.
            limits.BYTES.check(size := source.path.stat().st_size, source.name)
            total += size
    return Cost(_SECONDS_A_BYTE * total)
