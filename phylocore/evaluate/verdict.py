"""A family's prospects, in numbers and in plain words. Every page and file quotes this one."""

from dataclasses import dataclass

from phylocore.evaluate.noise import FEWEST_SEQUENCES, NoiseFloor, has_too_little_data

_DEPTH_WORDS = ((5.0, "deep"), (1.0, "of moderate depth"), (0.0, "shallow"))
_BIAS_WORDS = ((0.75, "strong"), (0.4, "moderate"), (0.05, "weak"), (0.0, "absent"))
# By the number of pairs above the floor for each column.
_SIGNAL_WORDS = ((0.3, "clear signal"), (1e-9, "some signal"), (0.0, "little signal"))


@dataclass(frozen=True)
class Verdict:
    """`draws` is the independent draws per site, and `residues` the mean number of rows that have
    a residue in a column. `floor` is the `trusted` correction's, and None if the method ranks no
    pairs. `agreement` is the share of its top L pairs that `compared` has too; both are None with
    a single correction. `premises` say what all this rests on, where that is not what the user
    gave or the data show."""

    sequences: int
    columns: int
    effective_sequences: float
    draws: float
    residues: float
    trusted: str
    floor: NoiseFloor | None
    compared: str | None
    agreement: float | None
    premises: tuple[str, ...]

    @property
    def bias(self) -> float:
        return inherited_share(self.draws, self.residues)

    @property
    def above_floor(self) -> int:
        return self.floor.above if self.floor else 0

    @property
    def headline(self) -> str:
        if has_too_little_data(self.effective_sequences):
            return "too little data"
        if not self.floor:
            return "no ranking"
        return _word(self.above_floor / self.columns, _SIGNAL_WORDS)

    def sentences(self) -> list[str]:
        if has_too_little_data(self.effective_sequences):
            return [too_little_data(self.sequences, self.effective_sequences)]
        # The words follow the numbers as they are printed.
        depth, bias = round(self.draws / self.columns, 1), round(self.bias, 2)
        said = [
            *self.premises,
            f"The family is {_word(depth, _DEPTH_WORDS)}: its {self.sequences:,} sequences are "
            f"worth {self.draws:,.0f} independent draws per site, or {depth:.1f} for each column "
            f"(Meff is {self.effective_sequences:,.0f}).",
            f"Phylogenetic bias is {_word(bias, _BIAS_WORDS)}: {bias:.0%} of the letters "
            "in a column are inherited copies.",
        ]
        if self.agreement is not None and self.above_floor:
            effect = "barely changes" if round(self.agreement, 2) >= 0.8 else "changes"
            said.append(
                f"The correction {effect} the answer: {self.trusted} and {self.compared} share "
                f"{self.agreement:.0%} of their top {self.columns} pairs."
            )
        return [*said, self._advice()]

    def _advice(self) -> str:
        if not self.floor:
            return "The inference method fits no couplings, so there is no ranking to test."
        if not self.above_floor:
            return (
                f"Trust no ranking: too few pairs under {self.trusted} stand out from phylogeny, "
                f"conservation and chance to call any at a false-discovery rate of "
                f"{self.floor.rate:.0%}. The best may still hold more contacts than random pairs."
            )
        return (
            f"Trust the {self.trusted} ranking as far as its top {self.above_floor:,} pairs. They "
            "score more than phylogeny and conservation explain, which does not yet make each a "
            "contact."
        )


def inherited_share(draws: float, residues: float) -> float:
    """The share of a column's residues that are copies of another's draw, from 0 to 1."""
    return max(1 - draws / residues, 0) if residues else 0.0


def too_little_data(sequences: int, effective_sequences: float) -> str:
    return (
        f"Too little data: the {sequences:,} sequences are worth {effective_sequences:.1f} once "
        f"near copies are counted as one, and DCA needs at least {FEWEST_SEQUENCES}, better "
        "hundreds. Trust no ranking; add more distant homologues."
    )


def _word(value: float, scale: tuple[tuple[float, str], ...]) -> str:
    return next((word for lowest, word in scale if value >= lowest), scale[-1][1])
