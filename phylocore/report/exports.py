"""The table of files for other tools. An entry here appears in `--export` and in the app."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.step import Step
from phylocore.domain.choices import check_choice
from phylocore.domain.errors import InputError
from phylocore.evaluate.probabilities import CASP_ATOMS, CASP_CUTOFF
from phylocore.figures.colouring import NO_VALUE, colouring, colouring_steps
from phylocore.figures.structure import drawn_pairs
from phylocore.formats import contacts, models, viewers
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.formats.csv_text import format_csv
from phylocore.formats.letters import is_nucleic

_ATOMS = {"heavy": "closest heavy atoms", "beta": "beta carbons"}


@dataclass(frozen=True)
class Export:
    """A file format for another tool, and how to write it.

    `pattern` is the file's name, with {} for the source: a correction or the prediction. `results`
    names the source's steps that are needed, as attribute paths such as "correction.weights".

    `make` gets the analysis, the stream and the results of those steps. It either writes to the
    stream or returns text. If the format `has_probabilities` and the source is the prediction, the
    results are the coupling scores behind the prediction and then its probabilities. A format that
    `needs_structure` is a viewer's script, and its `make` gets only a `viewers.Scene`.
    """

    title: str
    pattern: str
    results: tuple[str, ...]
    make: Callable[..., str | None]
    needs_structure: bool = False
    has_probabilities: bool = False

    def sources(self, analysis: Analysis, corrections: Sequence[str]) -> list[str]:
        """The names that can be exported in this format, which may be none.

        They are the `corrections` that have the results needed and, for pairs, the prediction.
        """
        if self.needs_structure and not analysis.family.structure:
            return []
        if "scores" in self.results:
            return list(analysis.answers(corrections).with_scores)
        return [name for name in corrections if all(self.needs(analysis, name))]

    def file_name(self, name: str) -> str:
        """The name of the file for a correction or the prediction."""
        return self.pattern.format(name)

    def needs(self, analysis: Analysis, name: str) -> list[Step[Any]]:
        """The steps that `write` needs for the source `name`, with None for any that it lacks."""
        results = self.results
        if name == PREDICTION and self.has_probabilities:
            results = ("tree.scores", "scores")
        steps = [operator.attrgetter(result)(analysis.answer(name)) for result in results]
        return [*steps, *colouring_steps(analysis)] if self.needs_structure else steps

    def write(self, analysis: Analysis, name: str, stream: BinaryIO) -> None:
        """Write the file for `name`, which must be one of the `sources`."""
        results = map(analysis.get, self.needs(analysis, name))
        arguments = (
            [viewer_scene(analysis, name)] if self.needs_structure else [analysis, stream, *results]
        )
        stream.write((self.make(*arguments) or "").encode())


def _npz(analysis: Analysis, stream: BinaryIO, model: Any, profile: Any) -> None:
    models.write_npz(
        stream, models.ModelFile(model, analysis.family.numbering.column, profile.sites)
    )


def _plmc(analysis: Analysis, stream: BinaryIO, model: Any, frequencies: Any) -> None:
    models.write_plmc(
        stream, model, analysis.family.numbering, frequencies, analysis.settings.identity
    )


def _frequencies(analysis: Analysis, stream: BinaryIO, data: Any) -> None:
    arrays = {"frequencies": data.sites, "pair_frequencies": data.pairs, "size": data.size}
    np.savez(
        stream, alphabet=data.alphabet.letters, columns=analysis.family.numbering.column, **arrays
    )


def _weights(analysis: Analysis, stream: BinaryIO, weights: Any) -> str:
    return format_csv({"name": analysis.family.alignment.names, "weight": weights})


def _annealed(analysis: Analysis, stream: BinaryIO, annealed: Any) -> str:
    return format_numbered_fasta(annealed.sequences.codes, annealed.sequences.alphabet)


def _listing(format_pairs: Callable[..., str]) -> Callable[..., str]:
    def make(analysis: Analysis, stream: BinaryIO, scores: Any, probabilities: Any = None) -> str:
        return format_pairs(scores, analysis.family.numbering, probabilities)

    return make


def _ccmpred(analysis: Analysis, stream: BinaryIO, scores: Any) -> str:
    return contacts.format_ccmpred(scores, analysis.family.numbering, analysis.family.input_length)


def viewer_scene(analysis: Analysis, name: str) -> viewers.Scene:
    """A ranking's top pairs on the coloured first structure, for a PyMOL or ChimeraX script."""
    assert analysis.family.structure
    look, (pairs, kinds) = colouring(analysis), drawn_pairs(analysis, name, analysis.top_count)
    atoms, cutoff = analysis.settings.contact_atoms, analysis.settings.contact_cutoff
    if name == PREDICTION:
        atoms, cutoff = CASP_ATOMS, CASP_CUTOFF
    scale = f", from {look.ends[0]:g} ({look.shades[0]}) to {look.ends[1]:g} ({look.shades[-1]})"
    return viewers.Scene(
        analysis.family.structure,
        "C4'" if is_nucleic(analysis.steps.alphabet) else "CA",
        NO_VALUE,
        look.colours(),
        [(kind.key, kind.colour, pairs[kind.chosen]) for kind in kinds],
        [
            f"Residues are coloured by {look.title.lower()}{scale * look.has_scale}.",
            f"Residues are in contact if their {_ATOMS[atoms]} lie within {cutoff:g} angstroms.",
            "Each kind of pair is an object of its own, such as pairs_contact and pairs_apart.",
        ],
    )


