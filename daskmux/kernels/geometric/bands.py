"""One side of a layer in bands of κ, each twice as wide as the last, sorted in linear time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats
from daskmux.kernels.jit import inline, kernel

Ints = NDArray[np.int32]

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


@inline
def bits_of(value: float) -> int:
    """A positive float as a whole number, which grows as its logarithm does."""
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


@kernel
def sort_into_bands(turn: Floats, kappa: Floats) -> Bands:
    n, least = len(turn), np.inf
    for node in range(n):
        least = min(least, kappa[node])
    cell, start = np.empty(n, np.int32), np.zeros(BANDS + 1, np.int64)
    for node in range(n):
        cell[node] = min((bits_of(kappa[node]) - bits_of(least)) >> 52, BANDS - 1)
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
