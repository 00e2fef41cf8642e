"""Each substitution's effect on a protein's stability and on its function, from trained models.

training/stability.py is the same network in PyTorch.
"""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes, Floats, Mask
from phylocore.domain.mutants import MutantBatch
from phylocore.predict.burial import exposed_shares
from phylocore.predict.layers import WEIGHTS_FOLDER, Weights, load_ensemble, sigmoid
from phylocore.predict.mutant_features import MutantFeatures
from phylocore.predict.relatives import Relatives

STABILITY_WEIGHTS = WEIGHTS_FOLDER / "stability.npz"
DAMAGE_WEIGHTS = WEIGHTS_FOLDER / "damage.npz"
TOLERATED, UNCERTAIN, DAMAGING = "likely tolerated", "uncertain", "likely damaging"
POORLY_COVERED = "poorly covered"

MUTANTS_METHOD = (
    "Changes of stability came from small networks trained on published stability scans, "
    "and the probability of damage from a linear model trained on scans of function. Both get "
    "the energies, the letters of near and far relatives, each column's rate on the tree, and the "
    "predicted contacts. They also use the structure, if there is one."
)


@dataclass(frozen=True, eq=False)
class MutantEffects:
    """Both (L, q) tables are 0 for the query's own letters.

    `damage` is the probability that a mutant loses more than half of the protein's function. `ddg`
    is in kcal/mol, and positive if it is less stable. `is_covered` (L,) is false where the
    alignment says too little of a column. `exposure` (L,) is the share of each side chain that
    water can reach, and NaN where no structure was used.
    """

    damage: Floats
    ddg: Floats
    is_covered: Mask
    exposure: Floats

    def of_mutants(self, batch: MutantBatch) -> dict[str, Floats]:
        """A multiple mutant's ΔΔG is its substitutions' sum, and it works only if each of them
        does. No couplings enter, since the training scans had no multiple mutants to weigh them."""
        return {"damage": _combined(batch, self.damage), "ddg": batch.sums(self.ddg)}

    def classes(self, batch: MutantBatch) -> list[str]:
        """Empty for a mutant that cannot be scored. A change in a poorly covered column leaves the
        class open, unless the mutant's other changes are likely damaging by themselves."""
        low, high = held_out_figures().cutoffs
        uncovered = batch.sums(np.broadcast_to(~self.is_covered[:, None], self.damage.shape))
        known = _combined(batch, self.damage * self.is_covered[:, None])
        kinds = np.select([np.isnan(known), known > high, uncovered > 0, known < low], range(4), 4)
        names = ("", DAMAGING, POORLY_COVERED, TOLERATED, UNCERTAIN)
        return [names[kind] for kind in kinds.tolist()]


def _combined(batch: MutantBatch, damage: Floats) -> Floats:
    return 0 - np.expm1(batch.sums(np.log1p(-damage)))


@dataclass(frozen=True)
class HeldOutFigures:
    """What training measured on proteins that it had left out.

    `cutoffs` of damage part the three classes. `wrong` is the share of mistakes among the likely
    tolerated and the likely damaging. `ddg_errors` are root mean square, in kcal/mol, without a
    structure and with one.
    """

    cutoffs: tuple[float, ...]
    wrong: tuple[float, ...]
    ddg_errors: tuple[float, ...]


def held_out_figures() -> HeldOutFigures:
    arrays = load_ensemble(DAMAGE_WEIGHTS)[0].arrays
    return HeldOutFigures(
        *(tuple(arrays[name].tolist()) for name in ("cutoffs", "wrong", "ddg_errors"))
    )


def predict_effects(features: MutantFeatures, query: Codes, relatives: Relatives) -> MutantEffects:
    ddg = np.mean([stability(weights, features) for weights in load_ensemble(STABILITY_WEIGHTS)], 0)
    odds = load_ensemble(DAMAGE_WEIGHTS)[0].linear("damage", damage_inputs(features, ddg))[..., 0]
    is_change = np.arange(ddg.shape[1]) != query[:, None]
    damage = np.minimum(sigmoid(odds.astype(float)), 0.999) * is_change
    return MutantEffects(
        damage,
        ddg.astype(float) * is_change,
        relatives.is_covered,
        exposed_shares(features.structure),
    )


def stability(weights: Weights, features: MutantFeatures) -> Floats:
    """One network's (L, q) ΔΔG."""
    place = _silu(weights.linear("place", features.of_columns()))
    offset, gain = np.split(weights.linear("mix", place)[:, None], 2, axis=-1)
    own, scaled = np.split(
        weights.linear("change", features.changes) + weights.arrays["letters"], 2, -1
    )
    hidden = _silu(offset + own + gain * scaled)
    return weights.linear("out", hidden + _silu(weights.linear("hidden", hidden)))[..., 0]


def damage_inputs(features: MutantFeatures, ddg: Floats) -> Floats:
    """(L, q, n): the features, each mutant's ΔΔG and its column's mean ΔΔG."""
    of_column = np.column_stack([features.columns, ddg[:, 1:].mean(axis=1) - 1])
    return np.dstack([features.changes, ddg - 1, of_column[:, None].repeat(ddg.shape[1], axis=1)])


def _silu(x: Floats) -> Floats:
    return x * sigmoid(x)
