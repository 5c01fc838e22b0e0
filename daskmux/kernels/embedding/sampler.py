"""Localized Metropolis–Hastings: one copy moves at a time, and only its own pairs are summed.

In a sweep each copy gets one proposal for its κ, a few steps along the circle, and one jump to near
a neighbour. The prior is uniform for angles, and Pareto for κ. Local moves of this kind come from
Boguñá, Papadopoulos and Krioukov (Nat. Commun. 1, 62, 2010).
"""

from typing import NamedTuple

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from daskmux.kernels.embedding.arithmetic import CIRCLE, arc
from daskmux.kernels.embedding.degrees import Prior
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.likelihood import copy_log_likelihood
from daskmux.kernels.embedding.partners import (
    PartnerBands,
    Position,
    Resolution,
    Terms,
    empty_terms,
    gather,
    move,
    sort_into_bands,
)
from daskmux.kernels.jit import inline, lean_kernel

STEPS = 4
JUMP, RESIZE = STEPS, STEPS + 1
"""The columns of `Draws` that follow those of the steps."""

Singles = NDArray[np.float32]


class Draws(NamedTuple):
    """A sweep's random numbers, with a row for each copy."""

    noise: Singles
    """Uniform within ±1/2, for each proposal."""
    tolerance: Singles
    """The loss of log-probability up to which each proposal is accepted."""
    neighbour: NDArray[np.int64]
    """The one to jump to."""


def sweep(
    graph: SplitGraph,
    position: Position,
    prior: Prior,
    resolution: Resolution,
    rng: np.random.Generator,
) -> None:
    """Move the copies in place."""
    shape = len(graph.node), RESIZE + 1
    edges = graph.offsets[:-1] + (rng.random(len(graph.node)) * graph.degree).astype(np.int64)
    draws = Draws(
        rng.random(shape, dtype=float32) - float32(0.5),
        rng.standard_exponential(shape, dtype=float32),
        graph.neighbours[edges],
    )
    bands, kappa = sort_into_bands(graph, position), np.exp(position.log_kappa)
    _sweep(graph, position, kappa, bands, resolution, prior, draws, empty_terms(graph))


@lean_kernel
def _sweep(
    graph: SplitGraph,
    position: Position,
    kappa: Singles,
    bands: PartnerBands,
    resolution: Resolution,
    prior: Prior,
    draws: Draws,
    terms: Terms,
) -> None:
    beta = position.beta
    for copy in range(len(graph.node)):
        degree, side = graph.offsets[copy + 1] - graph.offsets[copy], graph.side[copy]
        angle = centre = int(np.int64(position.angle[copy]))
        log_range = position.log_scale + position.log_kappa[copy]
        count = gather(graph, position, bands, resolution, copy, centre, terms)
        current = copy_log_likelihood(terms, count, degree, angle, log_range, beta)

        change = draws.noise[copy, RESIZE] * 3 / np.sqrt(degree + 2)
        resized = kappa[copy] * np.exp(change)
        if resized >= prior.least_kappa[side]:
            proposed = copy_log_likelihood(terms, count, degree, angle, log_range + change, beta)
            if (
                current - proposed + (prior.gamma[side] - 1) * change
                < draws.tolerance[copy, RESIZE]
            ):
                current, log_range, kappa[copy] = proposed, log_range + change, resized

        own_range = np.exp(log_range)
        stride = _stride(graph, kappa, copy, own_range)
        for trial in range(JUMP + 1):
            origin, ticks, hastings = angle, draws.noise[copy, trial] * stride, 0.0
            if trial == JUMP:
                other = draws.neighbour[copy]
                origin = position.angle[other]
                ticks = _width(own_range, kappa[other]) * np.tan(np.pi * draws.noise[copy, trial])
                if abs(ticks) >= CIRCLE / 2:
                    break
            proposal = int(np.int64(np.int32(origin + int(ticks))))
            if trial == JUMP:
                hastings = _jump_bias(graph, position, kappa, copy, own_range, angle, proposal)
            if arc(proposal, centre) > resolution.margin:
                centre = proposal
                count = gather(graph, position, bands, resolution, copy, centre, terms)
            proposed = copy_log_likelihood(terms, count, degree, proposal, log_range, beta)
            if current - proposed + hastings < draws.tolerance[copy, trial]:
                current, angle = proposed, proposal
        move(position, bands, copy, angle, log_range - position.log_scale)


@inline
def _stride(graph: SplitGraph, kappa: Singles, copy: int, own_range: float) -> float:
    """The span of a step, in ticks: a few times the arc over which the copy's edges stay likely."""
    precision = 0.0
    for edge in range(graph.offsets[copy], graph.offsets[copy + 1]):
        precision += 1 / kappa[np.uint64(graph.neighbours[np.uint64(edge)])] ** 2
    return float(min(8 * own_range / np.sqrt(precision), CIRCLE))


@inline
def _width(own_range: float, other_kappa: float) -> float:
    """Of the Cauchy law of jumps around a neighbour: the ticks at which the edge has odds of 1."""
    return min(own_range * other_kappa, CIRCLE / 4)


@inline
def _jump_bias(
    graph: SplitGraph,
    position: Position,
    kappa: Singles,
    copy: int,
    own_range: float,
    here: int,
    there: int,
) -> float:
    """Hastings' correction: the log of how much more often a jump lands `there` than `here`."""
    to_here = to_there = 0.0
    for edge in range(graph.offsets[copy], graph.offsets[copy + 1]):
        other = np.uint64(graph.neighbours[np.uint64(edge)])
        width = _width(own_range, kappa[other])
        to_here += width / (width**2 + float(arc(position.angle[other], here)) ** 2)
        to_there += width / (width**2 + float(arc(position.angle[other], there)) ** 2)
    return float(np.log(to_there / to_here))
