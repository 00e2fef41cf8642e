"""A colour for each column of a structure, for the 3D view and the viewers' scripts alike."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from phylocore.analysis import positions
from phylocore.analysis.api import Analysis
from phylocore.analysis.prediction import DAMAGE
from phylocore.analysis.step import Step
from phylocore.domain.alphabet import PROTEIN
from phylocore.domain.arrays import Floats
from phylocore.domain.errors import InputError
from phylocore.figures.style import rgba

NO_VALUE = "#D5D7DB"
_CHAINS = ("#9DB4D6", "#E8B98A", "#A8CFA8", "#D6A8CB")


@dataclass(frozen=True, eq=False)
class Colouring:
    """A value for each column, and the scale that turns it into a colour.

    `values` is (L,), with NaN for none. The `shades` are spread evenly between the two values in
    `ends`. `has_scale` is false if the values are categories, which get no colour bar.
    """

    title: str
    values: Floats
    shades: tuple[str, ...]
    ends: tuple[float, float]
    has_scale: bool = True

    def colours(self) -> list[str]:
        """Each column's colour as #RRGGBB, which is `NO_VALUE` where it has no value."""
        stops = np.linspace(*self.ends, len(self.shades))
        channels = 255 * np.transpose([rgba(shade)[:3] for shade in self.shades])
        mixed = np.transpose([np.interp(self.values, stops, channel) for channel in channels])
        return [
            NO_VALUE
            if np.isnan(rgb).any()
            else "#{:02X}{:02X}{:02X}".format(*np.rint(rgb).astype(int))
            for rgb in mixed
        ]


def colouring_steps(analysis: Analysis) -> list[Step[Any]]:
    """The steps that `colouring` needs. Raises InputError for damage outside proteins."""
    choice = analysis.settings.colour_by
    if choice == DAMAGE and analysis.steps.alphabet != PROTEIN:
        raise InputError("Damage is predicted for proteins only. Choose another --colour-by.")
    if choice == DAMAGE:
        return [analysis.prediction.effects]
    return [
        analysis.steps.sites_with_rates if choice == "rate" else analysis.steps.identity_weights
    ]


def colouring(analysis: Analysis) -> Colouring:
    """The colouring that `colour_by` chooses. A scale is darkest where a column matters most."""
    choice, family = analysis.settings.colour_by, analysis.family
    if choice == "chain":
        return Colouring(
            "Chain", 1.0 * (family.numbering.chain % 4), _CHAINS, (0, 3), has_scale=False
        )
    if choice == "rate":
        rates = analysis.get(analysis.steps.sites_with_rates).change_rates
        return Colouring(
            "Rate (the mean column has 1)", rates, ("#30343F", "#8FA3B5", "#F7E8C3"), (0, 2)
        )
    if choice == DAMAGE:
        means = positions.mean_effects(family, {DAMAGE: analysis.singles(DAMAGE)})["mean_damage"]
        means = np.where(analysis.get(analysis.prediction.effects).is_covered, means, np.nan)
        return Colouring("Mean damage", means, ("#FFF4E6", "#F4A582", "#8E0F22"), (0, 1))
    values = analysis.conservation_table()["conservation"]
    return Colouring("Conservation", values, ("#F7EFD9", "#D9A5A0", "#6B1F45"), (0, 1))
