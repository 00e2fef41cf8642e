"""Potts models in files: our npz, plmc's `.model` and adabmDCA's parameters."""

import struct
from dataclasses import dataclass, replace
from io import BytesIO
from typing import BinaryIO

import numpy as np

from phylocore.domain.alphabet import GAP, STANDARD, Alphabet
from phylocore.domain.arrays import Floats, Ints, pair_count, pair_index
from phylocore.domain.errors import InputError, LimitError
from phylocore.domain.numbering import Numbering
from phylocore.domain.potts import PottsModel
from phylocore.domain.training import Frequencies
from phylocore.formats import limits
from phylocore.formats.archives import ZIP_START, read_bytes
from phylocore.formats.letters import named_alphabet
from phylocore.formats.notes import shortened
from phylocore.formats.source import Source
from phylocore.formats.text import decode

# L, q, valid and invalid sequences, iterations; θ, λ_h, λ_J, λ_group, Meff.
_PLMC_HEADER = struct.Struct("<5i5f")


@dataclass(frozen=True, eq=False)
class ModelFile:
    """A model as a file stores it, with a number for each column.

    `columns` (L,) are the input's match columns in an npz, the target's residue numbers in plmc's
    format, and 1 to L in adabmDCA's. `frequencies` are the (L, q) single-site frequencies, if
    stored. `target` is the query's letter in each column, which only plmc's format has.
    """

    model: PottsModel
    columns: Ints
    frequencies: Floats | None = None
    target: str = ""


def write_npz(stream: BinaryIO, file: ModelFile) -> None:
    """Write a model in phylocore's own format, an uncompressed npz. `target` is not stored."""
    arrays = {
        "alphabet": np.array(file.model.alphabet.letters),
        "columns": file.columns,
        "fields": file.model.fields,
        "couplings": file.model.couplings,
    }
    if file.frequencies is not None:
        arrays["frequencies"] = file.frequencies
    np.savez(stream, allow_pickle=False, **arrays)


def write_plmc(
    stream: BinaryIO,
    model: PottsModel,
    numbering: Numbering,
    frequencies: Frequencies,
    identity: float = 0.8,
) -> None:
    """Write a model in the plmc_v2 format, with no sequences and zero regularisation settings.

    `identity` is the threshold of reweighting, which the header holds as θ = 1 − identity.
    """
    length, letters = model.length, model.alphabet.letters
    stream.write(
        _PLMC_HEADER.pack(length, len(letters), 0, 0, 0, 1 - identity, 0, 0, 0, frequencies.size)
    )
    stream.write((letters + numbering.letter).encode())
    stream.write(single_numbers(numbering).astype("<i4").tobytes())
    for array in (frequencies.sites, model.fields, frequencies.pairs, model.couplings):
        stream.write(array.astype("<f4", copy=False).tobytes())


