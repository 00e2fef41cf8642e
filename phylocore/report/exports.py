"""The table of files for other tools. An entry here appears in `--export` and in the app."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np

from phylocore.analysis.api import Analysis
from phylocore.analysis.corrections import AnnealingRecipe, WeighingRecipe
from phylocore.analysis.recipe import Recipe
from phylocore.analysis.settings import check_choice
from phylocore.analysis.step import Step
from phylocore.domain.errors import InputError
from phylocore.evaluate.contacts import ranked_pairs
from phylocore.formats import contacts, models, viewers
from phylocore.formats.alignments.fasta import format_numbered_fasta
from phylocore.formats.csv_text import format_csv


@dataclass(frozen=True)
class Export:
    """`pattern` names the file, with {} for the correction. `make` gets the analysis, the
    stream and the results of the recipe's steps named in `results`, and writes to the stream
    or returns text. It is only for recipes of the given `kind`."""

    title: str
    pattern: str
    results: tuple[str, ...]
    make: Callable[..., str | None]
    kind: type = Recipe
    needs_structure: bool = False

    def applies(self, analysis: Analysis, correction: str) -> bool:
        lacks_structure = self.needs_structure and not analysis.family.structure
        return isinstance(analysis.recipe(correction), self.kind) and not lacks_structure

    def file_name(self, correction: str) -> str:
        return self.pattern.format(correction)

    def needs(self, recipe: Recipe) -> list[Step[Any]]:
        return [getattr(recipe, name) for name in self.results]

    def write(self, analysis: Analysis, correction: str, stream: BinaryIO) -> None:
        results = map(analysis.get, self.needs(analysis.recipe(correction)))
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


def _listing(format_pairs: Callable[..., str]) -> Callable[..., str]:
    return lambda analysis, stream, scores: format_pairs(scores, analysis.family.numbering)


def _ccmpred(analysis: Analysis, stream: BinaryIO, scores: Any) -> str:
    return contacts.format_ccmpred(scores, analysis.family.numbering, analysis.family.input_length)


def _script(format_script: Callable[..., str]) -> Callable[..., str]:
    def make(analysis: Analysis, stream: BinaryIO, scores: Any) -> str:
        pairs = np.column_stack(ranked_pairs(scores, analysis.counted))[: analysis.top_count]
        structure, cutoff = analysis.family.structure, analysis.settings.contact_cutoff
        return format_script(pairs, structure, analysis.steps.alphabet, cutoff=cutoff)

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
        ("weights",),
        _weights,
        WeighingRecipe,
    ),
    "frequencies": Export(
        "Site and pair frequencies", "frequencies_{}.npz", ("frequencies",), _frequencies
    ),
    "annealed": Export(
        "Annealed alignment",
        "annealed_{}.fasta",
        ("sequences",),
        lambda _, stream, rows: format_numbered_fasta(rows.codes, rows.alphabet),
        AnnealingRecipe,
    ),
}


def check_exports(names: Sequence[str]) -> None:
    for name in names:
        check_choice("export", name, tuple(EXPORTS))


def chosen_exports(
    names: Sequence[str], analysis: Analysis, corrections: Sequence[str]
) -> Iterator[tuple[Export, str]]:
    """Each export with each correction that it applies to, of which there must be one."""
    check_exports(names)
    for name in names:
        export = EXPORTS[name]
        fitting = [correction for correction in corrections if export.applies(analysis, correction)]
        if not fitting:
            remedy = (
                "Give a structure" if export.needs_structure else "Add a correction that has them"
            )
            raise InputError(f"There is nothing to export as {name}. {remedy}, or leave it out.")
        yield from ((export, correction) for correction in fitting)
