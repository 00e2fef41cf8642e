"""Reading a family's files and matching them to one another."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from phylocore.compute.work import SERIAL, Work
from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Ints
from phylocore.domain.errors import AmbiguityError, InputError
from phylocore.domain.family import Coverage, Family
from phylocore.domain.numbering import Numbering
from phylocore.domain.pairing import Pairing
from phylocore.domain.potts import PottsModel
from phylocore.domain.structure import Structure
from phylocore.domain.tree import Tree
from phylocore.family.alignments import AlignmentFile, read_alignment
from phylocore.family.filters import columns_in_range, filter_gaps
from phylocore.family.inputs import Inputs, ReadOptions
from phylocore.family.matching.base_pairs import read_base_pairs, read_secondary
from phylocore.family.matching.leaves import read_matched_tree
from phylocore.family.matching.structure import NoConfidenceError, map_structure
from phylocore.family.matching.weights import read_weights
from phylocore.family.names import RowNames
from phylocore.family.pairing.species import join_partners, pair_by_species
from phylocore.family.query import Query, choose_query, read_query_sequence
from phylocore.family.residue_numbers import number_query, spelled_out
from phylocore.family.scans.read import read_mutant_file
from phylocore.formats.alignments.records import Records
from phylocore.formats.models import read_model
from phylocore.formats.notes import Notes, counted, examples
from phylocore.formats.source import Source
from phylocore.formats.structures.chain import Chain
from phylocore.formats.structures.read import read_chains

# The alignment's rows and the partner's as FAMSA aligned them. Each is None if FAMSA was not used.
type Aligned = tuple[Records | None, Records | None]


class _ReadFiles:
    """The alignments, each with its query, and the files that help to choose those queries.

    `both` holds the two alignment files and their two queries. It is set only if there is a
    partner's alignment.
    """

    def __init__(
        self, inputs: Inputs, options: ReadOptions, aligned: Aligned, notes: Notes
    ) -> None:
        self.file = file = read_alignment(inputs.alignment, options, notes, aligned[0])
        alphabet = file.alignment.alphabet
        self.structures = _read_structures(inputs.structures, alphabet, options.plddt, notes)
        # The first structure alone helps to choose and number the query.
        self.chains = next(iter(self.structures.values()), [])
        is_complex = bool(inputs.partner or file.chain.any())
        self.table = (
            read_mutant_file(inputs.mutants, alphabet, options, notes, is_complex=is_complex)
            if inputs.mutants
            else None
        )
        if inputs.query_sequence:
            self.query = read_query_sequence(inputs.query_sequence, file, options.query, notes)
        else:
            self.query = choose_query(file, options.query, self._guides(0), notes)
        if inputs.partner:
            partner = _read_partner(
                inputs.partner, replace(options, alphabet=alphabet.name), notes, aligned[1]
            )
            its_query = choose_query(partner, None, self._guides(len(self.query.chains)), notes)
            self.both = (file, partner), (self.query, its_query)

    def _guides(self, chain: int) -> dict[str, list[str]]:
        wild_type = self.table.wild_type(chain) if self.table else {}
        return {
            "the mutant table": [spelled_out(wild_type)[0]] if wild_type else [],
            "the structure": [chain.letters for chain in self.chains],
        }


def _read_structures(
    sources: Sequence[Source], alphabet: Alphabet, plddt: bool | None, notes: Notes
) -> dict[Source, list[Chain]]:
    """The chains of each structure file.

    Among several files, a true `plddt` applies only to those that are unclear. Otherwise saying yes
    for one prediction would also read a crystal structure's B-factors as pLDDT.
    """

    def read(source: Source) -> list[Chain]:
        if plddt and len(sources) > 1:
            with contextlib.suppress(AmbiguityError):
                return read_chains(source, alphabet, None, notes)
        return read_chains(source, alphabet, plddt, notes)

    return {source: read(source) for source in sources}


def _read_partner(
    source: Source, options: ReadOptions, notes: Notes, aligned: Records | None
) -> AlignmentFile:
    """The partner's alignment, which must be the only one in its file.

    `options.entry` cannot choose among several, because it applies to the first file.
    """
    try:
        return read_alignment(source, replace(options, entry=None), notes, aligned)
    except AmbiguityError as error:
        if error.question.option != "entry":
            raise
        raise InputError(
            f"{source.name} holds several alignments. Give a file with only the partner's."
        ) from error


def pair_partners(
    inputs: Inputs, options: ReadOptions, aligned: Aligned, work: Work = SERIAL
) -> Pairing:
    """The pairs of rows, one from the alignment and one from the partner's alignment."""
    return pair_by_species(*_ReadFiles(inputs, options, aligned, Notes()).both, work)