def single_numbers(numbering: Numbering) -> Ints:
    """(L,) numbers, one unique to each column, for formats that know neither gaps nor chains.

    Residues of the first chain keep their numbers. Each later chain is shifted by the next multiple
    of 1,000, and columns where the query has a gap are numbered after all the chains.
    """
    numbers, has_residue = numbering.residue.astype(np.int64), numbering.has_residue
    shift = 0
    for chain in np.unique(numbering.chain):
        own = has_residue & (numbering.chain == chain)
        numbers[own] += shift - min(numbers[own].min(initial=0), 0) * bool(shift)
        shift = (numbers[own].max(initial=shift) // 1000 + 1) * 1000
    numbers[~has_residue] = shift + numbering.column[~has_residue]
    return numbers


def write_adabmdca(stream: BinaryIO, model: PottsModel) -> None:
    """Write lines `J i j a b value` for i < j, and then `h i a value`, with positions from 0."""
    letters = model.alphabet.letters
    block_lines = "".join(f"J @ {a} {b} %.7g\n" for a in letters for b in letters)
    for i, j, block in zip(*np.triu_indices(model.length, 1), model.couplings, strict=True):
        lines = block_lines.replace("@", f"{i} {j}") % tuple(block.ravel().tolist())
        stream.write(lines.encode())
    for (i, a), value in np.ndenumerate(model.fields):
        stream.write(f"h {i} {letters[a]} {value:.7g}\n".encode())


def read_model(source: Source) -> ModelFile:
    """A model in any of the three formats, told apart by content.

    The letters of a standard alphabet are put in phylocore's order, and the gauge is left as it is.
    Raises `InputError` for a damaged file.
    """
    content = read_bytes(source, {})
    if content.startswith(ZIP_START):
        kind, reader = "an npz model", _read_npz
    elif b"\0" in content[:4]:
        kind, reader = "a plmc model", _read_plmc
    else:
        kind, reader = "adabmDCA parameters", _read_adabmdca
    try:
        return reader(content, source.name)
    except InputError, LimitError:
        raise
    except Exception as error:  # numpy and zipfile fail in many ways on a damaged file.
        raise InputError(
            f"{source.name} cannot be read as {kind} ({shortened(str(error))}). Give a whole .npz "
            "from phylocore, .model from plmc or parameter file from adabmDCA."
        ) from error


def _read_npz(content: bytes, source_name: str) -> ModelFile:
    with np.load(BytesIO(content), allow_pickle=False) as arrays:
        return _checked(
            str(arrays["alphabet"].item()),
            arrays["columns"].astype(np.int64, casting="same_kind"),
            arrays["fields"],
            arrays["couplings"],
            arrays.get("frequencies"),
        )


def _read_plmc(content: bytes, source_name: str) -> ModelFile:
    length, q, valid, invalid, *_ = _PLMC_HEADER.unpack_from(content)
    letters = content[_PLMC_HEADER.size :][:q].decode("ascii")
    start = _PLMC_HEADER.size + q + 4 * (valid + invalid) + length
    if len(content) != start + 4 * length + 8 * length * q + 8 * pair_count(length) * q * q:
        raise ValueError("its size does not fit its header")
    numbers = np.frombuffer(content, "<i4", length, start)
    values = np.frombuffer(content, "<f4", offset=start + 4 * length)
    frequencies, fields = values[: 2 * length * q].reshape(2, length, q)
    _, couplings = values[2 * length * q :].reshape(2, pair_count(length), q, q)
    file = _checked(letters.replace(".", GAP), numbers, fields, couplings, frequencies)
    return replace(file, target=content[start - length : start].decode("ascii").replace(".", GAP))


def _read_adabmdca(content: bytes, source_name: str) -> ModelFile:
    lines = decode(content, source_name).split("\n")
    field_lines = [line.split() for line in lines if line.startswith("h")]
    if not field_lines:
        raise ValueError("it has no h lines")
    length = 1 + max(int(words[1]) for words in field_lines)
    symbols = list(dict.fromkeys(words[2] for words in field_lines))
    code, q = {symbol: at for at, symbol in enumerate(symbols)}, len(symbols)
    limits.BYTES.check(4 * pair_count(length) * q * q, source_name)
    fields, couplings = np.zeros((length, q)), np.zeros((pair_count(length), q, q), np.float32)
    for words in map(str.split, lines):
        match words:
            case ["J", i, j, a, b, value] if 0 <= int(i) < int(j) < length:
                couplings[pair_index(int(i), int(j), length), code[a], code[b]] = float(value)
            case ["h", i, a, value] if int(i) >= 0:
                fields[int(i), code[a]] = float(value)
            case [_, *_]:
                raise ValueError(f"unexpected line: {' '.join(words)}")
    letters = "".join(symbols)
    if symbols == [str(at) for at in range(q)]:  # The older format gives letters by index.
        letters = next((known.letters for known in STANDARD.values() if known.size == q), letters)
    return _checked(letters, 1 + np.arange(length), fields, couplings, None)


def _checked(
    letters: str, columns: Ints, fields: Floats, couplings: Floats, frequencies: Floats | None
) -> ModelFile:
    """A `ModelFile` of the arrays, with the letters reordered as its `Alphabet` has them.

    Raises `ValueError` if the shapes do not fit one another or a value is not finite.
    """
    length, q = len(columns), len(letters)
    tables = [fields] if frequencies is None else [fields, frequencies]
    shapes = [columns.shape, couplings.shape, *(table.shape for table in tables)]
    if shapes != [(length,), (pair_count(length), q, q), *[(length, q)] * len(tables)]:
        raise ValueError("its arrays do not fit one another")
    if not length or not all(np.isfinite(array).all() for array in (couplings, *tables)):
        raise ValueError("its values are missing or not finite")
    alphabet = _alphabet_of(letters)
    order = [letters.upper().index(letter) for letter in alphabet.letters]
    if order != sorted(order):
        couplings = np.ascontiguousarray(couplings[:, order][:, :, order])
    fields, *stored = (np.ascontiguousarray(table[:, order], np.float64) for table in tables)
    model = PottsModel(alphabet, fields, couplings.astype(np.float32))
    return ModelFile(model, columns.astype(np.int64), next(iter(stored), None))


def _alphabet_of(letters: str) -> Alphabet:
    same = (known for known in STANDARD.values() if sorted(known.letters) == sorted(letters))
    try:
        return next(same, None) or named_alphabet(letters)
    except InputError as error:
        raise ValueError(f"its alphabet is {letters}") from error
