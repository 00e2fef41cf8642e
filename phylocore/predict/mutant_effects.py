"""Mutant effects in a protein: a model's energies, plus what they are known to miss."""

import numpy as np

from phylocore.domain.arrays import Floats
from phylocore.domain.energies import MutantEnergies
from phylocore.predict.substitution import ABUNDANCE, blosum62

# Each term's weight, with every term and the energies scaled to one standard deviation.
_SLOWNESS, _SURROUNDINGS, _DISSIMILARITY, _ABUNDANCE = 0.4, 0.25, 0.25, 0.15

MUTANTS_METHOD = (
    "Its mutant effects are that model's energies, plus terms for the column's rate on the tree, "
    "the sensitivity of its contacts, and the new letter's similarity and abundance."
)


def predict_mutants(
    plain: MutantEnergies, rates: Floats, sites: Floats, scores: Floats
) -> MutantEnergies:
    """A model's single-mutant energies with four terms added, which leave their mean alone.

    A mutant is worse in a column that evolves slowly on the tree (`rates`), in one whose
    predicted contacts (`scores`) are sensitive too, and to a letter unlike the column's own
    (`sites`). The last term takes back the model's favour for letters that are common
    everywhere, which says nothing of this protein.
    """
    query, energies = plain.query, plain.singles
    mutants = (query[:, None] > 0) & (np.arange(21) > 0) & (np.arange(21) != query[:, None])
    if not mutants.any():
        return plain

    def standardised(term: Floats) -> Floats:
        values = np.broadcast_to(term, energies.shape)
        return (values - values[mutants].mean()) / max(values[mutants].std(), 1e-9) * mutants

    slowness = _SLOWNESS * standardised(-np.log(rates)[:, None])
    sensitivity = (standardised(energies) + slowness).mean(axis=1)
    closeness = np.clip(scores, 0, 4 * scores.std())
    surroundings = closeness @ sensitivity / np.maximum(closeness.sum(axis=1), 1e-9)
    added = (
        slowness
        + _SURROUNDINGS * standardised(surroundings[:, None])
        + _DISSIMILARITY * standardised(-sites @ blosum62())
        + _ABUNDANCE * standardised(np.log(np.append(1, ABUNDANCE)))
    )
    return MutantEnergies(query, energies + energies[mutants].std() * added)
