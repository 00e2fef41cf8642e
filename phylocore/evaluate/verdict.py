"""The verdict on a family: how far its results can be trusted, in numbers and in plain words.

Pages, reports and exports all take their wording from here, so that they agree.
"""

from dataclasses import dataclass

from phylocore.evaluate.noise import FEWEST_SEQUENCES, NoiseFloor, has_too_little_data

# Each scale lists the least value that earns a word. Depth is independent draws over L.
_DEPTH_WORDS = ((5.0, "deep"), (1.0, "of moderate depth"), (0.0, "shallow"))
_BIAS_WORDS = ((0.75, "strong"), (0.4, "moderate"), (0.05, "weak"), (0.0, "absent"))
# Signal is the number of pairs above the noise floor, over L.
_SIGNAL_WORDS = ((0.3, "clear signal"), (1e-9, "some signal"), (0.0, "little signal"))


@dataclass(frozen=True)
class Verdict:
    """A family's depth, phylogenetic bias and signal, and which ranking to trust.

    `draws` is the mean number of independent draws per site: the letters in a column that arose
    afresh on the tree, and are not inherited copies. `residues` is the mean number of rows that
    have a residue in a column.

    `trusted` names the recommended correction. `floor` is its noise floor, or None if the method
    ranks no pairs. `agreement` is the share of its top L pairs that the correction `compared` has
    too; both are None if no other correction ranks pairs. `premises` are sentences that warn if the
    verdict rests on a replaced or ill-fitting tree, or on a μ that the user typed.
    """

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
        """The share of a column's residues that are inherited copies, from 0 to 1."""
        return inherited_share(self.draws, self.residues)

    @property
    def above_floor(self) -> int:
        """The number of pairs above the noise floor, or 0 if there is no ranking."""
        return self.floor.above if self.floor else 0

    @property
    def headline(self) -> str:
        """The verdict in a few words, such as "clear signal" or "too little data"."""
        if has_too_little_data(self.effective_sequences):
            return "too little data"
        if not self.floor:
            return "no ranking"
        return _word(self.above_floor / self.columns, _SIGNAL_WORDS)

    def sentences(self) -> list[str]:
        """The whole verdict for the user, ending with advice on what to trust."""
        if has_too_little_data(self.effective_sequences):
            return [too_little_data(self.sequences, self.effective_sequences)]
        # The numbers are rounded first, so that the words agree with them as printed.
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
    """The share of a column's `residues` that are copies, given its independent `draws`."""
    return max(1 - draws / residues, 0) if residues else 0.0


def too_little_data(sequences: int, effective_sequences: float) -> str:
    """The warning for a family whose Meff is under `FEWEST_SEQUENCES`."""
    return (
        f"Too little data: the {sequences:,} sequences are worth {effective_sequences:.1f} once "
        f"near copies are counted as one, and DCA needs at least {FEWEST_SEQUENCES}, better "
        "hundreds. Trust no ranking; add more distant homologues."
    )


def _word(value: float, scale: tuple[tuple[float, str], ...]) -> str:
    return next((word for lowest, word in scale if value >= lowest), scale[-1][1])
