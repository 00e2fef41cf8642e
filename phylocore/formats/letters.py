"""How files spell the letters of each alphabet."""

import string

import numpy as np

from phylocore.domain.alphabet import DNA, GAP, PROTEIN, RNA, STANDARD, Alphabet
from phylocore.domain.arrays import Codes, Ints
from phylocore.domain.errors import InputError
from phylocore.formats.notes import shortened

GAPS = "-.~"
UNKNOWN = string.ascii_uppercase + "?*"
NOT_A_LETTER = 255


def named_alphabet(option: str) -> Alphabet:
    """The alphabet that an option names: `protein`, `rna`, `dna`, or its own letters, as `ABCD-`.

    Raises `InputError` unless own letters are two or more different ASCII letters or digits.
    """
    if option.lower() in STANDARD:
        return STANDARD[option.lower()]
    residues = "".join(letter for letter in option.upper() if letter not in GAPS)
    if not (residues.isascii() and residues.isalnum() and len(set(residues)) == len(residues) > 1):
        raise InputError(
            f"The alphabet “{shortened(option)}” is not understood. Give protein, rna, dna, or two "
            "or more different letters or digits such as ABCD, with - if there are gaps."
        )
    return Alphabet.of(GAP * (len(residues) < len(option)) + residues)


def is_nucleic(alphabet: Alphabet) -> bool:
    """Whether the alphabet is the standard one of RNA or of DNA."""
    return alphabet in (RNA, DNA)


def respelled(text: str, alphabet: Alphabet) -> str:
    """The text in upper case, with T and U as a nucleic alphabet spells them."""
    if is_nucleic(alphabet):
        return text.upper().replace("T", alphabet.letters[-1]).replace("U", alphabet.letters[-1])
    return text.upper()


def code_table(alphabet: Alphabet) -> Codes:
    """A (256,) table of each byte's code, with `NOT_A_LETTER` for bytes that have none.

    In the standard alphabets, an unknown upper-case letter, `?` or `*` gets the gap's code.
    """
    table = np.full(256, NOT_A_LETTER, np.uint8)
    if alphabet.has_gap:
        table[list((GAPS + UNKNOWN * (alphabet.name in STANDARD)).encode())] = 0
    if is_nucleic(alphabet):
        table[list(b"TU")] = alphabet.size - 1
    table[list(alphabet.letters.encode())] = np.arange(alphabet.size)
    return table


def codes_of(text: str, alphabet: Alphabet) -> Codes:
    """The code of each character of an upper-case text, by `code_table`."""
    return code_table(alphabet)[np.frombuffer(text.encode("ascii", "replace"), np.uint8)]


def total_of(counts: Ints, letters: str) -> int:
    """How often these letters occur, given a count of each byte."""
    return int(counts[list(letters.encode())].sum())


def detected_alphabet(counts: Ints) -> Alphabet:
    """The standard alphabet that fits a text, given a count of each of its upper-case bytes.

    It is RNA or DNA if over 70% of the letters other than X are A, C, G, T, U or N. Over 90% are
    needed if any letter occurs that only proteins have.
    """
    letters = total_of(counts, string.ascii_uppercase.replace("X", ""))
    needed = 0.9 if total_of(counts, "EFILPQ") else 0.7
    if total_of(counts, "ACGTUN") <= needed * letters:
        return PROTEIN
    return RNA if total_of(counts, "U") > total_of(counts, "T") else DNA


def is_nucleic_text(letters: str) -> bool:
    """Whether upper-case letters look like RNA or DNA, by `detected_alphabet`."""
    counts = np.bincount(np.frombuffer(letters.encode(), np.uint8), minlength=256)
    return is_nucleic(detected_alphabet(counts))
