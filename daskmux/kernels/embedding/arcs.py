"""Flip and swap whole arcs, which undoes the folds that no move of one copy can.

With angles spread evenly, rearranging arcs hardly changes the non-edges' share of the likelihood.
The edges' share is −β Σ ln(length), so these moves lower the sum of the lengths' logarithms.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32
from numpy.typing import NDArray

from daskmux.kernels.embedding.arithmetic import log
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.jit import fast_kernel, inline, kernel

SOFTEN = 0.3
TRIALS = 4
SHORTEST = 8
UNEVEN = 4.0
FLIP_FIRST, FLIP_SECOND, SWAP = 1, 2, 4
"""The bits of a variant: one of the eight ways to lay two adjacent arcs back into their place."""


class Ring(NamedTuple):
    """Copies in their order around the circle."""

    order: NDArray[np.int64]
    rank: NDArray[np.int64]
    tension: NDArray[np.float64]
    """What opening a gap before each rank would cost. Arcs end where it is low."""


def rearrange(
    graph: SplitGraph, order: NDArray[np.int64], rng: np.random.Generator
) -> tuple[NDArray[np.int64], float]:
    """A better order of the copies, after one round of trials at every length of arc."""
    size, degree = len(order), graph.degree
    order = np.roll(order, rng.integers(size))  # No trial spans the ends of the array.
    rank = np.empty(size, np.int64)
    rank[order] = np.arange(size)
    owner = np.repeat(np.arange(size), degree)
    # Below this length an edge is as good as certain, and gains nothing by being shorter.
    slack = SOFTEN * 0.4 * degree[owner] * degree[graph.neighbours] / degree.mean() * graph.n_sides
    forward = (rank[graph.neighbours] - rank[owner]) % size
    pull = (2 * forward <= size) / (forward + slack)
    change = np.bincount(rank[owner], pull, size) - np.bincount(rank[graph.neighbours], pull, size)
    ring = Ring(order, rank, np.concatenate([[0], np.cumsum(change)]))

    lengths = size // 2 // 2 ** np.arange(max(1, int(np.log2(size / SHORTEST))))
    lengths = np.repeat(lengths, TRIALS * size // lengths)
    first, second = lengths * 2 ** -rng.random((2, len(lengths)))
    uneven = 2 ** rng.uniform(-UNEVEN, UNEVEN, len(lengths))
    first, second = first * np.minimum(uneven, 1), second * np.minimum(1 / uneven, 1)
    trials = np.stack([rng.random(len(lengths)) * (size - first - second), first, second], axis=1)
    crossing = np.empty((3, len(owner)), float32)
    _try_arcs(graph, slack.astype(float32), ring, np.ceil(trials).astype(np.int64), crossing)
    return order, np.log(np.minimum(forward, size - forward) + slack).sum() / 2


@inline
def _weakest(tension: NDArray[np.float64], start: int, stop: int) -> int:
    best = start
    for cut in range(start + 1, min(stop, len(tension))):
        if tension[cut] < tension[best]:
            best = cut
    return best


@inline
def _relaid(rank: float32, start: float32, middle: float32, stop: float32, variant: int) -> float32:
    """Where a variant puts `rank`, when the arcs are [start, middle) and [middle, stop)."""
    in_first = rank < middle
    low, high = (start, middle) if in_first else (middle, stop)
    flipped = (variant & FLIP_FIRST) != 0 if in_first else (variant & FLIP_SECOND) != 0
    moved = low + high - float32(1) - rank if flipped else rank
    if variant & SWAP:
        moved += stop - middle if in_first else start - middle
    return moved if (start <= rank) & (rank < stop) else rank


@fast_kernel
def _cost(
    crossing: NDArray[np.float32],
    count: int,
    size: float32,
    start: float32,
    middle: float32,
    stop: float32,
    variant: int,
) -> float:
    total = float32(0)
    for edge in range(count):
        near = _relaid(crossing[0, edge], start, middle, stop, variant)
        length = abs(near - _relaid(crossing[1, edge], start, middle, stop, variant))
        total += log(min(length, size - length) + crossing[2, edge])
    return float(total)


@kernel
def _try_arcs(
    graph: SplitGraph,
    slack: NDArray[np.float32],
    ring: Ring,
    trials: NDArray[np.int64],
    crossing: NDArray[np.float32],
) -> None:
    order, rank, tension = ring
    size = len(order)
    for trial in range(len(trials)):
        place, first, second = trials[trial, 0], trials[trial, 1], trials[trial, 2]
        middle = _weakest(
            tension, min(place + first, size - 1), min(size, place + first + min(first, second))
        )
        start = _weakest(tension, max(0, middle - first), middle - first // 2)
        stop = _weakest(tension, min(middle + 1 + second // 2, size), middle + second + 1)
        count = 0
        for at in range(start, stop):
            copy = np.uint64(order[at])
            own_stop = middle if at < middle else stop
            for edge in range(graph.offsets[copy], graph.offsets[copy + np.uint64(1)]):
                other = rank[np.uint64(graph.neighbours[np.uint64(edge)])]
                row = np.uint64(count)
                crossing[0, row], crossing[1, row], crossing[2, row] = (
                    at,
                    other,
                    slack[np.uint64(edge)],
                )
                count += (other < start) | (other >= own_stop)
        best, least = 0, np.inf
        for variant in range(8):
            cost = _cost(
                crossing,
                count,
                float32(size),
                float32(start),
                float32(middle),
                float32(stop),
                variant,
            )
            if cost < least - 1e-3:
                best, least = variant, cost
        if best & SWAP:  # Reversing both arcs as one swaps them, and flips each.
            best ^= FLIP_FIRST | FLIP_SECOND
        if best & FLIP_FIRST:
            _reverse(ring, start, middle)
        if best & FLIP_SECOND:
            _reverse(ring, middle, stop)
        if best & SWAP:
            _reverse(ring, start, stop)


@kernel
def _reverse(ring: Ring, start: int, stop: int) -> None:
    order, rank, tension = ring
    for step in range((stop - start) // 2):
        low, high = start + step, stop - 1 - step
        order[low], order[high] = order[high], order[low]
        rank[order[low]], rank[order[high]] = low, high
        tension[low + 1], tension[high] = tension[high], tension[low + 1]
