"""Telling a predicted structure from a measured one, and finding its low-confidence residues."""

import re
from dataclasses import replace

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.domain.errors import AmbiguityError, Question
from phylocore.formats.notes import Notes, counted
from phylocore.formats.structures.chain import Chain

LEAST_PLDDT = 70
_PREDICTOR = re.compile(
    r"alpha ?fold|colabfold|esmfold|plddt|_ma_qa_metric|relaxed_rank_|^AF-", re.IGNORECASE
)
_HEADER_LENGTH = 200_000
_MODELLED = re.compile(r"^$|THEORETICAL|PREDICT|^[?.]$")


def with_doubts(
    chains: list[Chain], text: str, method: str, plddt: bool | None, source_name: str, notes: Notes
) -> list[Chain]:
    """The chains, with residues under `LEAST_PLDDT` marked `doubtful` if they are a prediction.

    Predictors write their confidence, pLDDT, where a measured structure has its B-factors. `text`
    is the file's content, and `method` is the experiment that it names, if any. `plddt` is the
    user's statement of whether the values are pLDDT. If it is None the file decides, and an unclear
    file raises `AmbiguityError`.
    """
    values = [np.array([atom.b_iso for atom in chain.trace_atoms]) for chain in chains]
    top = max(own.max() for own in values)
    if top <= 1:  # ESMFold writes pLDDT from 0 to 1.
        values = [100 * own for own in values]
    if plddt is False or not 0 < top <= 100 or min(own.min() for own in values) >= LEAST_PLDDT:
        return chains
    if plddt is None:
        if not _MODELLED.search(method):
            return chains
        is_named = _PREDICTOR.search(f"{source_name}\n{text[:_HEADER_LENGTH]}")
        # Values from 1 to 20 are more likely conservation scores, or B-factors after all.
        if not is_named and (1 < top <= 20 or not _looks_predicted(chains, values, source_name)):
            return chains
    chains = [
        replace(chain, doubtful=tuple(np.flatnonzero(own < LEAST_PLDDT).tolist()))
        for chain, own in zip(chains, values, strict=True)
    ]
    count = counted(sum(len(chain.doubtful) for chain in chains), "residue")
    notes.add(
        f"{source_name} is a prediction. Counted as unresolved: {count} with pLDDT under "
        f"{LEAST_PLDDT}."
    )
    return chains


def _looks_predicted(chains: list[Chain], of_chains: list[Floats], source_name: str) -> bool:
    """Whether the B-factors look like pLDDT, for a file with no header, such as ColabFold's.

    pLDDT is the same for all the atoms of a residue, and is highest in the core. B-factors usually
    differ between atoms, and are lowest in the core. Raises `AmbiguityError` if the values are one
    to a residue but otherwise unlike pLDDT.
    """
    chain, values = max(zip(chains, of_chains, strict=True), key=lambda pair: len(pair[1]))
    if not np.ptp(values) or any(len({atom.b_iso for atom in each}) > 1 for each in chain.residues):
        return False
    crowding = _neighbour_counts(chain.trace)
    if (
        np.mean((values - values.mean()) * (crowding - crowding.mean())) > 0
        and values.max() > LEAST_PLDDT
    ):
        return True
    text = (
        f"The B-factors of {source_name} run from {values.min():.0f} to {values.max():.0f}, and "
        "could be those of an experiment or the pLDDT of a prediction."
    )
    answers = (
        (True, f"it is a prediction, so leave out residues under {LEAST_PLDDT}"),
        (False, "it was measured, so keep every residue"),
    )
    shown = range(0, len(values), 1 + len(values) // 8)
    rows = ((chain.letters[at] + chain.labels[at], f"{values[at]:.1f}") for at in shown)
    raise AmbiguityError(Question(text, "plddt", answers, (("Residue", "B-factor"), *rows)))


def _neighbour_counts(trace: Floats) -> Floats:
    return np.array([(np.linalg.norm(trace - point, axis=1) < 12).sum() for point in trace], float)
