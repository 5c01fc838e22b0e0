"""The model's log-likelihood, and the sums from which β, μ and κ are fitted.

A pair with log-odds x adds x − ln(1 + exp x) if it is an edge, and −ln(1 + exp x) if not. The sums
run over the terms that `partners` gathers for a copy.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from daskmux.kernels.embedding.arithmetic import arc, exp_abs, log, softplus
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.partners import (
    FINE,
    PartnerBands,
    Position,
    Resolution,
    Terms,
    empty_terms,
    gather,
    sort_into_bands,
)
from daskmux.kernels.jit import fast_kernel, lean_kernel


class Sums(NamedTuple):
    """Sums over each copy's pairs. x is a pair's log-odds, f its probability and v = f (1 − f)."""

    log_likelihood: NDArray[np.float64]
    x_of_edges: NDArray[np.float64]
    f: NDArray[np.float64]
    fx: NDArray[np.float64]
    v: NDArray[np.float64]
    vx: NDArray[np.float64]
    vxx: NDArray[np.float64]


@fast_kernel
def copy_log_likelihood(
    terms: Terms, count: int, degree: int, angle: int, log_range: float, beta: float
) -> float:
    """The log-likelihood of a copy's pairs, were it at `angle` with ln κ + log_scale as given."""
    total = float32(0)
    for term in range(count):
        log_ticks = log(arc(terms.angle[term], angle))
        x = float32(beta) * (float32(log_range) + terms.log_kappa[term] - log_ticks)
        is_edge = float32(np.int32(term) < np.int32(degree))
        total += is_edge * x - terms.pairs[term] * softplus(x)
    return float(total)


@fast_kernel
def copy_sums(
    terms: Terms, count: int, degree: int, angle: int, log_range: float, beta: float
) -> tuple[float32, ...]:
    """One copy's value of each of `Sums`."""
    penalty = x_of_edges = f = fx = v = vx = vxx = float32(0)
    for term in range(count):
        log_ticks = log(arc(terms.angle[term], angle))
        x = float32(beta) * (float32(log_range) + terms.log_kappa[term] - log_ticks)
        pairs = terms.pairs[term]
        rarer = float32(1) / (float32(1) + exp_abs(x))
        expected = pairs * (rarer if x < 0 else float32(1) - rarer)
        variance = pairs * rarer * (float32(1) - rarer)
        penalty += pairs * softplus(x)
        x_of_edges += float32(np.int32(term) < np.int32(degree)) * x
        f += expected
        fx += expected * x
        v += variance
        vx += variance * x
        vxx += variance * x * x
    return x_of_edges - penalty, x_of_edges, f, fx, v, vx, vxx


@lean_kernel
def _fill_sums(
    graph: SplitGraph,
    position: Position,
    bands: PartnerBands,
    resolution: Resolution,
    terms: Terms,
    sums: NDArray[np.float64],
) -> None:
    for copy in range(len(graph.node)):
        angle = int(np.int64(position.angle[copy]))
        count = gather(graph, position, bands, resolution, copy, angle, terms)
        degree = graph.offsets[copy + 1] - graph.offsets[copy]
        log_range = position.log_scale + position.log_kappa[copy]
        for row, value in enumerate(
            copy_sums(terms, count, degree, angle, log_range, position.beta)
        ):
            sums[row, copy] = value


def pair_sums(graph: SplitGraph, position: Position, resolution: Resolution) -> Sums:
    """Every copy's sums. Each pair counts for both of its copies."""
    sums = np.empty((len(Sums._fields), len(graph.node)))
    bands = sort_into_bands(graph, position)
    _fill_sums(graph, position, bands, resolution, empty_terms(graph), sums)
    return Sums(*sums)


def log_likelihood(graph: SplitGraph, position: Position) -> float:
    """Of the whole graph, within 0.1% of the plain sum over all pairs."""
    return float(pair_sums(graph, position, FINE).log_likelihood.sum() / 2)
