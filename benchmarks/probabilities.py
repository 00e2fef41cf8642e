"""Precision and calibration of the contact probabilities, on the families held out from training.

A contact is two Cβ atoms within 8 Å, and precision is that of the best L pairs 24 or more apart.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import click
import numpy as np
import pandas

from benchmarks.common import data_option, open_family, paired, print_table
from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import PREDICTION
from phylocore.analysis.settings import Settings
from phylocore.domain.arrays import Floats, upper
from phylocore.domain.family import Family
from phylocore.evaluate.contacts import precision
from phylocore.evaluate.correlation import spearman
from phylocore.evaluate.probabilities import CASP_ATOMS, LONG_RANGE, long_range_pairs
from phylocore.predict.contact_network import mean_of_networks
from phylocore.predict.layers import load_ensemble
from training.split import read_index

SETTINGS = Settings(contact_atoms=CASP_ATOMS, separation=LONG_RANGE)
SETS = {
    "domains, 2,000 rows": ("domain", 2000),
    "domains, 150 rows": ("domain", 150),
    "domains, 8 rows": ("domain", 8),
    "enzymes": ("enzyme", 2000),
}
BANDS = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
# Another predictor to compare with, which gives an analysis's (L, L) scores.
Rival = Callable[[Analysis], Floats]


def esm2() -> Rival:
    """A predictor that gives ESM-2's contacts, from the query alone.

    It needs torch and transformers, and downloads the model.
    """
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = "facebook/esm2_t33_650M_UR50D"
    tokens = AutoTokenizer.from_pretrained(name)
    model = AutoModel.from_pretrained(name, attn_implementation="eager").eval()

    def predict(analysis: Analysis) -> Floats:
        with torch.no_grad():
            given = tokens(analysis.family.numbering.letter.replace("-", "X"), return_tensors="pt")
            return model.predict_contacts(given.input_ids, given.attention_mask)[0].numpy()

    return predict


def other_weights(path: Path) -> Rival:
    """A predictor that runs the contact network with the weights in the file `path`."""

    def predict(analysis: Analysis) -> Floats:
        features = analysis.get(analysis.prediction.contact_features)
        return mean_of_networks(load_ensemble(path), features, np.arange(len(features.place)))

    return predict


def measure(analysis: Analysis, rivals: dict[str, Rival], signal: bool) -> dict[str, float]:
    """One family's precision and seconds for each predictor, and the precision that was expected.

    With `signal`, the signal of its noise floor is measured too.
    """
    found = {name: analysis.precision(name) for name in ("reweighted", "tree")}
    seconds = {"DCA": sum(analysis.runner.seconds.values())}
    for name, predict in ({PREDICTION: lambda _: analysis.scores(PREDICTION)} | rivals).items():
        started = time.perf_counter()
        scores = predict(analysis)
        seconds[name] = time.perf_counter() - started
        found[name] = precision(scores, analysis.reference, len(scores)).share
    found["expected"] = analysis.expected_precision()
    found["error"] = abs(found["expected"] - found[PREDICTION])
    if signal:
        found["signal"] = analysis.with_settings(separation=None).verdict().floor.signal
    return found | {f"seconds, {name}": value for name, value in seconds.items()}


def calibration(pairs: list[tuple[Floats, Floats]]) -> Iterator[str]:
    """A table cell for each of the `BANDS`: mean probability, share that touch, number of pairs.

    `pairs` holds two arrays for each family: its pairs' probabilities, and whether they touch.
    """
    given, touch = map(np.concatenate, zip(*pairs, strict=True))
    for band in range(1, len(BANDS)):
        own = np.digitize(given, BANDS, right=True) == band
        yield (
            f"{given[own].mean():.2f} → {touch[own].mean():.2f} ({own.sum():,})"
            if own.any()
            else ""
        )


def undeserving(family: Family) -> dict[str, Family]:
    """Versions of a family in which no two columns are coupled."""
    analysis = Analysis(family)
    versions = {
        "each column shuffled": np.random.default_rng(0).permuted(family.alignment.codes, axis=0),
        "no couplings, on the tree": analysis.get(analysis.steps.uncoupled_twin(0).codes),
    }
    return {
        name: replace(
            family, alignment=replace(family.alignment, codes=np.ascontiguousarray(codes))
        )
        for name, codes in versions.items()
    }


@click.command(help=__doc__)
@data_option
@click.option("--esm2", "with_esm2", is_flag=True, help="Run ESM-2 too.")
@click.option(
    "--weights",
    multiple=True,
    type=Path,
    help="A file of other weights for the contact network, to run too.",
)
@click.option(
    "--signal",
    is_flag=True,
    help="Compare expected precision with the noise floor's signal, as ways to rank families.",
)
@click.option("--junk", is_flag=True, help="Also run the domains with their couplings destroyed.")
def main(data: Path, with_esm2: bool, weights: list[Path], signal: bool, junk: bool) -> None:
    """Print the precision and calibration for each of the `SETS`, and any tables asked for."""
    held_out = [entry for entry in read_index(data) if entry.is_held_out]
    tables, pairs = {}, {}
    for title, (kind, rows) in SETS.items():
        rivals = {path.stem: other_weights(path) for path in weights}
        if with_esm2 and rows == 2000:
            rivals["ESM-2"] = esm2()
        results, pairs[title] = [], []
        for entry in (entry for entry in held_out if entry.kind == kind):
            analysis = Analysis(open_family(entry.folder, rows), SETTINGS)
            results.append(measure(analysis, rivals, signal and rows > 100))
            judged, contact = analysis.reference.judged, analysis.reference.contact
            pairs[title].append(
                (analysis.scores(PREDICTION)[np.triu(judged)], contact[np.triu(judged)])
            )
        tables[f"{len(results)} {title}"] = pandas.DataFrame(results)
    means = pandas.DataFrame({title: table.mean() for title, table in tables.items()})
    print_table(["", *means], means.itertuples())
    for first, second in pairwise(weights):
        gains = (paired(table[first.stem], table[second.stem]) for table in tables.values())
        print_table(["", *tables], [[f"{first.stem} over {second.stem}", *gains]])
    bands = [f"{low} to {high}" for low, high in pairwise(BANDS)]
    print_table(
        ["Given → touching (pairs)", *bands],
        ([title, *calibration(own)] for title, own in pairs.items()),
    )
    if signal:
        tables["all of these"] = pandas.concat(tables.values()).dropna(subset="signal")
        print_table(
            [
                "Spearman's ρ with the precision",
                "expected",
                "signal",
                "expected, of tree's",
                "signal, of tree's",
            ],
            (
                [
                    title,
                    *(
                        spearman(table[by].values, table[of].values)
                        for of in (PREDICTION, "tree")
                        for by in ("expected", "signal")
                    ),
                ]
                for title, table in tables.items()
                if "signal" in table
            ),
        )
    if junk:
        _print_junk([entry.folder for entry in held_out if entry.kind == "domain"])


def _print_junk(folders: list[Path]) -> None:
    """Print how confident the prediction is on families whose couplings were destroyed."""
    results = []
    for folder in folders:
        for name, family in undeserving(open_family(folder, 1000)).items():
            analysis = Analysis(family)
            confident = (analysis.scores(PREDICTION) > 0.5) & long_range_pairs(family.numbering)
            results.append((name, analysis.expected_precision(), upper(confident).sum()))
    table = pandas.DataFrame(results, columns=["kind", "expected", "confident"])
    summary = table.groupby("kind").agg(["mean", "max"])
    titles = ["expected precision", "at most", "long-range pairs over 0.5", "at most"]
    print_table(["", *titles], summary.itertuples())


if __name__ == "__main__":
    main()
