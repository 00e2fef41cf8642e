"""A family's prospects, in numbers and in plain words."""

from dataclasses import dataclass

from phylocore.evaluate.noise import NoiseFloor

_DEPTH_WORDS = ((5.0, "deep"), (1.0, "of moderate depth"), (0.0, "shallow"))
_BIAS_WORDS = ((0.75, "strong"), (0.4, "moderate"), (0.0, "weak"))
_SIGNAL_WORDS = ((1.75, "clear signal"), (1.25, "some signal"), (0.0, "little signal"))


@dataclass(frozen=True)
class Verdict:
    """`draws` is the independent draws per site. `floor` is the `trusted` correction's,
    and None if the method ranks no pairs.
    `agreement` is the share of its top L pairs that `compared` has too; both
    are None with a single correction."""

    sequences: int
    columns: int
    effective_sequences: float
    draws: float
    trusted: str
    floor: NoiseFloor | None
    compared: str | None
    agreement: float | None

    @property
    def bias(self) -> float:
        """The share of the sequences' letters that are inherited copies, from 0 to 1."""
        return max(1 - self.draws / self.sequences, 0)

    @property
    def above_floor(self) -> int:
        return self.floor.above if self.floor else 0

    @property
    def headline(self) -> str:
        if not self.floor:
            return "no ranking"
        return _word(self.floor.signal if self.floor.above else 0, _SIGNAL_WORDS)

    def sentences(self) -> list[str]:
        depth = self.draws / self.columns
        said = [
            f"The family is {_word(depth, _DEPTH_WORDS)}: its {self.sequences:,} sequences are "
            f"worth {self.draws:,.0f} independent draws per site, or {depth:.1f} for each column "
            f"(Meff is {self.effective_sequences:,.0f}).",
            f"Phylogenetic bias is {_word(self.bias, _BIAS_WORDS)}: {self.bias:.0%} of the letters "
            "in a column are inherited copies.",
        ]
        if self.agreement is not None:
            effect = "barely changes" if self.agreement >= 0.8 else "changes"
            said.append(
                f"The correction {effect} the answer: {self.trusted} and {self.compared} share "
                f"{self.agreement:.0%} of their top {self.columns} pairs."
            )
        if not self.floor:
            return [
                *said,
                "The inference method fits no couplings, so there is no ranking to test.",
            ]
        if self.above_floor:
            return [
                *said,
                f"Trust the {self.trusted} ranking. {self.above_floor:,} of its pairs score more "
                "than phylogeny and conservation explain, which does not yet make each a contact.",
            ]
        return [*said, "Trust no ranking: phylogeny and conservation can explain every score."]


def _word(value: float, scale: tuple[tuple[float, str], ...]) -> str:
    return next((word for lowest, word in scale if value >= lowest), scale[-1][1])
