"""Short float32 vectors that live in registers, for use inside kernels.

Numba cannot keep an array in registers, so the hot loops use this value type instead. It
supports `+`, `-` and `*` with vectors and scalars. LLVM maps it to whatever the CPU has.
A kernel is told its vectors' length by a `Width`, and is compiled once for each.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

type Width = tuple[int, ...]
_CACHE_LINE = 64


def width_for(count: int) -> Width:
    """Room for `count` numbers. Its length, a multiple of 8, is part of its numba type."""
    return (0,) * (-(-count // 8) * 8)


def aligned_empty(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    """An array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


class Vector(types.Type):
    def __init__(self, lanes: int) -> None:
        # LLVM handles lengths other than powers of two badly, so 24 is held as 16 and 8.
        self.pieces = [16] * (lanes // 16) + [8] * (lanes % 16 // 8)
        self.llvm = ir.LiteralStructType([ir.VectorType(ir.FloatType(), n) for n in self.pieces])
        super().__init__(f"Vector{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, offset: Any, to: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), to.as_pointer())


def _pointers(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> list[Any]:
    offset = context.cast(builder, args[1], signature.args[1], types.int64)
    return [
        _pointer(
            context,
            builder,
            signature.args[0],
            args[0],
            builder.add(offset, offset.type(16 * n)),
            to,
        )
        for n, to in enumerate(vector.llvm.elements)
    ]


def _pieces(context: Any, builder: Any, value: Any, value_type: Any, vector: Vector) -> list[Any]:
    """The pieces of a vector, or of a scalar repeated in every lane."""
    if isinstance(value_type, Vector):
        return cgutils.unpack_tuple(builder, value, len(vector.pieces))
    scalar = context.cast(builder, value, value_type, types.float32)
    return [_repeated(builder, scalar, piece) for piece in vector.llvm.elements]


def _repeated(builder: Any, scalar: Any, piece: Any) -> Any:
    first = builder.insert_element(piece(ir.Undefined), scalar, ir.IntType(32)(0))
    return _select(builder, first, [0] * piece.count)


def _select(builder: Any, piece: Any, lanes: Any) -> Any:
    return builder.shuffle_vector(piece, piece, ir.VectorType(ir.IntType(32), len(lanes))([*lanes]))


@intrinsic
def load(typing: Any, array: Any, offset: Any, width: Any) -> Any:
    """The vector that starts `offset` numbers into a contiguous float32 array."""
    vector = Vector(len(width))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pointers = _pointers(context, builder, signature, args, vector)
        return cgutils.make_anonymous_struct(builder, [builder.load(p, align=4) for p in pointers])

    return (vector(array, offset, width), generate) if array.dtype == types.float32 else None


@intrinsic
def store(typing: Any, array: Any, offset: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for n, pointer in enumerate(_pointers(context, builder, signature, args, vector)):
            builder.store(builder.extract_value(args[2], n), pointer, align=4)

    return (types.void(array, offset, vector), generate) if array.dtype == types.float32 else None


@intrinsic
def filled(typing: Any, value: Any, width: Any) -> Any:
    vector = Vector(len(width))

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pieces = _pieces(context, builder, args[0], value, vector)
        return cgutils.make_anonymous_struct(builder, pieces)

    return vector(value, width), generate


@intrinsic
def total(typing: Any, vector: Any) -> Any:
    """The sum of a vector's lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        eighths = [
            _select(builder, piece, range(start, start + 8))
            for piece in _pieces(context, builder, args[0], vector, vector)
            for start in range(0, piece.type.count, 8)
        ]
        partial = eighths[0]
        for eighth in eighths[1:]:
            partial = builder.fadd(partial, eighth)
        for half in (4, 2, 1):
            low, high = range(half), range(half, 2 * half)
            partial = builder.fadd(_select(builder, partial, low), _select(builder, partial, high))
        return builder.extract_element(partial, ir.IntType(32)(0))

    return types.float32(vector), generate


def _define(function: Callable[..., Any], in_place: Callable[..., Any], instruction: str) -> None:
    @intrinsic
    def apply(typing: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, Vector) else right

        def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            lefts = _pieces(context, builder, args[0], left, vector)
            rights = _pieces(context, builder, args[1], right, vector)
            emit = getattr(builder, instruction)
            pieces = [emit(a, b, flags=["contract"]) for a, b in zip(lefts, rights, strict=True)]
            return cgutils.make_anonymous_struct(builder, pieces)

        return vector(left, right), generate

    def choose(left: Any, right: Any) -> Any:
        if isinstance(left, Vector) or isinstance(right, Vector):
            return lambda left, right: apply(left, right)
        return None

    overload(function, strict=False)(choose)
    overload(in_place, strict=False)(choose)


_define(operator.add, operator.iadd, "fadd")
_define(operator.sub, operator.isub, "fsub")
_define(operator.mul, operator.imul, "fmul")


@intrinsic
def sum_packed_rows(typing: Any, words: Any, offset: Any, rows: Any, start: Any, stop: Any) -> Any:
    """The 64 lanes' sums over the rows `rows[start:stop]` of a table that begins at `offset`.

    A row is 32 int32 words, and word k is 65536·(lane k + 32) + (lane k) + 32768. Summing the
    words and their upper halves gives both lanes exactly, for up to 32,768 rows.
    """
    vector, half = Vector(64), ir.VectorType(ir.IntType(32), 16)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        sums = [
            [cgutils.alloca_once_value(builder, half(None)) for _ in range(2)] for _ in range(2)
        ]
        index, shift = ir.IntType(64), half([16] * 16)
        with cgutils.for_range_slice(builder, args[3], args[4], index(1)) as (entry, _):
            row = builder.load(_pointer(context, builder, rows, args[2], entry, ir.IntType(16)))
            at = builder.add(args[1], builder.mul(builder.zext(row, index), index(32)))
            for n, (whole, upper) in enumerate(sums):
                place = builder.add(at, index(16 * n))
                word = builder.load(
                    _pointer(context, builder, words, args[0], place, half), align=4
                )
                builder.store(builder.add(builder.load(whole), word), whole)
                builder.store(builder.add(builder.load(upper), builder.ashr(word, shift)), upper)
        count = builder.trunc(builder.sub(args[4], args[3]), half.element)
        bias = _repeated(builder, builder.mul(count, count.type(32768)), half)
        uppers = [builder.load(upper) for _, upper in sums]
        lowers = [
            builder.sub(builder.sub(builder.load(whole), builder.shl(upper, shift)), bias)
            for (whole, _), upper in zip(sums, uppers, strict=True)
        ]
        pieces = map(builder.sitofp, lowers + uppers, vector.llvm.elements, strict=True)
        return cgutils.make_anonymous_struct(builder, list(pieces))

    return vector(words, types.int64, rows, types.int64, types.int64), generate


@intrinsic
def equal_bytes(typing: Any, left: Any, left_offset: Any, right: Any, right_offset: Any) -> Any:
    """How many of the 64 bytes at two offsets into contiguous uint8 arrays are equal."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        line = ir.VectorType(ir.IntType(8), 64)
        a = builder.load(_pointer(context, builder, left, args[0], args[1], line), align=1)
        b = builder.load(_pointer(context, builder, right, args[2], args[3], line), align=1)
        return builder.ctpop(builder.bitcast(builder.icmp_unsigned("==", a, b), ir.IntType(64)))

    return types.int64(left, types.int64, right, types.int64), generate


@intrinsic
def float_from_bits(typing: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.bitcast(args[0], ir.FloatType())

    return types.float32(types.int32), generate
