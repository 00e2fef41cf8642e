"""Applying a model from a file, written by phylocore or by another tool, to a family."""

from dataclasses import replace

import numpy as np

from phylocore.analysis.reading import reading_step
from phylocore.analysis.runner import Runner
from phylocore.analysis.tables import Table, mutation_table, scored_mutant_table, substitutions
from phylocore.compute.work import Work, available_threads
from phylocore.dca.gibbs import sample_sequences
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats, Ints, blocks_of_column, pair_count, pair_index
from phylocore.domain.energies import model_energies
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel
from phylocore.family.inputs import NO_MEASUREMENT, Inputs, ReadOptions
from phylocore.family.matching.sequences import read_sequences
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.formats.csv_text import format_csv
from phylocore.formats.models import ModelFile, read_model, single_numbers
from phylocore.formats.source import Source

# The share of a plmc target's letters that must be the query's for a partial match of columns.
_SAME_LETTERS = 0.95


def open_with_model(
    inputs: Inputs, options: ReadOptions, source: Source
) -> tuple[Family, PottsModel]:
    """Read a family and the model in `source`, and return both with the same columns.

    The family gets the model's columns, which need not be those that the gap filters would keep.
    Raises `InputError` if the model does not fit the alignment.
    """
    file, runner = read_model(source), Runner()
    options = replace(options, measurement=NO_MEASUREMENT)
    family = runner.get(reading_step(inputs, options))
    places = _places(file, family.numbering)
    if not np.array_equal(places, np.arange(family.alignment.length)):
        options = replace(options, drop_query_gaps=False, max_column_gaps=1)
        numbering = runner.get(reading_step(inputs, options)).numbering
        if (places := _places(file, numbering)).max() >= 0:
            family = runner.get(
                reading_step(inputs, options, numbering.column[places[places >= 0]])
            )
    return family, _for_family(file, source, family)


def read_for_family(source: Source, family: Family) -> PottsModel:
    """The model in `source`, in the family's kept columns and in the zero-sum gauge.

    Raises `InputError` if its columns or letters do not fit the family.
    """
    return _for_family(read_model(source), source, family)


def _places(file: ModelFile, numbering: Numbering) -> Ints:
    """The kept column (from 0) of each of the model's columns, and −1 if it has none.

    Only plmc's files can match in part, because they store the query's letters, which confirm the
    match. plmc numbers either the query's residues or the alignment's columns, from the start of
    the range in the query's header, so each of these numberings is tried.
    """
    length, residues = len(numbering.column), np.flatnonzero(numbering.has_residue)
    ways = [numbering.column, single_numbers(numbering), 1 + np.arange(length)]
    if any(np.array_equal(file.columns, ours) for ours in ways):
        return np.arange(length)
    best = np.full(len(file.columns), -1)
    starts = {file.columns[0] - 1, *(numbering.residue - numbering.column)[residues[:1]]}
    for ours in [*ways[:2], *(numbering.column + start for start in starts)] if file.target else ():
        at = {number: place for place, number in enumerate(ours.tolist())}
        places = np.array([at.get(number, -1) for number in file.columns.tolist()])
        same = [
            numbering.letter[place] == letter.upper()
            for place, letter in zip(places, file.target, strict=True)
            if place >= 0
        ]
        if len(same) > max(int((best >= 0).sum()), 2) and np.mean(same) >= _SAME_LETTERS:
            best = places
    return best


def _for_family(file: ModelFile, source: Source, family: Family) -> PottsModel:
    """The file's model in the family's kept columns, with zeros for the gap if it has no gap."""
    alphabet, numbering = family.alignment.alphabet, family.numbering
    places = _places(file, numbering)
    if not np.isin(np.flatnonzero(numbering.has_residue), places).all():
        raise InputError(
            f"The model in {source.name} has {file.model.length} columns, numbered "
            f"{file.columns[0]} to {file.columns[-1]}, which are not the {len(numbering.column)} "
            "that this alignment keeps. Load the alignment it was fitted to, with the same query "
            "and gap filters."
        )
    model = file.model
    if not np.array_equal(places, np.arange(len(numbering.column))):
        model = _in_columns(model, file.target, places, len(numbering.column))
    letters, residues = model.alphabet.letters, alphabet.letters[alphabet.residues]
    if letters not in (alphabet.letters, residues):
        raise InputError(
            f"The model in {source.name} has the letters {letters}, but the alignment has "
            f"{alphabet.letters}. Load the alignment it was fitted to."
        )
    gap = (alphabet.size - len(letters), 0)
    fields, couplings = (
        np.pad(model.fields, ((0, 0), gap)),
        np.pad(model.couplings, ((0, 0), gap, gap)),
    )
    return PottsModel(alphabet, fields, couplings).in_zero_sum_gauge()


def _in_columns(model: PottsModel, target: str, places: Ints, length: int) -> PottsModel:
    """The model moved to `length` kept columns, where `places` gives each column's new index.

    Columns with no place are held at the target's letters, which leaves the energies of mutants
    elsewhere unchanged. Kept columns that the model lacks get zeros.
    """
    letters, q = model.alphabet.letters, model.alphabet.size
    fields, couplings = np.zeros((length, q)), np.zeros((pair_count(length), q, q), np.float32)
    held = [at for at in np.flatnonzero(places < 0) if target[at] in letters]
    codes = [letters.index(target[at]) for at in held]
    for column in np.flatnonzero(places >= 0).tolist():
        blocks, later = (
            blocks_of_column(model.couplings, column, model.length),
            places > places[column],
        )
        fields[places[column]] = model.fields[column] + blocks[held, :, codes].sum(axis=0)
        couplings[pair_index(places[column], places[later], length)] = blocks[later]
    return PottsModel(model.alphabet, fields, couplings)


def pair_scores(model: PottsModel, family: Family) -> Floats:
    """The (L, L) Frobenius norms of the couplings, after the average product correction."""
    return average_product_corrected(frobenius_norms(model), family.numbering.chain)


def mutants_csv(model: PottsModel, family: Family) -> str:
    """CSV text of the energy changes of the mutant table, or else of all single mutants."""
    energies, table = model_energies(model, family.query), family.mutants
    if not table:
        return format_csv(
            mutation_table(family, {"delta_energy": energies.singles[substitutions(family)]})
        )
    return format_csv(
        scored_mutant_table(
            family,
            {"delta_energy_model": energies.of_mutants(table.mutants, model)},
        )
    )


def sequence_table(model: PottsModel, family: Family, source: Source) -> Table:
    """A table of the model's energy for each sequence in `source`.

    `delta_energy` is relative to the query. `aligned_here` marks the sequences that first had to be
    aligned to the query.
    """
    sequences, aligned_here = read_sequences(source, family)
    energies = model.energies(sequences.codes)
    return {
        "name": sequences.names,
        "energy": energies,
        "delta_energy": energies - model.energies(family.query[None])[0],
        "gaps_or_unknown_letters": (sequences.codes < model.alphabet.residues.start).sum(axis=1),
        "identity_to_query": (sequences.codes == family.query).mean(axis=1),
        "aligned_here": aligned_here,
    }


def sampled_fasta(model: PottsModel, count: int, seed: int) -> str:
    """FASTA text of `count` sequences drawn from the model by Gibbs sampling."""
    return format_numbered_fasta(
        sample_sequences(model, count, seed, Work(available_threads())), model.alphabet
    )
