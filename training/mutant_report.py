"""The tables of docs/validation.md on mutants, from held-out predictions."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas

from benchmarks.common import paired, print_table
from phylocore.domain.arrays import Floats, Mask
from phylocore.evaluate.correlation import spearman
from training.scans import Assay, Scan


@dataclass(frozen=True, eq=False)
class Result:
    """The held-out predictions for one scan, with its alignment cut to `rows` (None for all).

    `ddg` and `damage` each hold two arrays over the scan's mutants: predicted without the
    structure, and with it. `damage` is None for a scan of stability.
    """

    assay: Assay
    rows: int | None
    scan: Scan
    ddg: list[Floats]
    damage: list[Floats] | None

    def correlations(self) -> dict[str, float]:
        """Spearman's ρ with the measured harm, for each energy and prediction by name."""
        values = dict(self.scan.energies)
        for name, both in (("ddg", self.ddg), ("damage", self.damage or ())):
            values |= dict(zip((name, f"{name}, with a structure"), both, strict=False))
        return {name: spearman(own, self.scan.harm) for name, own in values.items()}


def ddg_errors(results: list[Result]) -> list[float]:
    """The root mean square error of ΔΔG in kcal/mol, without a structure and with one.

    It is over the scans of stability, at their alignments' full depth.
    """
    full = [each for each in results if each.assay.is_stability and each.rows is None]
    errors = np.hstack([np.array(each.ddg) - each.scan.harm for each in full])
    return np.sqrt((errors**2).mean(axis=1)).tolist()


def print_report(
    results: list[Result], cutoffs: list[float], damage: Floats, labels: Mask, weights: Floats
) -> None:
    """Print Markdown tables of the correlations, the error of ΔΔG, and the calibration of damage.

    `damage`, `labels` and `weights` have an entry for each mutant in the scans of function.
    """
    for is_stability, name in ((True, "ddg"), (False, "damage")):
        own = [each for each in results if each.assay.is_stability == is_stability]
        parts = {
            "all": [each for each in own if each.rows is None],
            "never tuned on": [each for each in own if each.rows is None and each.assay.is_unseen],
            "200 rows": [each for each in own if each.rows == 200],
            "30 rows": [each for each in own if each.rows == 30],
        }
        rows = []
        for title, part in parts.items():
            table = pandas.DataFrame(each.correlations() for each in part)
            groups = len({each.assay.group for each in part})
            gain = paired(table[name], table["reweighted"])
            rows.append([f"{title}: {len(part)} scans, {groups} groups", *table.mean(), gain])
        print_table(["Spearman's ρ", *table, f"{name} over reweighted"], rows)
    print_table(
        ["", "alignment alone", "with a structure"],
        [["ddg's error, kcal/mol", *ddg_errors(results)]],
    )
    for edges in ([0, *cutoffs, 1], np.linspace(0, 1, 6)):
        bands = {
            f"{low:.2f} to {high:.2f}": (low <= damage) & (damage < high)
            for low, high in pairwise(edges)
        }
        print_table(
            ["damage", "share of mutants", "mean damage", "measured as damaging"],
            (
                [
                    title,
                    weights[own].sum() / weights.sum(),
                    *np.average([damage[own], labels[own]], 1, weights[own]),
                ]
                for title, own in bands.items()
            ),
        )
