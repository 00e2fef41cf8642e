"""A simulated family as files."""

import numpy as np

from phylocore.family.inputs import ReadOptions
from phylocore.formats.alignments.fasta import format_fasta
from phylocore.formats.models import ModelFile, write_npz
from phylocore.formats.trees.newick import format_newick
from phylocore.simulate.family import SimulatedFamily
from phylocore.workflows.output_folder import Writer, text

FILE_NAMES = {"alignment": "alignment.fasta", "tree": "tree.nwk", "truth": "truth.npz"}


def simulated_files(family: SimulatedFamily) -> dict[str, Writer]:
    """Writers of the alignment, the tree and the true model, keyed by their field of `Inputs`."""
    truth = ModelFile(family.model, np.arange(1, family.model.length + 1), None)
    return {
        "alignment": text(lambda: format_fasta(family.alignment)),
        "tree": text(lambda: format_newick(family.tree, family.alignment.names)),
        "truth": lambda stream: write_npz(stream, truth),
    }


def simulated_options(family: SimulatedFamily) -> ReadOptions:
    """The options that read a simulated family's files back with no gap filter.

    No column may be dropped, because the true model covers them all.
    """
    alphabet = family.alignment.alphabet
    if not alphabet.has_gap:
        return ReadOptions(alphabet=alphabet.name)
    return ReadOptions(
        alphabet=alphabet.name, drop_query_gaps=False, min_row_coverage=0, max_column_gaps=1
    )
