"""Vectors of doubles for kernels.

LLVM maps eight lanes to one AVX-512 register, two of AVX2 or four of NEON. Spelling the vectors out
keeps short loops free of the checks and remainders that automatic vectorising adds. Indices count
doubles from the start of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

_CACHE_LINE_BYTES = 64
_FUSE = ("contract",)


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, count: int) -> None:
        super().__init__(f"Lanes{count}")
        self.vector = ir.VectorType(ir.DoubleType(), count)


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        super().__init__(manager, lanes, lanes.vector)


def aligned_zeros(size: int) -> NDArray[np.float64]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    padded = np.zeros(size + _CACHE_LINE_BYTES // 8)
    skip = -padded.ctypes.data % _CACHE_LINE_BYTES // 8
    return padded[skip : skip + size]


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)` into a function for kernels; arrays arrive as pointers.

    A class stands for the type of whatever is given, and as the result for the first argument's.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            plain = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            emitted = emit(builder, *plain)
            return context.get_dummy_value() if result is types.void else emitted

        def typed(*given: Any) -> Any:
            kinds = [
                kind if wanted in (types.Array, _Lanes) else wanted
                for kind, wanted in zip(given, parameters, strict=True)
            ]
            return (kinds[0] if result is _Lanes else result)(*kinds), generate

        # Numba reads the number of arguments from the function's own signature.
        by_count = (
            lambda context, a: typed(a),
            lambda context, a, b: typed(a, b),
            lambda context, a, b, c: typed(a, b, c),
        )
        return intrinsic(by_count[len(parameters) - 1])

    return decorate


def _positions(values: Any) -> Any:
    listed = list(values)
    return ir.Constant(ir.VectorType(ir.IntType(32), len(listed)), listed)


def _repeat(builder: Any, scalar: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, count), None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, _positions([0] * count))


def _address(builder: Any, array: Any, index: Any, vector_type: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), vector_type.as_pointer())


@cache
def vector_makers(count: int) -> tuple[Any, Any, Any]:
    """`load`, `splat` and `splat_at` for this many lanes. All else takes vectors of any length."""
    lanes = _Lanes(count)

    @_operation(lanes, types.Array, types.intp)
    def load(builder: Any, array: Any, index: Any) -> Any:
        """`load(array, index)`: the vector that starts at `index`."""
        return builder.load(_address(builder, array, index, lanes.vector), align=8)

    @_operation(lanes, types.float64)
    def splat(builder: Any, value: Any) -> Any:
        """`splat(value)`: the value in every lane."""
        return _repeat(builder, value, count)

    @_operation(lanes, types.Array, types.intp)
    def splat_at(builder: Any, array: Any, index: Any) -> Any:
        """`splat_at(array, index)`: that one element in every lane."""
        return _repeat(builder, builder.load(builder.gep(array, [index])), count)

    return load, splat, splat_at


@_operation(types.void, types.Array, types.intp, _Lanes)
def store(builder: Any, array: Any, index: Any, vector: Any) -> None:
    """`store(array, index, vector)`: overwrite the doubles from `index` on."""
    builder.store(vector, _address(builder, array, index, vector.type), align=8)


@_operation(_Lanes, _Lanes, types.int32)
def keep_first(builder: Any, vector: Any, count: Any) -> Any:
    """`keep_first(vector, count)`: the vector with zeros from lane `count` on."""
    lanes = vector.type.count
    kept = builder.icmp_signed("<", _positions(range(lanes)), _repeat(builder, count, lanes))
    return builder.select(kept, vector, ir.Constant(vector.type, None))


@_operation(_Lanes, _Lanes, _Lanes)
def fold(builder: Any, left: Any, right: Any) -> Any:
    """`fold(left, right)`: the sums of neighbouring lanes, first those of `left`."""
    both = range(2 * left.type.count)
    even = builder.shuffle_vector(left, right, _positions(both[::2]))
    odd = builder.shuffle_vector(left, right, _positions(both[1::2]))
    return builder.fadd(even, odd)


@_operation(types.float64, _Lanes)
def total(builder: Any, vector: Any) -> Any:
    """`total(vector)`: the sum of the lanes."""
    distance = lanes = vector.type.count
    while distance := distance // 2:
        partners = _positions(lane ^ distance for lane in range(lanes))
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, ir.IntType(32)(0))


def _define_arithmetic(instruction: str, *operators: Any) -> None:
    @_operation(_Lanes, _Lanes, _Lanes)
    def apply(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=_FUSE)

    def implementation(left, right):  # type: ignore[no-untyped-def]
        if isinstance(left, _Lanes) and left == right:
            return lambda left, right: apply(left, right)
        return None

    for symbol in operators:
        overload(symbol)(implementation)


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul)
_define_arithmetic("fdiv", operator.truediv)
