"""Train the models of mutants' stability and damage, and print how they do on held-out groups.

Every scan (a table of measured mutants) is first predicted by models that saw nothing of its
homology group. Those predictions give the figures and the classes' cut-offs. The weights that ship
are then trained on all scans.
"""

from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import click
import numpy as np

from benchmarks.common import FOLDER
from phylocore.compute.work import available_threads
from phylocore.domain.arrays import Floats
from phylocore.predict.layers import Weights, sigmoid
from phylocore.predict.mutant_effects import (
    DAMAGE_WEIGHTS,
    STABILITY_WEIGHTS,
    damage_inputs,
    stability,
)
from training.cache import kept, recalled, scratch_option
from training.damage import Sample, choose_cutoffs, fit_damage, pooled
from training.mutant_report import Result, ddg_errors, print_report
from training.probe import save_ensemble, write_mutant_probe
from training.scans import DEPTHS, Assay, Scan, find_assays, make_scan
from training.stability import fit_stability

type Job = tuple[Assay, int | None]
_FOLDS, _NETWORKS = 6, 3
_DEPTH_WEIGHTS = dict(zip(DEPTHS, (0.6, 0.26, 0.14), strict=True))


def _prepare(job: Job, scratch: Path) -> Path:
    assay, rows = job
    return kept(scratch / f"{assay.folder.name}.{rows}.scan", make_scan, assay.folder, rows)


def _weights(jobs: list[Job], power: float) -> Floats:
    """Each job's weight in training; they sum to 1.

    A weight is divided by its homology group's size to this `power`, so at 1 all groups weigh
    alike.
    """
    sizes = Counter(assay.group for assay, _ in jobs)
    weights = np.array([_DEPTH_WEIGHTS[rows] / sizes[assay.group] ** power for assay, rows in jobs])
    return weights / weights.sum()


def _networks(left_out: list[str], scans: dict[Job, Scan], seed: int) -> list[Weights]:
    """An ensemble of stability networks, trained on every group but those `left_out`."""
    jobs = [job for job in scans if job[0].is_stability and job[0].group not in left_out]
    seeds = range(_NETWORKS * seed, _NETWORKS * (seed + 1))
    return [
        Weights(fit_stability([scans[job] for job in jobs], _weights(jobs, 0.5), each))
        for each in seeds
    ]


def _samples(scans: dict[Job, Scan], ddg: dict[Job, list[Floats]]) -> dict[Job, list[Sample]]:
    """Two samples for each scan of function: ΔΔG is predicted without a structure, then with."""
    jobs = [job for job in scans if not job[0].is_stability]
    return {
        job: [
            Sample(
                damage_inputs(scan.features, own)[scan.columns, scan.letters].astype(float),
                scan.harm,
                weight,
            )
            for own in ddg[job]
        ]
        for job, scan, weight in zip(jobs, map(scans.get, jobs), _weights(jobs, 1), strict=True)
    }


def _held_out_damage(samples: dict[Job, list[Sample]]) -> dict[Job, list[Floats]]:
    """Each sample's damage, predicted by a model fitted to the other homology groups."""
    damage = {}
    for group in dict.fromkeys(assay.group for assay, _ in samples):
        weights, bias = fit_damage(
            [each for job in samples if job[0].group != group for each in samples[job]]
        )
        for job in (job for job in samples if job[0].group == group):
            damage[job] = [sigmoid(sample.inputs @ weights + bias) for sample in samples[job]]
    return damage


@click.command(help=__doc__)
@click.option(
    "--data", type=FOLDER, required=True, help="The folder that holds corpus/, mutants/ and scans/."
)
@scratch_option
@click.option("--seed", default=0, show_default=True)
@click.option(
    "--tree/--no-tree",
    default=True,
    help="--no-tree hides the inputs from the tree, prints the results and saves no weights.",
)
def main(data: Path, scratch: Path, seed: int, tree: bool) -> None:
    """Cross-validate both models and, unless the tree is hidden, save the final weights."""
    jobs = list(product(find_assays(data), DEPTHS))
    groups = sorted({assay.group for assay, _ in jobs})
    folds = [groups[start::_FOLDS] for start in range(_FOLDS)]
    with ProcessPoolExecutor(available_threads()) as pool:
        scans = dict(
            zip(
                jobs, map(recalled, pool.map(partial(_prepare, scratch=scratch), jobs)), strict=True
            )
        )
        if not tree:
            scans = {
                job: replace(scan, features=scan.treeless_features) for job, scan in scans.items()
            }
        *of_folds, final = pool.map(partial(_networks, scans=scans, seed=seed), [*folds, []])
    ddg = {}
    for job, scan in scans.items():
        networks = of_folds[groups.index(job[0].group) % _FOLDS]
        versions = (scan.features.without_structure(), scan.features)
        ddg[job] = [
            np.mean([stability(each, own) for each in networks], axis=0) for own in versions
        ]
    samples = _samples(scans, ddg)
    damage = _held_out_damage(samples)
    results = [
        Result(*job, scan, [own[scan.columns, scan.letters] for own in ddg[job]], damage.get(job))
        for job, scan in scans.items()
    ]
    full = [job for job in samples if job[1] is None]
    judged = (
        np.concatenate([damage[job][0] for job in full]),
        *pooled([samples[job][0] for job in full]),
    )
    cutoffs, wrong = choose_cutoffs(*judged)
    print_report(results, cutoffs, *judged)
    if tree:
        weights, bias = fit_damage([sample for both in samples.values() for sample in both])
        model = {"damage.weight": weights[None], "damage.bias": [bias]}
        figures = {"cutoffs": cutoffs, "wrong": wrong, "ddg_errors": ddg_errors(results)}
        save_ensemble(DAMAGE_WEIGHTS, [model | figures], np.float32)
        save_ensemble(STABILITY_WEIGHTS, [network.arrays for network in final], np.float16)
        write_mutant_probe()


if __name__ == "__main__":
    main()
