"""Flip and swap whole arcs, which mends errors of order that no move of one copy can.

With angles spread evenly, rearranging arcs hardly changes the non-edges' share of the likelihood.
The edges' share is −β Σ ln(length), so these moves lower the sum of the lengths' logarithms. Each
trial takes two adjacent arcs and keeps the best of the eight ways to put them back, as the 3-opt
move does for a tour (Lin, Bell Syst. Tech. J. 44, 2245, 1965).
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


class Circle(NamedTuple):
    """Copies in their order around the circle."""

    order: Ints
    rank: Ints
    gap_cost: NDArray[np.float64]
    """What opening a gap before each rank would cost. Arcs end where it is low."""


def rearrange(graph: SplitGraph, order: Ints, rounds: int, rng: np.random.Generator) -> Ints:
    """A better order of the copies, after `rounds` of trials at every length of arc."""
    size, core_length = len(order), _core_lengths(graph)
    crossing = np.empty((3, len(core_length)), float32)
    for _ in range(rounds):
        order = np.roll(order, rng.integers(size))  # No trial spans the ends of the array.
        circle = Circle(order, np.empty(size, np.int64), np.zeros(size + 1))
        circle.rank[order] = np.arange(size)
        _fill_gap_costs(graph, core_length, circle)
        _try_arcs(graph, core_length, circle, _draw_trials(size, rng), crossing)
    return order


def best_order(graph: SplitGraph, orders: list[Ints]) -> Ints:
    """The order with the least sum of its edges' log-lengths."""
    core_length = _core_lengths(graph)

    def cost(order: Ints) -> float:
        rank = np.argsort(order)
        length = np.abs(np.repeat(rank, graph.degree) - rank[graph.neighbours])
        return float(np.log(np.minimum(length, len(order) - length) + core_length).sum())

    return min(orders, key=cost)


def _core_lengths(graph: SplitGraph) -> NDArray[np.float32]:
    """For each edge, the length in ranks below which its probability is already near 1."""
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
def _fill_gap_costs(graph: SplitGraph, core_length: NDArray[np.float32], circle: Circle) -> None:
    """Up to a constant, the sum of 1 / length over the edges that pass each gap."""
    order, rank, gap_cost = circle
    size = len(order)
    for copy in range(size):
        change = 0.0
        for edge in range(graph.offsets[copy], graph.offsets[copy + 1]):
            ahead = rank[np.uint64(graph.neighbours[np.uint64(edge)])] - rank[copy]
            ahead += size * ((2 * ahead < -size) - (2 * ahead > size))
            change += np.sign(ahead) / (abs(ahead) + core_length[np.uint64(edge)])
        gap_cost[rank[copy] + 1] = change
    for gap in range(size):
        gap_cost[gap + 1] += gap_cost[gap]


@lean_kernel
def _try_arcs(
    graph: SplitGraph,
    core_length: NDArray[np.float32],
    circle: Circle,
    trials: Ints,
    crossing: NDArray[np.float32],
) -> None:
    size = len(circle.order)
    for trial in range(len(trials)):
        first, second = trials[trial, 1], trials[trial, 2]
        near = min(trials[trial, 0] + first, size - 1)
        middle = _cheapest_gap(circle, near, min(near + min(first, second), size))
        start = _cheapest_gap(circle, max(0, middle - first), middle - first // 2)
        stop = _cheapest_gap(
            circle, min(middle + 1 + second // 2, size), min(middle + second, size) + 1
        )
        count = _list_crossing(graph, core_length, circle, (start, middle, stop), crossing)
        cuts = float32(start), float32(middle), float32(stop)
        best, least = 0, np.inf
        for variant in range(8):
            cost = _cost(crossing, count, float32(size), cuts, variant)
            if cost < least - 1e-3:
                best, least = variant, cost
        if best & SWAP:  # Reversing both arcs as one swaps them, but also flips each.
            best ^= FLIP_FIRST | FLIP_SECOND
        if best & FLIP_FIRST:
            _reverse(circle, start, middle)
        if best & FLIP_SECOND:
            _reverse(circle, middle, stop)
        if best & SWAP:
            _reverse(circle, start, stop)


@lean_kernel
def _cheapest_gap(circle: Circle, start: int, stop: int) -> int:
    best, least = start, circle.gap_cost[start]
    for gap in range(start + 1, stop):
        if circle.gap_cost[np.uint64(gap)] < least:
            best, least = gap, circle.gap_cost[np.uint64(gap)]
    return best


@inline
def _list_crossing(
    graph: SplitGraph,
    core_length: NDArray[np.float32],
    circle: Circle,
    cuts: tuple[int, int, int],
    crossing: NDArray[np.float32],
) -> int:
    """Write down both ranks and the core_length of each edge that leaves an arc, and count them."""
    start, middle, stop = cuts
    count = 0
    for rank in range(start, stop):
        copy = circle.order[np.uint64(rank)]
        own_stop = middle if rank < middle else stop
        for edge in range(graph.offsets[np.uint64(copy)], graph.offsets[np.uint64(copy + 1)]):
            other, row = circle.rank[np.uint64(graph.neighbours[np.uint64(edge)])], np.uint64(count)
            crossing[0, row], crossing[1, row] = rank, other
            crossing[2, row] = core_length[np.uint64(edge)]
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
        one_end = _new_rank(crossing[0, edge], cuts, variant)
        length = abs(one_end - _new_rank(crossing[1, edge], cuts, variant))
        total += log(min(length, size - length) + crossing[2, edge])
    return float(total)


@fast_kernel
def _new_rank(rank: float32, cuts: tuple[float32, float32, float32], variant: int) -> float32:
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
def _reverse(circle: Circle, start: int, stop: int) -> None:
    order, rank, gap_cost = circle
    for step in range((stop - start) // 2):
        low, high = start + step, stop - 1 - step
        order[low], order[high] = order[high], order[low]
        rank[order[low]], rank[order[high]] = low, high
        gap_cost[low + 1], gap_cost[high] = gap_cost[high], gap_cost[low + 1]
