"""How well predicted harm agrees with measured fitness."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Floats, Ints
from phylocore.evaluate.correlation import pearson, ranks

_RESAMPLES = 1000
# Resampling fewer columns gives intervals that are far too narrow.
_LEAST_SITES = 15


@dataclass(frozen=True)
class Agreement:
    """How well predicted harm orders `count` measured mutants.

    `rho` is Spearman's ρ, positive when more harm goes with less fitness, and `low` to `high` is
    its 95% interval. `area` is the area under the ROC curve, for measurements of two classes. Any
    figure that the data cannot give is NaN.
    """

    rho: float
    low: float
    high: float
    area: float
    count: int


def measure_agreement(harm: Floats, fitness: Floats, sites: Ints) -> Agreement:
    """Compare each mutant's predicted `harm` with its `fitness`, skipping those that lack either.

    `sites` gives each mutant's column. The mutants of one column rise and fall together, so the
    interval comes from resampling whole columns.
    """
    known = np.isfinite(harm) & np.isfinite(fitness)
    x, y = ranks(harm[known]), ranks(-fitness[known])
    area = np.nan
    if has_two_classes(fitness[known]):
        is_harmful = y == y.max()
        area = (x[is_harmful].mean() - is_harmful.sum() / 2) / (~is_harmful).sum()
    return Agreement(pearson(x, y), *_interval(x, y, sites[known]), float(area), len(x))


def has_two_classes(fitness: Floats) -> bool:
    """Whether the measurements take exactly two values, such as benign and pathogenic.

    Fewer than four measurements do not count, since so few can take two values by chance.
    """
    known = fitness[np.isfinite(fitness)]
    return len(known) > 3 and len(np.unique(known)) == 2


def roc_curve(harm: Floats, fitness: Floats) -> tuple[Floats, Floats]:
    """The false and true positive rates, from 0 to 1, as the cut-off on `harm` falls.

    `fitness` must have two classes, of which the less fit is the positive one.
    """
    known = np.isfinite(harm) & np.isfinite(fitness)
    level = np.unique(-harm[known], return_inverse=True)[1]
    is_harmful = fitness[known] == fitness[known].min()
    false, true = (
        np.cumsum(np.append(0, np.bincount(level, own))) for own in (~is_harmful, is_harmful)
    )
    return false / false[-1], true / true[-1]


def _interval(x: Floats, y: Floats, sites: Ints) -> tuple[float, float]:
    """The 95% bootstrap interval of the correlation of `x` and `y`, over whole columns.

    A correlation needs only six sums, so each column's sums are resampled in place of its mutants.
    """
    site = sites - sites.min(initial=0)
    names = np.flatnonzero(np.bincount(site))
    if len(names) < _LEAST_SITES:
        return np.nan, np.nan
    x, y = x - x.mean(), y - y.mean()
    sums = np.array([np.bincount(site, term)[names] for term in (x**0, x, y, x * x, y * y, x * y)])
    draws = np.random.default_rng(0).multinomial(
        len(names), np.full(len(names), 1 / len(names)), _RESAMPLES
    )
    n, sx, sy, sxx, syy, sxy = sums @ draws.T
    spread = (n * sxx - sx**2) * (n * syy - sy**2)
    if not (varies := spread > 1e-6).any():
        return np.nan, np.nan
    low, high = np.percentile((n * sxy - sx * sy)[varies] / np.sqrt(spread[varies]), [2.5, 97.5])
    return float(low), float(high)
