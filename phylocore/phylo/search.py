"""The paper's own optimiser (section 2.3): random moves of shrinking size, kept when they help.

It maximises the same objective as EM with the same likelihood code, as a cross-check.
"""

from collections.abc import Callable

import numpy as np

from phylocore.compute.cost import Cost, Size
from phylocore.compute.work import SERIAL, Work
from phylocore.domain.arrays import Codes, Floats, Ints
from phylocore.domain.training import independent_pairs
from phylocore.domain.tree import Tree
from phylocore.phylo.compensation import match_marginals
from phylocore.phylo.pair_likelihood import PairLikelihood
from phylocore.phylo.pairs import PairFit
from phylocore.phylo.site_likelihood import SiteLikelihood
from phylocore.phylo.sites import PSEUDOCOUNT, SiteFit, independent_draws

MOVES_PER_PARAMETER = 50
_MOVE_SIZES = (2.0, 0.03)
_GLOBAL_SHARE = 0.2


def search_sites(
    codes: Codes, letters: int, tree: Tree, *, seed: int, has_gap: bool = False, work: Work = SERIAL
) -> SiteFit:
    """Each column's ω at the rate μ, as from `fit_sites`, but found by random search."""

    def fit(column: int) -> tuple[Floats, float]:
        site = SiteLikelihood(codes[:, [column]], letters, tree)

        def objective(logs: Floats) -> float:
            omega = _softmax(logs)
            return site.log_likelihoods(omega[None])[0] + PSEUDOCOUNT * np.log(omega).sum()

        start = np.log(np.bincount(codes[:, column], minlength=letters) + PSEUDOCOUNT)
        omega = _softmax(_climb(objective, start, (seed, column)))
        return omega, independent_draws(codes[:, [column]], omega[None], tree, has_gap)[0]

    omega, draws = zip(*work.map(fit, range(codes.shape[1])), strict=True)
    return SiteFit(np.array(omega), np.ones(len(omega)), np.array(draws))


def search_pairs(
    codes: Codes, tree: Tree, sites: SiteFit, *, pseudocount: float, seed: int, work: Work = SERIAL
) -> PairFit:
    """Each pair's ω_ij, as from `fit_pairs`, but found by random search.

    Moves act on J in Eq. 15, and compensating fields restore the marginals after each. The result's
    `changes` has one entry, the mean distance from ω_i·ω_j.
    """

    def fit(pair: Ints) -> Floats:
        likelihood, (rows, columns) = PairLikelihood(codes, tree, sites.omega), sites.omega[pair]
        independent = np.outer(rows, columns)
        likelihood.select(*pair)

        def table(couplings: Floats) -> Floats:
            tables = (independent * np.exp(couplings))[None]
            match_marginals(tables, rows[None], columns[None])
            return tables[0]

        def objective(couplings: Floats) -> float:
            omega = table(couplings)
            return likelihood.log_likelihood(omega) + pseudocount * np.vdot(
                independent, np.log(omega)
            )

        return table(_climb(objective, np.zeros(independent.shape), (seed, *pair)))

    omega = np.array(work.map(fit, np.transpose(np.triu_indices(codes.shape[1], 1))), np.float32)
    change = np.abs(omega - independent_pairs(sites.omega)).sum() / 2 / len(omega)
    return PairFit(omega, np.array([change]))


def search_cost(size: Size, columns: int) -> Cost:
    """The estimated cost of `search_sites` if `columns` is 1, or of `search_pairs` if it is 2."""
    parameters = size.letters**columns
    moves = MOVES_PER_PARAMETER * parameters * (size.length if columns == 1 else size.pairs)
    seconds = moves * (4e-5 + size.depth * (2e-8 + 1.5e-10 * parameters))
    return Cost(seconds, 4 * size.pair_table_bytes, 8 * size.depth * parameters)


def _climb(objective: Callable[[Floats], float], start: Floats, seed: tuple[int, ...]) -> Floats:
    random, best, highest = np.random.default_rng(seed), start, objective(start)
    for size in np.geomspace(*_MOVE_SIZES, MOVES_PER_PARAMETER * start.size):
        trial = best.copy()
        if random.random() < _GLOBAL_SHARE:
            trial += random.normal(0, size / start.size**0.5, start.shape)
        else:
            trial.flat[random.integers(start.size)] += random.normal(0, size)
        if (value := objective(trial)) > highest:
            best, highest = trial, value
    return best


def _softmax(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max())
    return odds / odds.sum()
