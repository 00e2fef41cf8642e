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
    """The predicted effects of every single substitution, as two (L, q) tables.

    `damage` is the probability that a mutant loses more than half of the protein's function. `ddg`
    is in kcal/mol, and positive if the mutant is less stable. Both are 0 for the query's own
    letters. `is_covered` (L,) is false where too few rows have a residue in a column. `exposure`
    (L,) is the share of each side chain that water can reach, and NaN where no structure was used.
    """

    damage: Floats
    ddg: Floats
    is_covered: Mask
    exposure: Floats

    def of_mutants(self, batch: MutantBatch) -> dict[str, Floats]:
        """The "damage" and "ddg" of each mutant in the batch; NaN if it cannot be scored.

        A multiple mutant's ΔΔG is the sum over its substitutions, and it works only if each of them
        does. No couplings enter, since the training scans had no multiple mutants to learn them
        from.
        """
        return {"damage": _combined(batch, self.damage), "ddg": batch.sums(self.ddg)}

    def classes(self, batch: MutantBatch) -> list[str]:
        """Each mutant's class, such as "likely damaging", or "" if it cannot be scored.

        A mutant with a change in a poorly covered column is classed as "poorly covered", unless its
        other changes are likely damaging by themselves.
        """
        low, high = held_out_figures().cutoffs
        uncovered = batch.sums(np.broadcast_to(~self.is_covered[:, None], self.damage.shape))
        known = _combined(batch, self.damage * self.is_covered[:, None])
        kinds = np.select([np.isnan(known), known > high, uncovered > 0, known < low], range(4), 4)
        names = ("", DAMAGING, POORLY_COVERED, TOLERATED, UNCERTAIN)
        return [names[kind] for kind in kinds.tolist()]


def _combined(batch: MutantBatch, damage: Floats) -> Floats:
    """Each mutant's chance that at least one of its substitutions is damaging: 1 − Π(1 − d)."""
    # Subtracting from 0 gives the wild type 0.0, where a minus sign would give −0.0.
    return 0 - np.expm1(batch.sums(np.log1p(-damage)))


@dataclass(frozen=True)
class HeldOutFigures:
    """What training measured on proteins that it had left out.

    Damage under the first of the `cutoffs` is likely tolerated, and over the second likely
    damaging. `wrong` is the share of mistakes in each of those two classes. `ddg_errors` are the
    root mean square errors in kcal/mol, without a structure and with one.
    """

    cutoffs: tuple[float, ...]
    wrong: tuple[float, ...]
    ddg_errors: tuple[float, ...]


def held_out_figures() -> HeldOutFigures:
    """The figures that training stored beside the damage model's weights."""
    arrays = load_ensemble(DAMAGE_WEIGHTS)[0].arrays
    return HeldOutFigures(
        *(tuple(arrays[name].tolist()) for name in ("cutoffs", "wrong", "ddg_errors"))
    )


def predict_effects(features: MutantFeatures, query: Codes, relatives: Relatives) -> MutantEffects:
    """Run the stability networks, and then the damage model, on every substitution of `query`.

    Damage is capped at 0.999.
    """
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
    """One network's (L, q) ΔΔG in kcal/mol. The query's own letters are not set to 0."""
    place = _silu(weights.linear("place", features.of_columns()))
    offset, gain = np.split(weights.linear("mix", place)[:, None], 2, axis=-1)
    own, scaled = np.split(
        weights.linear("change", features.changes) + weights.arrays["letters"], 2, -1
    )
    hidden = _silu(offset + own + gain * scaled)
    return weights.linear("out", hidden + _silu(weights.linear("hidden", hidden)))[..., 0]


def damage_inputs(features: MutantFeatures, ddg: Floats) -> Floats:
    """The damage model's (L, q, n) inputs: the features, each ΔΔG and its column's mean ΔΔG.

    A structure enters only through `ddg`.
    """
    of_column = np.column_stack([features.columns, ddg[:, 1:].mean(axis=1) - 1])
    return np.dstack([features.changes, ddg - 1, of_column[:, None].repeat(ddg.shape[1], axis=1)])


def _silu(x: Floats) -> Floats:
    return x * sigmoid(x)
