"""One side of a layer in bands of κ, each twice as wide as the last, sorted in linear time.

A counting sort puts the copies of each band into as many equal arcs as the band has copies. Angles
that are spread evenly are then nearly in order, and an insertion sort finishes.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats
from daskmux.kernels.jit import lean_kernel, subroutine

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


@subroutine
def bits_of(value: float) -> int:
    """A positive float as a whole number, which grows as its logarithm does."""
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


def sort_into_bands(turn: Floats, kappa: Floats) -> Bands:
    """The copies of one side, from their angles as fractions of the circle and their κ."""
    n = len(turn)
    bands = Bands(
        node=np.empty(n, np.int32),
        turn=np.empty(n),
        inverse_kappa=np.empty(n),
        start=np.zeros(BANDS + 1, np.int64),
        least_inverse=np.full(BANDS, np.inf),
        cell_start=np.zeros(n + 1, np.int32),
    )
    _sort(turn, kappa, float(kappa.min(initial=np.inf)), np.empty(n, np.int32), bands)
    return bands


@lean_kernel
def _sort(turn: Floats, kappa: Floats, least: float, cell: Ints, bands: Bands) -> None:
    nodes, turns, inverse_kappa, start, least_inverse, cell_start = bands
    n = len(turn)
    for node in range(n):
        cell[node] = min((bits_of(kappa[node]) - bits_of(least)) >> 52, BANDS - 1)
        start[cell[node] + 1] += 1
    for band in range(BANDS):
        start[band + 1] += start[band]

    for node in range(n):
        band = cell[node]
        least_inverse[band] = min(least_inverse[band], 1 / kappa[node])
        cell[node] = start[band] + int(turn[node] * (start[band + 1] - start[band]))
        cell_start[cell[node]] += 1
    for place in range(n):
        cell_start[place + 1] += cell_start[place]
    for node in range(n):
        cell_start[cell[node]] -= 1
        nodes[cell_start[cell[node]]], turns[cell_start[cell[node]]] = node, turn[node]

    for band in range(BANDS):
        for place in range(start[band] + 1, start[band + 1]):
            hole, node, angle = place, nodes[place], turns[place]
            while hole > start[band] and turns[hole - 1] > angle:
                nodes[hole], turns[hole] = nodes[hole - 1], turns[hole - 1]
                hole -= 1
            nodes[hole], turns[hole] = node, angle
    for place in range(n):
        inverse_kappa[place] = 1 / kappa[nodes[place]]
