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
from phylocore.evaluate.contacts import top_pairs
from phylocore.formats import contacts, models, viewers
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.formats.csv_text import format_csv


@dataclass(frozen=True)
class Export:
    """`pattern` names the file, with {} for a correction or the prediction. `make` gets the
    analysis, the stream and the results of the steps named in `results`, and writes to the stream
    or returns text. A format that `has_probabilities` gets the prediction's after the coupling
    scores behind them."""

    title: str
    pattern: str
    results: tuple[str, ...]
    make: Callable[..., str | None]
    needs_structure: bool = False
    has_probabilities: bool = False

    def sources(self, analysis: Analysis, corrections: Sequence[str]) -> list[str]:
        """The corrections that have what it writes and, for pairs, the prediction."""
        if self.needs_structure and not analysis.family.structure:
            return []
        if "scores" in self.results:
            return list(analysis.answers(corrections).with_scores)
        return [name for name in corrections if all(self.needs(analysis, name))]

    def file_name(self, name: str) -> str:
        return self.pattern.format(name)

    def needs(self, analysis: Analysis, name: str) -> list[Step[Any]]:
        results = self.results
        if name == PREDICTION and self.has_probabilities:
            results = ("tree.scores", "scores")
        return [operator.attrgetter(result)(analysis.answer(name)) for result in results]

    def write(self, analysis: Analysis, name: str, stream: BinaryIO) -> None:
        results = map(analysis.get, self.needs(analysis, name))
        stream.write((self.make(analysis, stream, *results) or "").encode())


def _npz(analysis: Analysis, stream: BinaryIO, model: Any, profile: Any) -> None:
    models.write_npz(
        stream, models.ModelFile(model, analysis.family.numbering.column, profile.sites)
    )


def _plmc(analysis: Analysis, stream: BinaryIO, model: Any, frequencies: Any) -> None:
    models.write_plmc(stream, model, analysis.family.numbering, frequencies)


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


def _script(format_script: Callable[..., str]) -> Callable[..., str]:
    def make(analysis: Analysis, stream: BinaryIO, scores: Any) -> str:
        best = top_pairs(scores, analysis.counted, analysis.reference, analysis.top_count)
        structure, alphabet = analysis.family.structure, analysis.steps.alphabet
        atoms, cutoff = analysis.settings.contact_atoms, analysis.settings.contact_cutoff
        return format_script(np.column_stack(best), structure, alphabet, atoms, cutoff)

    return make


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
        _script(viewers.format_pymol),
        needs_structure=True,
    ),
    "chimerax": Export(
        "ChimeraX script",
        "contacts_{}.cxc",
        ("scores",),
        _script(viewers.format_chimerax),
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


def check_exports(names: Sequence[str]) -> None:
    for name in names:
        check_choice("export", name, tuple(EXPORTS))


def chosen_exports(
    names: Sequence[str], analysis: Analysis, corrections: Sequence[str]
) -> Iterator[tuple[Export, str]]:
    """Each export with each of its sources, of which there must be one."""
    check_exports(names)
    for name in names:
        export = EXPORTS[name]
        fitting = export.sources(analysis, corrections)
        if not fitting:
            remedy = "Choose a correction and a method that have them"
            if export.needs_structure and not analysis.family.structure:
                remedy = "Give a structure"
            raise InputError(f"There is nothing to export as {name}. {remedy}, or leave it out.")
        yield from ((export, correction) for correction in fitting)
