"""Training examples for the mutant models: scans of measured mutants, at three alignment depths."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from benchmarks.common import open_family
from phylocore.analysis.api import Analysis
from phylocore.analysis.runner import Runner
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats, Ints
from phylocore.family.pairwise import are_related
from phylocore.formats.alignments.read import read_records
from phylocore.formats.notes import Notes
from phylocore.formats.source import Source
from phylocore.phylo.sites import SiteFit
from phylocore.predict.mutant_features import MutantFeatures, mutant_features

# The numbers of rows that each alignment is cut to. None keeps them all.
DEPTHS = (None, 200, 30)
# No setting was chosen on these scans of function, or on every third group of stability scans.
_UNSEEN_FUNCTION = ("DLG4", "YAP1", "KKA2", "TRPC", "P84126")


@dataclass(frozen=True)
class Assay:
    """One scan's folder and homology group, and whether it measures stability or function."""

    folder: Path
    group: str
    is_stability: bool

    @property
    def is_unseen(self) -> bool:
        """Whether this scan played no part in choosing the models' settings."""
        if self.is_stability:
            return int(self.group) % 3 == 0
        return self.folder.name.startswith(_UNSEEN_FUNCTION)


@dataclass(frozen=True, eq=False)
class Scan:
    """One scan's measured single mutants, and its protein's features.

    `columns`, `letters`, `harm` and each correction's `energies` have an entry for each mutant.
    `harm` is minus the measured fitness, which for stability is ΔΔG. `treeless_features` have the
    tree's own inputs blanked, and the energies of `reweighted`.
    """

    features: MutantFeatures
    treeless_features: MutantFeatures
    columns: Ints
    letters: Ints
    harm: Floats
    energies: dict[str, Floats]


def find_assays(data: Path) -> list[Assay]:
    """The stability scans in `corpus`, and the scans of function in `mutants` and `scans`.

    A scan that the index lacks joins the group of the first earlier protein that it aligns to.
    """
    with (data / "corpus" / "index.csv").open(encoding="utf-8") as file:
        index = list(csv.DictReader(file))
    assays = [
        Assay(data / "corpus" / row["family"], row["group"], True)
        for row in index
        if row["kind"] == "stability"
    ]
    assays += [
        Assay(data / row["family"], row["group"], False)
        for row in index
        if row["family"].startswith("mutants/")
    ]
    known = {_query(assay.folder): assay.group for assay in assays}
    for folder in sorted(path.parent for path in data.glob("scans/*/mutants.csv")):
        query = _query(folder)
        related = (group for other, group in known.items() if are_related(query, other, PROTEIN))
        known[query] = next(related, folder.name)
        assays.append(Assay(folder, known[query], False))
    return assays


def _query(folder: Path) -> str:
    return read_records(Source.of(next(folder.glob("alignment.fasta*"))), Notes()).rows[0]


def make_scan(folder: Path, rows: int | None) -> Scan:
    """The scan in `folder`, with features from its alignment cut to `rows` (None for all)."""
    family = open_family(folder, rows)
    analysis = Analysis(family, runner=Runner(threads=1))
    get, prediction, batch = analysis.get, analysis.prediction, family.mutants.mutants
    is_single = np.bincount(batch.row)[batch.row] == 1
    used = is_single & np.isfinite(family.mutants.fitness[batch.row])
    columns, letters = batch.columns[used], batch.letters[used]
    singles = {name: analysis.energies(name).singles for name in ("reweighted", "tree")}
    ones = np.ones(family.alignment.length)
    treeless = mutant_features(
        family.query,
        family.numbering,
        get(prediction.relatives),
        SiteFit(np.ones_like(singles["tree"]), ones, ones),
        replace(get(prediction.steps.history), haste=ones),
        singles["reweighted"],
        get(prediction.scores),
        family.structure,
    )
    harm = -family.mutants.fitness[batch.row[used]]
    energies = {name: table[columns, letters] for name, table in singles.items()}
    return Scan(get(prediction.mutant_features), treeless, columns, letters, harm, energies)
