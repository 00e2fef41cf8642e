"""Alphabets: the letters that a column can hold, and their codes."""

from dataclasses import dataclass

import numpy as np

from phylocore.domain.arrays import Codes

GAP = "-"


@dataclass(frozen=True)
class Alphabet:
    """The letters of an alignment, each coded by its index. A gap, if there is one, has code 0."""

    name: str
    letters: str

    @classmethod
    def of(cls, letters: str) -> Alphabet:
        """The standard alphabet with exactly these letters, or else a custom one."""
        known = (alphabet for alphabet in STANDARD.values() if alphabet.letters == letters)
        return next(known, cls(letters, letters))

    @property
    def size(self) -> int:
        """The number of letters, q, counting the gap."""
        return len(self.letters)

    @property
    def has_gap(self) -> bool:
        """Whether the gap is one of the letters."""
        return self.letters[0] == GAP

    @property
    def residues(self) -> slice:
        """The slice that selects the letters other than the gap along an axis of length q."""
        return slice(int(self.has_gap), self.size)

    def encode(self, text: str) -> Codes:
        """Codes of a string that holds only this alphabet's letters."""
        return np.array([self.letters.index(letter) for letter in text], np.uint8)

    def decode(self, codes: Codes) -> str:
        """The letters of an array of codes as one string, row after row."""
        return np.frombuffer(self.letters.encode(), np.uint8)[codes].tobytes().decode()


PROTEIN = Alphabet("protein", "-ACDEFGHIKLMNPQRSTVWY")
RNA = Alphabet("rna", "-ACGU")
DNA = Alphabet("dna", "-ACGT")
STANDARD = {alphabet.name: alphabet for alphabet in (PROTEIN, RNA, DNA)}
