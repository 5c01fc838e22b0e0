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
from daskmux.kernels.jit import fast_kernel, inline, lean_kernel

SHORTEST_ARC = 8
COVERINGS = 4
"""How many times a round's trials at each length would cover the circle."""
MOST_UNEVEN = 16
"""One arc of a trial is up to about this many times as long as the other."""
FLIP_FIRST, FLIP_SECOND, SWAP = 1, 2, 4
"""The bits of a variant: one of the eight ways to lay two adjacent arcs back into their place."""

Ints = NDArray[np.int64]


class Ring(NamedTuple):
    """Copies in their order around the circle."""

    order: Ints
    rank: Ints
    tension: NDArray[np.float64]
    """What opening a gap before each rank would cost. Arcs end where it is low."""


def rearrange(graph: SplitGraph, order: Ints, rounds: int, rng: np.random.Generator) -> Ints:
    """A better order of the copies, after `rounds` of trials at every length of arc."""
    size, slack = len(order), _slack(graph)
    crossing = np.empty((3, len(slack)), float32)
    for _ in range(rounds):
        order = np.roll(order, rng.integers(size))  # No trial spans the ends of the array.
        ring = Ring(order, np.empty(size, np.int64), np.zeros(size + 1))
        ring.rank[order] = np.arange(size)
        _measure_tension(graph, slack, ring)
        _try_arcs(graph, slack, ring, _draw_trials(size, rng), crossing)
    return order


def cheapest(graph: SplitGraph, orders: list[Ints]) -> Ints:
    """The order with the least sum of its edges' log-lengths."""
    slack = _slack(graph)

    def cost(order: Ints) -> float:
        rank = np.argsort(order)
        length = np.abs(np.repeat(rank, graph.degree) - rank[graph.neighbours])
        return float(np.log(np.minimum(length, len(order) - length) + slack).sum())

    return min(orders, key=cost)


def _slack(graph: SplitGraph) -> NDArray[np.float32]:
    """For each edge, the ranks within which it is near certain, and gains little by shrinking."""
    degree = graph.degree
    product = np.repeat(degree, degree) * degree[graph.neighbours]
    return np.asarray(product * (graph.n_sides / 4 / degree.mean()), float32)


def _draw_trials(size: int, rng: np.random.Generator) -> Ints:
    """Rows of roughly where two adjacent arcs begin and how long each is, long ones first."""
    lengths = size // 2 ** np.arange(1, max(2, 1 + int(np.log2(size / SHORTEST_ARC))))
    lengths = np.repeat(lengths, COVERINGS * size // lengths)
    place, first, second, tilt = rng.random((4, len(lengths)))
    uneven = MOST_UNEVEN ** (2 * tilt - 1)
    first = lengths * 2**-first * np.minimum(uneven, 1)
    second = lengths * 2**-second / np.maximum(uneven, 1)
    trials = np.column_stack([place * (size - first - second), first, second])
    return np.asarray(np.ceil(trials), np.int64)


@lean_kernel
def _measure_tension(graph: SplitGraph, slack: NDArray[np.float32], ring: Ring) -> None:
    """Up to a constant, the sum of 1 / length over the edges that pass each gap."""
    order, rank, tension = ring
    size = len(order)
    for copy in range(size):
        net_pull = 0.0
        for edge in range(graph.offsets[copy], graph.offsets[copy + 1]):
            ahead = rank[np.uint64(graph.neighbours[np.uint64(edge)])] - rank[copy]
            ahead += size * ((2 * ahead < -size) - (2 * ahead > size))
            net_pull += np.sign(ahead) / (abs(ahead) + slack[np.uint64(edge)])
        tension[rank[copy] + 1] = net_pull
    for gap in range(size):
        tension[gap + 1] += tension[gap]


@lean_kernel
def _try_arcs(
    graph: SplitGraph,
    slack: NDArray[np.float32],
    ring: Ring,
    trials: Ints,
    crossing: NDArray[np.float32],
) -> None:
    size = len(ring.order)
    for trial in range(len(trials)):
        first, second = trials[trial, 1], trials[trial, 2]
        near = min(trials[trial, 0] + first, size - 1)
        middle = _weakest(ring, near, min(near + min(first, second), size))
        start = _weakest(ring, max(0, middle - first), middle - first // 2)
        stop = _weakest(ring, min(middle + 1 + second // 2, size), min(middle + second, size) + 1)
        count = _list_crossing(graph, slack, ring, (start, middle, stop), crossing)
        cuts = float32(start), float32(middle), float32(stop)
        best, least = 0, np.inf
        for variant in range(8):
            cost = _cost(crossing, count, float32(size), cuts, variant)
            if cost < least - 1e-3:
                best, least = variant, cost
        if best & SWAP:  # Reversing both arcs as one swaps them, but also flips each.
            best ^= FLIP_FIRST | FLIP_SECOND
        if best & FLIP_FIRST:
            _reverse(ring, start, middle)
        if best & FLIP_SECOND:
            _reverse(ring, middle, stop)
        if best & SWAP:
            _reverse(ring, start, stop)


@lean_kernel
def _weakest(ring: Ring, start: int, stop: int) -> int:
    best, least = start, ring.tension[start]
    for gap in range(start + 1, stop):
        if ring.tension[np.uint64(gap)] < least:
            best, least = gap, ring.tension[np.uint64(gap)]
    return best


@inline
def _list_crossing(
    graph: SplitGraph,
    slack: NDArray[np.float32],
    ring: Ring,
    cuts: tuple[int, int, int],
    crossing: NDArray[np.float32],
) -> int:
    """Write down both ranks and the slack of each edge that leaves an arc, and count them."""
    start, middle, stop = cuts
    count = 0
    for rank in range(start, stop):
        copy = ring.order[np.uint64(rank)]
        own_stop = middle if rank < middle else stop
        for edge in range(graph.offsets[np.uint64(copy)], graph.offsets[np.uint64(copy + 1)]):
            other, row = ring.rank[np.uint64(graph.neighbours[np.uint64(edge)])], np.uint64(count)
            crossing[0, row], crossing[1, row] = rank, other
            crossing[2, row] = slack[np.uint64(edge)]
            count += (other < start) | (other >= own_stop)
    return count


@fast_kernel
def _cost(
    crossing: NDArray[np.float32],
    count: int,
    size: float32,
    cuts: tuple[float32, float32, float32],
    variant: int,
) -> float:
    total = float32(0)
    for edge in range(count):
        one_end = _relaid(crossing[0, edge], cuts, variant)
        length = abs(one_end - _relaid(crossing[1, edge], cuts, variant))
        total += log(min(length, size - length) + crossing[2, edge])
    return float(total)


@fast_kernel
def _relaid(rank: float32, cuts: tuple[float32, float32, float32], variant: int) -> float32:
    """Where a variant puts `rank`, when the arcs are [start, middle) and [middle, stop)."""
    start, middle, stop = cuts
    in_first = rank < middle
    ends = middle + (start if in_first else stop) - float32(1)
    flipped = (variant & FLIP_FIRST) != 0 if in_first else (variant & FLIP_SECOND) != 0
    moved = ends - rank if flipped else rank
    if variant & SWAP:
        moved += (stop if in_first else start) - middle
    return moved if (start <= rank) & (rank < stop) else rank


@lean_kernel
def _reverse(ring: Ring, start: int, stop: int) -> None:
    order, rank, tension = ring
    for step in range((stop - start) // 2):
        low, high = start + step, stop - 1 - step
        order[low], order[high] = order[high], order[low]
        rank[order[low]], rank[order[high]] = low, high
        tension[low + 1], tension[high] = tension[high], tension[low + 1]
