"""Draw a layer's edges from its coordinates, exactly and in O(N + E).

The copies of each side are put in bands of κ, each twice as wide as the last, and sorted by angle.
Every pair is decided from its end in the higher band, so that the many light copies search few
bands. A search walks away from its angle in both directions. It tries each near copy, and passes
over far ones in geometric skips under a bound on their chance, which rejection then corrects.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.geometric.coordinates import IN, OUT, Coordinates, Floats
from daskmux.kernels.jit import inline, kernel

Ints = NDArray[np.int32]

# A level of χ is its float's exponent and first six binary digits, which needs no logarithm.
LEVEL_SHIFT = 46
FIRST_LEVEL = (1023 - 24) * 64
LEVELS = 64 * 64
SKIP_BELOW = 0.15
BANDS = 64


class Bands(NamedTuple):
    """One side's copies, sorted by band and then by angle."""

    node: Ints
    turn: Floats
    inverse_kappa: Floats
    start: NDArray[np.int64]
    """Where each band begins."""
    least_inverse: Floats
    """The least 1/κ in each band."""
    cell_start: Ints
    """A band's circle is cut into as many cells as it has copies; this is where each begins."""


class Law(NamedTuple):
    """An edge has the chance 1/(1 + χ^β), where χ = scale · arc / (κ_out κ_in)."""

    scale: float
    beta: float
    chance: Floats
    stride: Floats


def draw_edges(
    rng: np.random.Generator, coordinates: Coordinates, beta: float, mean_degree: float
) -> tuple[Ints, Ints]:
    """The sources and targets of one layer, in no useful order, with no loop or repeat."""
    turn, kappa, mu = coordinates
    n = turn.shape[1]
    outs, ins = (_sort_into_bands(turn[side], kappa[side]) for side in (OUT, IN))
    law = Law(n / mu, beta, *_chance_tables(beta))
    room, state = int(1.05 * n * mean_degree) + 1000, rng.bit_generator.state
    while True:
        ends = np.empty((2, room), np.int32)
        count = _search_all(rng, outs, ins, law, ends)
        if count < room:
            return ends[OUT, :count], ends[IN, :count]
        room, rng.bit_generator.state = count + 1, state


@lru_cache(maxsize=32)
def _chance_tables(beta: float) -> tuple[Floats, Floats]:
    """By level of χ: the highest chance of an edge, and the mean skip under that bound."""
    least_chi = (np.arange(FIRST_LEVEL, FIRST_LEVEL + LEVELS + 1) << LEVEL_SHIFT).view(np.float64)
    chance = np.exp(-np.logaddexp(0, beta * np.log(least_chi)))
    chance[0], chance[-1] = 1, 0
    with np.errstate(divide="ignore", over="ignore"):
        return chance, -1 / np.log1p(-chance)


@inline
def _bits(value: float) -> int:
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


@inline
def _level(chi: float) -> int:
    return min(max((_bits(chi) >> LEVEL_SHIFT) - FIRST_LEVEL, 0), LEVELS - 1)


@kernel
def _sort_into_bands(turn: Floats, kappa: Floats) -> Bands:
    n, least = len(turn), np.inf
    for node in range(n):
        least = min(least, kappa[node])
    cell, start = np.empty(n, np.int32), np.zeros(BANDS + 1, np.int64)
    for node in range(n):
        cell[node] = min((_bits(kappa[node]) - _bits(least)) >> 52, BANDS - 1)
        start[cell[node] + 1] += 1
    for band in range(BANDS):
        start[band + 1] += start[band]

    least_inverse, cell_start = np.full(BANDS, np.inf), np.zeros(n + 1, np.int32)
    for node in range(n):
        band = cell[node]
        least_inverse[band] = min(least_inverse[band], 1 / kappa[node])
        cell[node] = start[band] + int(turn[node] * (start[band + 1] - start[band]))
        cell_start[cell[node]] += 1
    for place in range(n):
        cell_start[place + 1] += cell_start[place]

    bands = Bands(np.empty(n, np.int32), np.empty(n), np.empty(n), start, least_inverse, cell_start)
    for node in range(n):
        cell_start[cell[node]] -= 1
        bands.node[cell_start[cell[node]]] = node
    for place in range(n):
        bands.turn[place] = turn[bands.node[place]]
    for band in range(BANDS):
        _finish_sort(bands.node, bands.turn, start[band], start[band + 1])
    for place in range(n):
        bands.inverse_kappa[place] = 1 / kappa[bands.node[place]]
    return bands


@kernel
def _finish_sort(nodes: Ints, turns: Floats, first: int, stop: int) -> None:
    """Insertion sort, which is linear here: only copies in one cell are out of order."""
    for place in range(first + 1, stop):
        hole, node, turn = place, nodes[place], turns[place]
        while hole > first and turns[hole - 1] > turn:
            nodes[hole], turns[hole] = nodes[hole - 1], turns[hole - 1]
            hole -= 1
        nodes[hole], turns[hole] = node, turn


@kernel
def _search_all(rng: np.random.Generator, outs: Bands, ins: Bands, law: Law, ends: Ints) -> int:
    count = np.int64(0)
    for high in range(BANDS):
        for low in range(high + 1):
            if outs.start[high] < outs.start[high + 1]:
                count = _search(rng, outs, high, ins, low, law, ends[OUT], ends[IN], count)
            if ins.start[high] < ins.start[high + 1] and low < high:
                count = _search(rng, ins, high, outs, low, law, ends[IN], ends[OUT], count)
    return count


@kernel
def _search(
    rng: np.random.Generator,
    seekers: Bands,
    own_band: int,
    others: Bands,
    band: int,
    law: Law,
    own_end: Ints,
    other_end: Ints,
    count: int,
) -> int:
    """Decide every pair between two bands. Edges past the room for them are only counted."""
    node, turn, inverse_kappa = others.node, others.turn, others.inverse_kappa
    first, stop = others.start[band], others.start[band + 1]
    size, least_inverse = stop - first, others.least_inverse[band]
    scale, beta, chance, stride = law
    for own in range(seekers.start[own_band], seekers.start[own_band + 1]):
        seeker, here = seekers.node[own], seekers.turn[own]
        reach = scale * seekers.inverse_kappa[own]
        ahead = np.int64(others.cell_start[first + int(here * size)])
        while ahead < stop and turn[ahead] < here:
            ahead += 1
        for direction in (1, -1):
            origin = ahead if direction == 1 else ahead - 1
            step, bound = 0, 1.0
            while step < size:
                unwrapped = origin + direction * step
                wrapped = (unwrapped < first) | (unwrapped >= stop)
                other = np.uint32(unwrapped - direction * size * wrapped)
                arc = direction * (turn[other] - here) + wrapped
                if arc >= 0.5:
                    break
                chi = arc * reach * inverse_kappa[other]
                level, draw = _level(chi), bound * rng.random()
                linked = draw < chance[level + 1]
                if linked != (draw < chance[level]):
                    linked = draw * (1 + chi**beta) < 1
                slot = np.uint64(min(count, len(own_end) - 1))
                own_end[slot], other_end[slot] = seeker, node[other]
                count += linked & (seeker != node[other])
                step += 1
                level = _level(arc * reach * least_inverse)
                if chance[level] < SKIP_BELOW:
                    bound, skip = chance[level], rng.standard_exponential() * stride[level]
                    step += int(skip) if skip < size else size
    return count