EXPORTS = {
    "npz": Export("Model, as NumPy arrays", "model_{}.npz", ("model", "profile"), _npz),
    "plmc": Export(
        "Model, for plmc and EVcouplings", "model_{}.model", ("model", "frequencies"), _plmc
    ),
    "adabmdca": Export(
        "Model, for adabmDCA",
        "model_{}.dat",
        ("model",),
        lambda _, stream, model: models.write_adabmdca(stream, model),
    ),
    "evcouplings": Export(
        "Contacts, as EVcouplings' CSV",
        "couplings_{}.csv",
        ("scores",),
        _listing(contacts.format_evcouplings),
        has_probabilities=True,
    ),
    "ccmpred": Export(
        "Contacts, as CCMpred's matrix",
        "contacts_{}.mat",
        ("scores",),
        _ccmpred,
    ),
    "casp": Export(
        "Contacts, in CASP RR format",
        "contacts_{}.rr",
        ("scores",),
        _listing(contacts.format_casp_rr),
        has_probabilities=True,
    ),
    "pymol": Export(
        "PyMOL script",
        "contacts_{}.pml",
        ("scores",),
        viewers.format_pymol,
        needs_structure=True,
    ),
    "chimerax": Export(
        "ChimeraX script",
        "contacts_{}.cxc",
        ("scores",),
        viewers.format_chimerax,
        needs_structure=True,
    ),
    "weights": Export(
        "Sequence weights",
        "weights_{}.csv",
        ("correction.weights",),
        _weights,
    ),
    "frequencies": Export(
        "Site and pair frequencies", "frequencies_{}.npz", ("frequencies",), _frequencies
    ),
    "annealed": Export(
        "Annealed alignment",
        "annealed_{}.fasta",
        ("correction.annealed",),
        _annealed,
    ),
}


FIGURE_FORMATS = ("svg", "pdf")
EXPORT_NAMES = (*EXPORTS, *FIGURE_FORMATS)


def check_exports(names: Sequence[str]) -> None:
    """Raise InputError if a name is neither an export nor a figure format."""
    for name in names:
        check_choice("export", name, EXPORT_NAMES)


def chosen_exports(
    names: Sequence[str], analysis: Analysis, corrections: Sequence[str]
) -> Iterator[tuple[Export, str]]:
    """Yield each named export with each of its sources, skipping the figure formats.

    Raises InputError for an unknown name, or for an export that has no source.
    """
    check_exports(names)
    for name in (name for name in names if name not in FIGURE_FORMATS):
        export = EXPORTS[name]
        fitting = export.sources(analysis, corrections)
        if not fitting:
            remedy = "Choose a correction and a method that have them"
            if export.needs_structure and not analysis.family.structure:
                remedy = "Give a structure"
            raise InputError(f"There is nothing to export as {name}. {remedy}, or leave it out.")
        yield from ((export, correction) for correction in fitting)
