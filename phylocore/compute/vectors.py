"""Short float32 vectors that live in registers, for use inside kernels.

Numba cannot keep an array in registers, so the hot loops use this value type instead. It supports
`+`, `-`, `*` and `/` with vectors and scalars. LLVM maps it to whatever the CPU has. A vector's
entries are called lanes. A kernel is told its vectors' length by a `Width`, and is compiled once
for each. Offsets count an array's elements, and are not checked against its size.
"""

import math
import operator
from collections.abc import Callable
from itertools import islice
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

type Width = tuple[int, ...]
_CACHE_LINE = 64
# Adding this to a small float32 rounds it, and leaves the whole number in the lowest bits.
_ROUNDER = 1.5 * 2**23


def width_for(count: int) -> Width:
    """The `Width` of a vector with room for `count` numbers, rounded up to a multiple of 8.

    A width is a tuple of that many zeros, because a tuple's length is part of its numba type.
    """
    return (0,) * (-(-count // 8) * 8)


def aligned_empty(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    """An uninitialised array that starts on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    """An array of zeros that starts on a cache line."""
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


class Vector(types.Type):
    """The numba type of a vector of `lanes` float32 numbers, where `lanes` is a multiple of 8."""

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
    """Write a vector into a contiguous float32 array, starting `offset` numbers in."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        for n, pointer in enumerate(_pointers(context, builder, signature, args, vector)):
            builder.store(builder.extract_value(args[2], n), pointer, align=4)

    return (types.void(array, offset, vector), generate) if array.dtype == types.float32 else None


@intrinsic
def filled(typing: Any, value: Any, width: Any) -> Any:
    """The vector with `value` in every lane."""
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


def _lane_by_lane(*functions: Callable[..., Any], emit: Callable[[Any, Any, Any], Any]) -> None:
    """Teach numba functions of two vectors, or of a vector and a number in either order.

    `emit(builder, left, right)` writes the instructions for one piece of the vectors.
    """

    def result_type(left: Any, right: Any) -> Vector | None:
        return next((each for each in (left, right) if isinstance(each, Vector)), None)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        lefts, rights = (
            _pieces(context, builder, value, kind, signature.return_type)
            for value, kind in zip(args, signature.args, strict=True)
        )
        pieces = [emit(builder, a, b) for a, b in zip(lefts, rights, strict=True)]
        return cgutils.make_anonymous_struct(builder, pieces)

    for function in functions:
        type_callable(function)(lambda context: result_type)
        for kinds in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
            lower_builtin(function, *kinds)(generate)


def _arithmetic(instruction: str) -> Callable[[Any, Any, Any], Any]:
    return lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"])


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _smaller(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", a, b), a, b)


def larger(left: Any, right: Any) -> Any:
    """In kernels only: the larger of the two values in each lane."""


def equal(left: Any, right: Any) -> Any:
    """In kernels only: 1 in each lane where the two values are equal, and 0 in the others."""


_lane_by_lane(operator.add, operator.iadd, emit=_arithmetic("fadd"))
_lane_by_lane(operator.sub, operator.isub, emit=_arithmetic("fsub"))
_lane_by_lane(operator.mul, operator.imul, emit=_arithmetic("fmul"))
_lane_by_lane(operator.truediv, emit=_arithmetic("fdiv"))
_lane_by_lane(larger, emit=_larger)
_lane_by_lane(
    equal, emit=lambda builder, a, b: builder.uitofp(builder.fcmp_ordered("==", a, b), a.type)
)


def _each_piece(vector: Vector, emit: Callable[[Any, Any], Any]) -> Any:
    """The signature and generator of an intrinsic that applies `emit` to each piece of a vector."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pieces = _pieces(context, builder, args[0], vector, vector)
        return cgutils.make_anonymous_struct(builder, [emit(builder, piece) for piece in pieces])

    return vector(vector), generate


@intrinsic
def exponential(typing: Any, vector: Any) -> Any:
    """exp(x) in each lane to about six digits, with x held between −60 and 60."""
    multiply, add = _arithmetic("fmul"), _arithmetic("fadd")

    def emit(builder: Any, x: Any) -> Any:
        def constant(value: float) -> Any:
            return x.type([value] * x.type.count)

        integers = ir.VectorType(ir.IntType(32), x.type.count)
        x = _smaller(builder, _larger(builder, x, constant(-60)), constant(60))
        # exp(x) = 2ⁿ·exp(r). The lowest bits of `shifted` are n + 127, the exponent of 2ⁿ.
        shift = constant(_ROUNDER + 127)
        shifted = add(builder, multiply(builder, x, constant(1 / math.log(2))), shift)
        # This subtraction needs flags of its own. With the kernel's fast-math flags, LLVM would
        # cancel it against the addition above, and nothing would be rounded.
        whole = _arithmetic("fsub")(builder, shifted, shift)
        r = add(builder, multiply(builder, whole, constant(-math.log(2))), x)
        series = constant(1 / math.factorial(6))
        for power in reversed(range(6)):
            series = add(builder, multiply(builder, series, r), constant(1 / math.factorial(power)))
        bits = builder.shl(builder.bitcast(shifted, integers), integers([23] * x.type.count))
        return builder.fmul(series, builder.bitcast(bits, x.type))

    return _each_piece(vector, emit)


@intrinsic
def inverse_root(typing: Any, vector: Any) -> Any:
    """1/√x in each lane, for positive and finite x."""

    def emit(builder: Any, x: Any) -> Any:
        name, kind = f"llvm.sqrt.v{x.type.count}f32", ir.FunctionType(x.type, [x.type])
        square_root = cgutils.get_or_insert_function(builder.module, kind, name)
        root = builder.call(square_root, [x], fastmath=["fast"])
        return builder.fdiv(x.type([1.0] * x.type.count), root, flags=["fast"])

    return _each_piece(vector, emit)


@intrinsic
def load_repeated(typing: Any, array: Any, offset: Any, repeats: Any, width: Any) -> Any:
    """The vector that repeats each number of `array`, from `offset` on, in `len(repeats)` lanes.

    Lanes that are left over repeat the last number.
    """
    vector, count = Vector(len(width)), len(width) // len(repeats)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        start = context.cast(builder, args[1], offset, types.int64)
        kind = ir.VectorType(ir.FloatType(), count)
        numbers = builder.load(_pointer(context, builder, array, args[0], start, kind), align=4)
        lanes = iter(min(lane // len(repeats), count - 1) for lane in range(len(width)))
        pieces = [_select(builder, numbers, [*islice(lanes, size)]) for size in vector.pieces]
        return cgutils.make_anonymous_struct(builder, pieces)

    return vector(array, offset, repeats, width), generate


@intrinsic
def store_packed(typing: Any, words: Any, offset: Any, vector: Any) -> Any:
    """Round 64 lanes to 16-bit integers, and store them as a row for `sum_packed_rows`.

    Returns the rounded lanes.
    """
    floats, integers = ir.VectorType(ir.FloatType(), 16), ir.VectorType(ir.IntType(32), 16)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        pieces, shift = _pieces(context, builder, args[2], vector, vector), floats([_ROUNDER] * 16)
        shifted = [_arithmetic("fadd")(builder, piece, shift) for piece in pieces]
        zero = builder.bitcast(shift, integers)
        whole = [builder.sub(builder.bitcast(piece, integers), zero) for piece in shifted]
        for n in range(2):
            word = builder.add(builder.shl(whole[2 + n], integers([16] * 16)), whole[n])
            place = builder.add(args[1], args[1].type(16 * n))
            pointer = _pointer(context, builder, words, args[0], place, integers)
            builder.store(builder.add(word, integers([32768] * 16)), pointer, align=4)
        return cgutils.make_anonymous_struct(builder, [builder.sitofp(n, floats) for n in whole])

    return vector(words, types.int64, vector), generate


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