def load_family(
    inputs: Inputs,
    options: ReadOptions,
    aligned: Aligned,
    partners: Pairing | None,
    only: Ints | None = None,
) -> Family:
    """Read, filter and match the files. `Family.notes` lists all that was chosen or dropped.

    `aligned` holds the results of `aligned_records` for the alignment and for the partner's.
    `partners` is the result of `pair_partners`, if there is a partner's alignment. `only` lists the
    match columns (from 1) that may be kept.
    """
    notes = Notes()
    for source in inputs.sources.values():
        if origin := source.origin:
            notes.add(
                f"{source.name} came from {origin.service} on {origin.date}: {origin.address}"
            )
    read = _ReadFiles(inputs, options, aligned, notes)
    file, query, chains, table = read.file, read.query, read.chains, read.table
    whole, headers, alphabet = file.alignment, file.records.headers, file.alignment.alphabet
    if partners:
        notes.lines += partners.notes
        whole, query = join_partners(*read.both, partners.rows)
        headers = [headers[row] for row in partners.rows[0]]
    names = RowNames(whole.names, headers, whole.codes)
    own_numbers, table_numbers = number_query(query, alphabet, options, table, chains, notes)

    among = columns_in_range(query, own_numbers, options.residues, notes)
    if only is not None:
        among = np.intersect1d(among, only - 1)
    rows, columns = filter_gaps(whole, query, among, options, file.name, notes)
    tree = None
    if inputs.tree:
        tree, rows = _tree_on_rows(inputs.tree, names, rows, notes)
    structures = tuple(_mapped_structures(read.structures, query, columns, notes))
    codes = query.codes(alphabet)[columns]
    on_chain = (query.codes(alphabet) != 0) | (not alphabet.has_gap)
    on_chain[columns] = True
    numbering = Numbering(
        column=columns + 1,
        residue=own_numbers[columns],
        letter=alphabet.decode(codes),
        chain=query.chain_of_columns()[columns],
        place=np.cumsum(on_chain)[columns],
    )
    in_chain = query.positions_of_chain(0) >= 0
    return Family(
        alignment=whole.take_rows(rows).take_columns(columns),
        numbering=numbering,
        query_name=query.name,
        query=codes,
        input_depth=whole.depth,
        input_length=whole.length,
        coverage=Coverage(own_numbers[in_chain], whole.residue_counts()[in_chain] / whole.depth),
        tree=tree,
        structures=structures,
        stated_secondary=read_secondary(file, columns),
        base_pairs=read_base_pairs(file, columns, notes),
        mutants=table.placed(numbering, table_numbers[columns], alphabet, notes) if table else None,
        weights=read_weights(inputs.weights, options.weights_column, names, rows, notes)
        if inputs.weights
        else None,
        truth=_read_truth(inputs.truth, alphabet, numbering) if inputs.truth else None,
        pairing=partners,
        notes=tuple(notes.lines),
        warnings=tuple(notes.warnings),
    )


def _mapped_structures(
    files: dict[Source, list[Chain]], query: Query, columns: Ints, notes: Notes
) -> Iterator[Structure]:
    for source, chains in files.items():
        try:
            yield map_structure(chains, query, columns, source.name, notes)
        except NoConfidenceError:
            # A model is downloaded along with its protein's accession. If the protein is
            # disordered, that model must not stop the analysis.
            if not source.origin:
                raise
            notes.add(f"Left out {source.name}: it has no confident residue here.", warn=True)


def _tree_on_rows(source: Source, names: RowNames, rows: Ints, notes: Notes) -> tuple[Tree, Ints]:
    """The tree pruned to `rows`, and those of `rows` that it has a leaf for."""
    tree = read_matched_tree(source, names, notes)
    in_tree = np.isin(rows, tree.row)
    if not in_tree.any():
        raise InputError(
            f"The gap filters drop every sequence that {source.name} has. Loosen them, or leave "
            "the tree out so that one is inferred."
        )
    if absent := [names.names[row] for row in rows[~in_tree]]:
        notes.add(
            f"Dropped {counted(len(absent), 'sequence')} missing from {source.name}: "
            f"{examples(absent)}.",
            warn=len(absent) > len(rows) / 5,
        )
    new_row = np.full(len(names.names), -1)
    new_row[rows[in_tree]] = np.arange(in_tree.sum())
    return tree.keep_rows(new_row), rows[in_tree]


def _read_truth(source: Source, alphabet: Alphabet, numbering: Numbering) -> PottsModel:
    file = read_model(source)
    if file.model.alphabet != alphabet or not np.array_equal(file.columns, numbering.column):
        raise InputError(
            f"The model in {source.name} has {file.model.length} columns of the letters "
            f"{file.model.alphabet.letters}, but the alignment keeps {len(numbering.column)} of "
            f"{alphabet.letters}. Give the model behind this alignment, and its letters as "
            "--alphabet."
        )
    return file.model
