"""The inputs of the stability and damage models, for each substitution of the query.

The weights were trained on exactly these numbers, so any change to them needs new weights;
tests/predict/test_features.py fails until then.
"""

from dataclasses import dataclass, replace

import numpy as np

from phylocore.domain.arrays import Codes, Floats, Ints, Mask
from phylocore.domain.numbering import Numbering
from phylocore.domain.structure import Structure
from phylocore.domain.training import History
from phylocore.phylo.sites import SiteFit
from phylocore.predict.burial import BURIAL_FEATURES, burial_features
from phylocore.predict.relatives import Relatives
from phylocore.predict.substitution import blosum62, letter_chemistry

# Separations along the chain at which contacts are summed. Those at 2, 3 and 4 tell strands from
# helices.
_BANDS = ((2, 2), (3, 3), (4, 4), (5, 11), (12, np.inf))
# Sets of offsets along the chain. Some features are also averaged over each set of neighbours.
_STEPS = ((-1,), (1,), (-2, 2), (-4, -3, 3, 4))


@dataclass(frozen=True, eq=False)
class MutantFeatures:
    """The mutant models' inputs for one query. Each array has its own number n of features.

    `columns` (L, n) describes each column, and `changes` (L, q, n) each new letter in it.
    `structure` is (L, n), with NaN where no structure shows the column.
    """

    columns: Floats
    changes: Floats
    structure: Floats

    @property
    def has_structure(self) -> Mask:
        """The (L,) mask of the columns that have features from a structure."""
        return ~np.isnan(self.structure[:, 0])

    def of_columns(self) -> Floats:
        """The stability network's (L, n) inputs: `columns`, `structure` and `has_structure`.

        A column that no structure shows has zeros in place of its NaNs.
        """
        parts = [self.columns, np.nan_to_num(self.structure), self.has_structure]
        return np.column_stack(parts).astype(np.float32)

    def without_structure(self) -> MutantFeatures:
        """The features as they would be if no structure had been given."""
        return replace(self, structure=np.full_like(self.structure, np.nan))


def mutant_features(
    query: Codes,
    numbering: Numbering,
    relatives: Relatives,
    sites: SiteFit,
    history: History,
    energies: Floats,
    contacts: Floats,
    structure: Structure | None,
) -> MutantFeatures:
    """Compute the inputs for every substitution of `query`.

    `energies` (L, q) are the single mutants' under the `tree` correction, and `contacts` (L, L) are
    the predicted probabilities of contact.
    """
    chemistry, here = letter_chemistry(), np.arange(len(query))
    logs = np.pad(np.log(relatives.profiles), ((0, 0), (0, 0), (1, 0)), constant_values=-3)
    entropy = -(relatives.profiles * logs[..., 1:]).sum(axis=2)
    usual = relatives.profiles[1] @ chemistry[1:]
    spread = np.sqrt(
        np.maximum(relatives.profiles[1] @ chemistry[1:, :2] ** 2 - usual[:, :2] ** 2, 0)
    )
    harm = energies[:, 1:].mean(axis=1)
    # These features are also averaged over each column's neighbours, in the chain and in space.
    shared = np.column_stack(
        [np.log(sites.rates), entropy[1] - 2, _standardised(harm), usual[:, 0], chemistry[query, 2]]
    )
    apart = np.where(numbering.between_chains(), np.inf, numbering.separation())
    distant = contacts * (apart >= 3)
    columns = [
        shared,
        (entropy[[0, 2]] - 2).T,
        harm / 3 - 1.5,
        np.log(history.haste),
        np.log1p(np.minimum(sites.draws, 2000)) / 2 - 2,
        (3 * (1 - relatives.coverage[:2])).T,
        (logs[:, here, query] + 1.5).T,
        usual[:, 1:],
        2 * spread - 1,
        chemistry[query],
        *(
            np.log1p((contacts * ((low <= apart) & (apart <= high))).sum(axis=1)) * 2 - 1
            for low, high in _BANDS
        ),
        _mean_over(distant, shared),
        _mean_over(distant, distant.sum(axis=1, keepdims=True)) / 4 - 1,
        *(_along_chain(shared, numbering, steps) for steps in _STEPS),
        *(2 * np.exp(-np.abs(steps) / 3) for steps in _to_the_ends(numbering)),
    ]
    omega = np.log(sites.omega + 1e-3)
    changes = [
        _standardised(energies),
        energies / 3 - 1.5,
        *((own[here, query, None] - own) / 2 - 1.5 for own in (*logs, omega)),
        4 * relatives.nearest - 1.5,
        relatives.profiles[1] @ blosum62()[1:] / 1.5 + 0.7,
        blosum62()[query] / 1.5 + 0.7,
        *np.moveaxis(np.abs(chemistry[None, :, :2] - usual[:, None, :2]) - 1, -1, 0),
    ]
    letters = np.broadcast_to(chemistry, (len(query), *chemistry.shape))
    return MutantFeatures(
        np.column_stack(columns).astype(np.float32),
        np.dstack([*changes, letters]).astype(np.float32),
        _structure_features(structure, shared, apart).astype(np.float32),
    )


def _structure_features(structure: Structure | None, shared: Floats, apart: Floats) -> Floats:
    """Each column's burial, and the mean of `shared` and of exposure over its true neighbours."""
    if not (structure and structure.atoms):
        return np.full((len(shared), BURIAL_FEATURES + shared.shape[1] + 1), np.nan)
    burial = burial_features(structure.atoms, len(shared))
    touching = np.nan_to_num(1 / (1 + (structure.beta.within / 7.5) ** 10)) * (apart >= 2)
    around = _mean_over(touching, np.column_stack([shared, np.nan_to_num(burial[:, 1])]))
    return np.where(np.isnan(burial[:, :1]), np.nan, np.hstack([burial, around]))


def _standardised(values: Floats) -> Floats:
    return (values - values.mean()) / max(float(values.std()), 0.1)


def _mean_over(weights: Floats, values: Floats) -> Floats:
    """For each column, the mean of the `values` under its row of the (L, L) `weights`.

    The mean shrinks towards 0 where the weights add up to little.
    """
    return weights @ values / (weights.sum(axis=1, keepdims=True) + 0.5)


def _along_chain(values: Floats, numbering: Numbering, steps: tuple[int, ...]) -> Floats:
    """For each column, the mean of the `values` at these offsets from it, within its chain."""
    ahead = numbering.place - numbering.place[:, None]
    return _mean_over(1.0 * (np.isin(ahead, steps) & ~numbering.between_chains()), values)


def _to_the_ends(numbering: Numbering) -> tuple[Ints, Ints]:
    """How many columns lie before each in its chain, and after it."""
    same = ~numbering.between_chains()
    return np.tril(same, -1).sum(axis=1), np.triu(same, 1).sum(axis=1)
