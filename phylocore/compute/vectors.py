"""Short float32 vectors that live in registers, for use inside kernels.

Numba cannot keep an array in registers, so the hot loops use this value type instead. It
supports `+`, `-` and `*` with vectors and scalars. LLVM maps it to whatever the CPU has.
A kernel is told its vectors' length by a `Width`, and is compiled once for each.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

Width: TypeAlias = tuple[int, ...]
_CACHE_LINE = 64


def width_for(count: int) -> Width:
    """Room for `count` numbers. Its length, a multiple of 8, is part of its numba type."""
    return (0,) * (-(-count // 8) * 8)


def aligned_zeros(shape: tuple[int, ...], dtype: Any = np.float32) -> np.ndarray[Any, Any]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    memory = np.zeros(size + _CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % _CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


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
    pieces = []
    for piece in vector.llvm.elements:
        first = builder.insert_element(piece(ir.Undefined), scalar, ir.IntType(32)(0))
        pieces.append(_select(builder, first, [0] * piece.count))
    return pieces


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
