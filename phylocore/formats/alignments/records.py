"""What every alignment format is first read into."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Records:
    """Headers and sequences as the file spells them, without white space.

    `reference` and `base_pairs` are Stockholm's `RF` and `SS_cons` lines. `chain_lengths`
    come from the `#` line of a ColabFold complex.
    """

    headers: list[str]
    rows: list[str]
    reference: str = ""
    base_pairs: str = ""
    chain_lengths: tuple[int, ...] = ()


def first_word(header: str) -> str:
    return header.split(None, 1)[0] if header.strip() else ""
