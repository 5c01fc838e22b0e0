"""Single-precision functions that the compiler can vectorise, unlike those of the C library.

Each reduces its argument to a small range and sums a short series there. An angle is a 32-bit
integer of "ticks", so that differences wrap around the circle by themselves.
"""

from typing import Any

import numpy as np
from numpy import float32, int32
from numpy.typing import NDArray

from daskmux.kernels.jit import fast_kernel

CIRCLE = 2.0**32
"""Ticks in a full turn."""
_ROOT_HALF_BITS = int(float32(0.5**0.5).view(int32))


def to_ticks(radians: NDArray[np.float64]) -> NDArray[np.int32]:
    ticks: NDArray[np.int32] = (radians * (CIRCLE / (2 * np.pi))).astype(np.int64).astype(int32)
    return ticks


def to_radians(ticks: NDArray[np.int32]) -> NDArray[np.float64]:
    return ticks.astype(np.float64) * (2 * np.pi / CIRCLE)


@fast_kernel
def arc(first: Any, second: Any) -> float32:
    """The ticks between two angles, plus one so that the logarithm is finite."""
    return float32(abs(float32(int32(first - second))) + float32(1))


@fast_kernel
def _twice_artanh(z: float32) -> float32:
    """ln((1 + z) / (1 − z)), for |z| ≤ 1/3."""
    square = z * z
    series = float32(2 / 5) + square * (float32(2 / 7) + square * float32(2 / 9))
    return float32(z * (float32(2) + square * (float32(2 / 3) + square * series)))


@fast_kernel
def log(x: float32) -> float32:
    """ln x, from the exponent's bits and a series for the mantissa."""
    bits = float32(x).view(int32)
    exponent = int32(int32(bits - _ROOT_HALF_BITS) >> 23)
    mantissa = int32(bits - (exponent << 23)).view(float32)
    ratio = (mantissa - float32(1)) / (mantissa + float32(1))
    return float32(float32(exponent) * float32(0.6931471805599453) + _twice_artanh(ratio))


@fast_kernel
def exp_abs(x: float32) -> float32:
    """exp |x|, as a series to the 16th power. It levels off at 30, so its inverse stays normal."""
    small = min(abs(x), float32(30)) * float32(1 / 16)
    power = float32(1 / 2) + small * (float32(1 / 6) + small * float32(1 / 24))
    power = float32(1) + small * (float32(1) + small * power)
    for _ in range(4):
        power *= power
    return float32(power)


@fast_kernel
def softplus(x: float32) -> float32:
    """ln(1 + exp x), within 2e-5."""
    ratio = float32(1) / (float32(2) * exp_abs(x) + float32(1))
    return float32(max(x, float32(0)) + _twice_artanh(ratio))
