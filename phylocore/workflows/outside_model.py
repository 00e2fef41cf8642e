"""Using a model on a family: one of ours, or a file from another tool."""

import numpy as np

from phylocore.analysis.tables import Table, mutation_table, scored_mutant_table
from phylocore.compute.work import Work, available_threads
from phylocore.dca.gibbs import sample_sequences
from phylocore.dca.scores import average_product_corrected, frobenius_norms
from phylocore.domain.arrays import Floats
from phylocore.domain.energies import model_energies
from phylocore.domain.errors import InputError
from phylocore.domain.family import Family
from phylocore.domain.potts import PottsModel
from phylocore.family.matching.sequences import read_sequences
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.formats.csv_text import format_csv
from phylocore.formats.models import read_model, single_numbers
from phylocore.formats.source import Source


def read_for_family(source: Source, family: Family) -> PottsModel:
    """A model of the family's kept columns. One that ignores gaps gets zeros for them."""
    file, alphabet, numbering = read_model(source), family.alignment.alphabet, family.numbering
    model, counting = file.model, 1 + np.arange(len(numbering.column))
    if not any(
        np.array_equal(file.columns, ours)
        for ours in (numbering.column, single_numbers(numbering), counting)
    ):
        raise InputError(
            f"The model in {source.name} has {model.length} columns, numbered {file.columns[0]} to "
            f"{file.columns[-1]}, which are not the {len(counting)} that this alignment keeps. "
            "Load the alignment it was fitted to, with the same query and gap filters."
        )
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


def pair_scores(model: PottsModel, family: Family) -> Floats:
    return average_product_corrected(frobenius_norms(model), family.numbering.chain)


def mutants_csv(model: PottsModel, family: Family) -> str:
    """The family's mutant table if it has one, and else all single mutants."""
    energies, table = model_energies(model, family.query), family.mutants
    if not table:
        return format_csv(mutation_table(family, {"delta_energy": energies}))
    return format_csv(
        scored_mutant_table(family, {"model": energies.of_mutants(table.mutants, model)})
    )


def sequence_table(model: PottsModel, family: Family, source: Source) -> Table:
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
    return format_numbered_fasta(
        sample_sequences(model, count, seed, Work(available_threads())), model.alphabet
    )
