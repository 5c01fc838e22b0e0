"""A vector of eight doubles for kernels.

LLVM maps it to one AVX-512 register, two of AVX2 or four of NEON. Spelling the vectors out keeps
short loops free of the checks and remainders that automatic vectorising adds. Indices count
doubles from the start of a contiguous array, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_FUSE = ("contract",)


class _LanesType(types.Type):  # type: ignore[misc]
    pass


_lanes = _LanesType("Lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def aligned_zeros(size: int) -> NDArray[np.float64]:
    """Zeros that start on a cache line, so that no vector straddles two."""
    padded = np.zeros(size + LANES)
    skip = -padded.ctypes.data // padded.itemsize % LANES
    return padded[skip : skip + size]


def _operation(result: Any, *parameters: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn `emit(builder, *values)` into a function for kernels; arrays arrive as pointers."""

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
                kind if wanted is types.Array else wanted
                for kind, wanted in zip(given, parameters, strict=True)
            ]
            return result(*kinds), generate

        # Numba reads the number of arguments from the function's own signature.
        by_count = (
            lambda context, a: typed(a),
            lambda context, a, b: typed(a, b),
            lambda context, a, b, c: typed(a, b, c),
        )
        return intrinsic(by_count[len(parameters) - 1])

    return decorate


def _positions(values: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), LANES), list(values))


def _repeat(builder: Any, scalar: Any) -> Any:
    empty = ir.Constant(ir.VectorType(scalar.type, LANES), None)
    first = builder.insert_element(empty, scalar, ir.IntType(32)(0))
    return builder.shuffle_vector(first, empty, _positions([0] * LANES))


def _address(builder: Any, array: Any, index: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), _VECTOR.as_pointer())


@_operation(_lanes, types.Array, types.intp)
def load(builder: Any, array: Any, index: Any) -> Any:
    """`load(array, index)`: the eight doubles from `index` on."""
    return builder.load(_address(builder, array, index), align=8)


@_operation(types.void, types.Array, types.intp, _lanes)
def store(builder: Any, array: Any, index: Any, vector: Any) -> None:
    """`store(array, index, vector)`: overwrite the eight doubles from `index` on."""
    builder.store(vector, _address(builder, array, index), align=8)


@_operation(_lanes, types.float64)
def splat(builder: Any, value: Any) -> Any:
    """`splat(value)`: the value in every lane."""
    return _repeat(builder, value)


@_operation(_lanes, types.Array, types.intp)
def splat_at(builder: Any, array: Any, index: Any) -> Any:
    """`splat_at(array, index)`: that one element in every lane."""
    return _repeat(builder, builder.load(builder.gep(array, [index])))


@_operation(_lanes, _lanes, types.int32)
def keep_first(builder: Any, vector: Any, count: Any) -> Any:
    """`keep_first(vector, count)`: the vector with zeros from lane `count` on."""
    kept = builder.icmp_signed("<", _positions(range(LANES)), _repeat(builder, count))
    return builder.select(kept, vector, ir.Constant(_VECTOR, None))


@_operation(_lanes, _lanes, _lanes)
def fold(builder: Any, left: Any, right: Any) -> Any:
    """`fold(left, right)`: the sums of neighbouring lanes, four of each vector."""
    even = builder.shuffle_vector(left, right, _positions(range(0, 2 * LANES, 2)))
    odd = builder.shuffle_vector(left, right, _positions(range(1, 2 * LANES, 2)))
    return builder.fadd(even, odd)


@_operation(types.float64, _lanes)
def total(builder: Any, vector: Any) -> Any:
    """`total(vector)`: the sum of the lanes."""
    for distance in (4, 2, 1):
        partners = _positions(lane ^ distance for lane in range(LANES))
        vector = builder.fadd(vector, builder.shuffle_vector(vector, vector, partners))
    return builder.extract_element(vector, ir.IntType(32)(0))


def _define_arithmetic(instruction: str, *operators: Any) -> None:
    @_operation(_lanes, _lanes, _lanes)
    def apply(builder: Any, left: Any, right: Any) -> Any:
        return getattr(builder, instruction)(left, right, flags=_FUSE)

    for symbol in operators:
        overload(symbol)(
            lambda left, right: (
                (lambda left, right: apply(left, right)) if left == right == _lanes else None
            )
        )


_define_arithmetic("fadd", operator.add, operator.iadd)
_define_arithmetic("fsub", operator.sub, operator.isub)
_define_arithmetic("fmul", operator.mul)
_define_arithmetic("fdiv", operator.truediv)
