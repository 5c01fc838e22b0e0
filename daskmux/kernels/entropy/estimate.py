"""Entropies past exact reach: zᵀ f(ρ) z for random signs z, by Lanczos quadrature.

Each probe z gives one unbiased sample of the entropy. A node has the same sign in every mixture,
so most of the noise cancels in the differences that make a distance.

Source: Ubaru, Chen and Saad, SIAM Journal on Matrix Analysis and Applications 38, 1075 (2017).
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.dense import dense_entropies
from daskmux.kernels.entropy.lanes import aligned_zeros, store, vector_makers
from daskmux.kernels.entropy.layers import Layers, Mixtures, mixed_graph
from daskmux.kernels.entropy.quadrature import resolvent_rule
from daskmux.kernels.jit import kernel
from daskmux.kernels.streams import stream

PROBES_PER_BLOCK = LANES = 8
load, splat, splat_at = vector_makers(LANES)
FEW_NODES = 12
"""So few signs give samples far from normal, so such a mixture gets its exact entropy."""
BIAS_SHARE = 0.01
"""Lanczos stops when its bounds are this share of the probes' spread apart."""
EXHAUSTED = 1e-14
"""A Lanczos vector this short, for a matrix of trace 1, is rounding error."""

_Laplacian = tuple[NDArray[np.uint64], NDArray[np.uint32], Floats, Floats]


def entropy_samples(layers: Layers, mixtures: Mixtures, seed: int, block: int) -> Floats:
    """One row of samples for each probe of a block, and one column for each mixture."""
    bits = stream(seed, "probes", block).integers(256, size=layers.n_nodes, dtype=np.uint8)
    samples = np.empty((PROBES_PER_BLOCK, mixtures.n_mixtures))
    samples[:] = dense_entropies(layers, mixtures, np.full(mixtures.n_mixtures, FEW_NODES))
    for index in np.flatnonzero(np.isnan(samples[0])):
        nodes, adjacency = mixed_graph(layers, *mixtures.terms(index))
        probes = aligned_zeros(len(nodes) * LANES)
        probes[:] = 2.0 * np.unpackbits(bits[nodes]) - 1
        samples[:, index] = _samples(adjacency, probes)
    return samples


def _samples(adjacency: Any, probes: Floats) -> Floats:
    size = adjacency.shape[0]
    starts, ends = adjacency.indptr.astype(np.uint64), adjacency.indices.astype(np.uint32)
    graph = (starts, ends, adjacency.data, adjacency.sum(axis=1))
    noise = np.empty(LANES)
    _first_order_noise(graph, probes, noise)

    current, previous = probes, aligned_zeros(len(probes))
    norm, inverse_before = np.full(LANES, math.sqrt(size)), np.zeros(LANES)
    diagonal, squares, next_check = [], [], 8
    while True:
        inverse = np.where(norm > EXHAUSTED, 1 / np.maximum(norm, EXHAUSTED), 0)
        sums = np.empty((2, LANES))
        _lanczos_step(graph, current, previous, inverse, norm * inverse_before, sums)
        current, previous, inverse_before = previous, current, inverse
        norm = np.sqrt(sums[1])
        diagonal.append(sums[0])
        squares.append(np.where(norm > EXHAUSTED, sums[1], 0))
        if len(diagonal) == next_check:
            gauss, radau = size * _bracket(np.array(diagonal), np.array(squares))
            samples: Floats = (gauss + radau) / 2 - noise
            if np.abs(gauss - radau).mean() <= max(BIAS_SHARE * samples.std(), 1e-7):
                return samples
            next_check += max(2, next_check // 6)


def _bracket(diagonal: Floats, squares: Floats) -> Floats:
    """The Gauss rule, and the Radau rule with a node at 0. The truth lies between the two.

    Both come from continued fractions: LAPACK's eigensolvers can fail on the tight clusters that
    Lanczos makes. `squares` are those of the entries beside the diagonal, one row per step.
    """
    rule = resolvent_rule()
    passed = np.zeros(LANES)
    for own, square in zip(diagonal, squares, strict=True):
        passed = square / np.maximum(own + EXHAUSTED / 10 - passed, 1e-100)
    # Gauss ends the fraction here; Radau adds the one entry that makes the matrix singular.
    fraction = np.array([np.full(LANES, np.inf), passed])[:, :, None]
    for own, square in zip(diagonal[::-1, :, None], squares[::-1, :, None], strict=True):
        fraction = own - square / (rule.shifts + fraction)
    polynomial = rule.linear * diagonal[0] + rule.square * (diagonal[0] ** 2 + squares[0])
    return np.asarray(fraction / (rule.shifts + fraction) @ rule.weights + polynomial)


@kernel
def _first_order_noise(graph: _Laplacian, probes: Floats, noise: Floats) -> None:
    """What each edge adds to a sample, to first order. Its mean is 0, so it can be taken off."""
    starts, ends, weight, degree = graph
    sums = splat(0.0)
    for node in range(len(degree)):
        for edge in range(starts[node], starts[node + 1]):
            other = ends[edge]
            if other < node:
                slope = math.log2(math.e * (degree[node] + degree[other]) / 2)
                signs = load(probes, node * LANES) * load(probes, other * LANES)
                sums += splat(2 * weight[edge] * slope) * signs
    store(noise, 0, sums)


@kernel
def _lanczos_step(
    graph: _Laplacian, current: Floats, previous: Floats, scale: Floats, back: Floats, sums: Floats
) -> None:
    """Overwrite `previous` with the next vector. `scale` makes `current` a unit vector."""
    starts, ends, weight, degree = graph
    unit, overlap, square = load(scale, 0), splat(0.0), splat(0.0)
    for node in range(len(degree)):
        own = load(current, node * LANES)
        product = splat_at(degree, node) * own
        for edge in range(starts[node], starts[node + 1]):
            product -= splat_at(weight, edge) * load(current, ends[edge] * LANES)
        product = unit * product - load(back, 0) * load(previous, node * LANES)
        store(previous, node * LANES, product)
        overlap += product * own
    overlap = overlap * unit
    for cell in range(0, len(current), LANES):
        rest = load(previous, cell) - overlap * unit * load(current, cell)
        store(previous, cell, rest)
        square += rest * rest
    store(sums, 0, overlap)
    store(sums, LANES, square)
