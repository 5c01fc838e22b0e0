"""Localized Metropolis–Hastings: one copy moves at a time, and only its own pairs are summed."""

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from daskmux.kernels.embedding.arithmetic import CIRCLE, arc
from daskmux.kernels.embedding.degrees import Prior
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.likelihood import copy_log_likelihood
from daskmux.kernels.embedding.partners import (
    Bands,
    Position,
    Resolution,
    Terms,
    gather,
    move,
    room_for_terms,
    sort_into_bands,
)
from daskmux.kernels.jit import inline, kernel

STEPS = 4
"""Random-walk steps of a copy's angle in one sweep. One jump to near a neighbour follows them."""


def sweep(
    graph: SplitGraph,
    position: Position,
    prior: Prior,
    resolution: Resolution,
    rng: np.random.Generator,
) -> None:
    """Offer each copy a few moves, in place."""
    bands = sort_into_bands(graph, position)
    shape = (len(graph.node), STEPS + 2)
    uniforms = rng.random((shape[0], shape[1] + 1), dtype=float32)
    slack = rng.standard_exponential(shape, dtype=float32)
    _sweep(graph, position, bands, resolution, prior, uniforms, slack, room_for_terms(graph))


@inline
def _turned(angle: int, ticks: float) -> int:
    return int(np.int64(np.int32(angle + int(ticks))))


@inline
def _jump_density(
    graph: SplitGraph,
    position: Position,
    kappa: NDArray[np.float32],
    copy: int,
    own_range: float,
    angle: int,
) -> float:
    """Up to a factor, the density of jumps to `angle`: a Cauchy law around each neighbour."""
    density = 0.0
    for edge in range(graph.offsets[copy], graph.offsets[copy + 1]):
        other = np.uint64(graph.neighbours[np.uint64(edge)])
        width = min(own_range * kappa[other], CIRCLE / 4)
        density += width / (width**2 + arc(position.angle[other], angle) ** 2)
    return density


@kernel
def _sweep(
    graph: SplitGraph,
    position: Position,
    bands: Bands,
    resolution: Resolution,
    prior: Prior,
    uniforms: NDArray[np.float32],
    slack: NDArray[np.float32],
    terms: Terms,
) -> None:
    beta, log_scale = position.beta, position.log_scale
    kappa = np.exp(position.log_kappa)
    least_log_kappa = np.log(prior.least_kappa)
    for copy in range(len(graph.node)):
        first = graph.offsets[copy]
        degree = graph.offsets[copy + 1] - first
        angle = centre = np.int64(position.angle[copy])
        log_kappa = np.float64(position.log_kappa[copy])
        count = gather(graph, position, bands, resolution, copy, centre, terms)
        current = copy_log_likelihood(terms, count, degree, angle, log_scale + log_kappa, beta)

        change = (uniforms[copy, STEPS + 1] - 0.5) * 3 / np.sqrt(degree + 2)
        side = graph.side[copy]
        if log_kappa + change >= least_log_kappa[side]:
            offered = copy_log_likelihood(
                terms, count, degree, angle, log_scale + log_kappa + change, beta
            )
            if offered - current - (prior.gamma[side] - 1) * change > -slack[copy, STEPS + 1]:
                current, log_kappa = offered, log_kappa + change
        own_range = np.exp(log_scale + log_kappa)
        precision = 0.0
        for edge in range(first, first + degree):
            precision += 1 / kappa[np.uint64(graph.neighbours[np.uint64(edge)])] ** 2
        stride = min(8 * own_range / np.sqrt(precision), CIRCLE)

        for step in range(STEPS + 1):
            noise = uniforms[copy, step] - 0.5
            handicap = 0.0
            if step < STEPS:
                proposal = _turned(angle, noise * stride)
            else:
                other = graph.neighbours[first + int(uniforms[copy, STEPS + 2] * degree)]
                ticks = min(own_range * kappa[other], CIRCLE / 4) * np.tan(np.pi * noise)
                if abs(ticks) >= CIRCLE / 2:
                    break
                proposal = _turned(position.angle[other], ticks)
                there = _jump_density(graph, position, kappa, copy, own_range, proposal)
                here = _jump_density(graph, position, kappa, copy, own_range, angle)
                handicap = np.log(there / here)
            if arc(proposal, centre) > resolution.margin:
                centre = proposal
                count = gather(graph, position, bands, resolution, copy, centre, terms)
            offered = copy_log_likelihood(
                terms, count, degree, proposal, log_scale + log_kappa, beta
            )
            if offered - current - handicap > -slack[copy, step]:
                current, angle = offered, proposal
        move(position, bands, copy, angle, log_kappa)
        kappa[copy] = np.exp(position.log_kappa[copy])
