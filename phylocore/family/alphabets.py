"""Choosing the alphabet of an alignment, and reporting the letters outside it."""

from collections.abc import Sequence

import numpy as np

from phylocore.domain.alphabet import Alphabet
from phylocore.domain.arrays import Codes, Ints
from phylocore.domain.errors import InputError
from phylocore.formats.letters import (
    NOT_A_LETTER,
    UNKNOWN,
    code_table,
    detected_alphabet,
    respelled,
    total_of,
)
from phylocore.formats.notes import Notes, counted, shortened


def encode_rows(
    characters: Codes,
    headers: Sequence[str],
    alphabet: Alphabet | None,
    source_name: str,
    notes: Notes,
) -> tuple[Codes, Alphabet]:
    """The (M, L) letter codes of upper-case ASCII characters, and their alphabet.

    The alphabet is detected if `alphabet` is None. Unknown and ambiguous letters become gaps, with
    a note. Any other character outside the alphabet raises an InputError.
    """
    blocks = np.array_split(characters, characters.size // 1_000_000 + 1)
    counts = np.sum([np.bincount(block.ravel(), minlength=256) for block in blocks], axis=0)
    alphabet = alphabet or detected_alphabet(counts)
    table = code_table(alphabet)
    codes = np.frombuffer(bytearray(characters.data).translate(table.tobytes()), np.uint8)
    if counts[table == NOT_A_LETTER].any():
        row, column = divmod(int(codes.argmax()), characters.shape[1])
        raise InputError(
            f"{source_name}: sequence {shortened(headers[row])} has "
            f"{chr(characters[row, column])!r} in column {column + 1}, which is not in the "
            f"alphabet {alphabet.letters}. Correct it, or give the letters in use with --alphabet."
        )
    _report_odd_letters(counts, alphabet, source_name, notes)
    return codes.reshape(characters.shape), alphabet


def _report_odd_letters(counts: Ints, alphabet: Alphabet, source_name: str, notes: Notes) -> None:
    odd = [letter for letter in UNKNOWN if counts[ord(letter)] and letter not in alphabet.letters]
    for letter in odd.copy():
        if (usual := respelled(letter, alphabet)) != letter:
            notes.add(f"Read {letter} as {usual} ({counted(counts[ord(letter)], 'time')}).")
            odd.remove(letter)
    if total := total_of(counts, "".join(odd)):
        is_common = total > 0.05 * total_of(counts, UNKNOWN)
        notes.add(
            f"Read {counted(total, 'unknown or ambiguous letter')} in {source_name} as gaps: "
            + ", ".join(f"{letter} ({counts[ord(letter)]:,})" for letter in odd)
            + f". If the sequences are not {alphabet.name}, set --alphabet" * is_common
            + ".",
            warn=is_common,
        )
