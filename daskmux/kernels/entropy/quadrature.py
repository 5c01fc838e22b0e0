"""Rules that give -Σ x log₂ x over a spectrum in [0, 1] from a few shifted copies of the matrix.

Up to a polynomial, -x ln x is an integral over shifts s of ln(1 + x/s), and also of x/(x + s).
Summed over a spectrum, the first is a log-determinant and the second the trace of a resolvent:
neither needs an eigenvalue.

The shifts are the nodes of a rational Gauss rule, and the weights are fitted by least squares.
Source: Gautschi, Orthogonal Polynomials: Computation and Approximation (2004), section 3.1.4.
"""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Floats

LOG_DETERMINANT_TOLERANCE = 2e-9
"""The most that a log-determinant rule may be off, in bits, whatever the spectrum."""
MOST_OCTAVES = 20
"""A wider rule would need shifts so small that rounding could make a pivot negative."""
RESOLVENT_SHIFTS = 40


class Quadrature(NamedTuple):
    """-x log₂ x ≈ Σ weights · term(x / shifts) + linear · x + square · x²."""

    shifts: Floats
    weights: Floats
    linear: float
    square: float


@cache
def resolvent_rule() -> Quadrature:
    """The rule with the terms x/(x + s): off by a few 1e-12 at most, for a thousand eigenvalues."""
    shifts = _place_shifts(RESOLVENT_SHIFTS, 1e-3, e_folds=31.5)
    return _fit(lambda ratio: ratio / (1 + ratio), shifts, 1e-3)[0]


def log_determinant_rule(mean: float) -> Quadrature:
    """A short rule with the terms ln(1 + x/s), for a spectrum with this mean."""
    return _shortest_rule(min(math.ceil(-math.log2(mean)), MOST_OCTAVES))


@cache
def _shortest_rule(octaves: int) -> Quadrature:
    mean = 2.0**-octaves
    for count in range(14 + 3 * octaves // 4, 48):
        rule, error = _fit(np.log1p, _place_shifts(count, mean, e_folds=24.7), mean)
        if error <= LOG_DETERMINANT_TOLERANCE:
            return rule
    raise ArithmeticError(f"No quadrature reaches its tolerance over {octaves} octaves.")


def _fit(term: Callable[[Floats], Floats], shifts: Floats, mean: float) -> tuple[Quadrature, float]:
    """Least-squares weights, and a bound on the error of the sum over a spectrum, over its trace.

    An error of ε·(x + mean) at each eigenvalue x adds up to at most 2ε times the trace.
    """
    x = _towards_zero(np.linspace(0, -np.log(shifts[0] / 100) / 2, 8 * len(shifts)))
    columns = np.column_stack([term(x[:, None] / shifts), x, x * x]) / (x + mean)[:, None]
    wanted = -x * np.log2(x) / (x + mean)
    q, r = np.linalg.qr(columns)
    weights = np.linalg.solve(r, q.T @ wanted)
    error = 2 * np.abs(columns @ weights - wanted).max()
    return Quadrature(shifts, weights[:-2], float(weights[-2]), float(weights[-1])), float(error)


def _place_shifts(count: int, mean: float, e_folds: float) -> Floats:
    """The nodes of the rational Gauss rule for ∫ ds / ((1 + s)² (x + s)), which holds ln x.

    Such a rule is exact, with its slope, at `count` chosen x. They crowd where digits are needed:
    `e_folds` of them above the mean eigenvalue, and ever fewer below it.
    """
    x = _towards_zero(np.linspace(0, 30, 3000))
    need = np.cumsum(np.maximum(e_folds - np.log1p(mean / x), 0))
    exact_at = np.interp((np.arange(count) + 1.5) / (count + 0.9) * need[-1], need, x)
    s = np.exp(np.arange(np.log(exact_at[-1]) - 8, 12, 0.4))[:, None]
    basis = np.linalg.qr(np.sqrt(s) / (1 + s) / (s + exact_at))[0]
    # The nodes are Ritz values of diag(s). As singular values, the tiny ones keep their digits.
    singular_values: Floats = np.linalg.svd(np.sqrt(s) * basis, compute_uv=False)
    return singular_values[::-1] ** 2


def _towards_zero(steps: Floats) -> Floats:
    """Points from 1 down: dense near 1, where a fit would swing, and then even in ln x."""
    return np.reciprocal(np.square(np.cosh(steps)))
