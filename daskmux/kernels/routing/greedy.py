"""Greedy routing in the hyperbolic plane (Boguñá, Papadopoulos, Krioukov, Nat. Commun. 1, 62).

A message goes to its target if that is a neighbour, and otherwise to the neighbour whose place as
a source is nearest to the target's place as a target. It fails when it comes back to a node, since
it would then circle for ever. With several layers it takes the nearest neighbour in any of them
(Kleineberg et al., Nat. Phys. 12, 1076, 2016).
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.jit import inline, kernel

FAILED = -1


class Links(NamedTuple):
    """Each node's outgoing edges, in all layers."""

    offsets: Indices
    neighbour: Indices
    layer: Indices


def links_of(layer: Indices, source: Indices, target: Indices, n_nodes: int) -> Links:
    """Sort edges by source. Of equally near neighbours, the first layer's lowest one is taken."""
    order = np.lexsort((target, layer, source))
    offsets = np.searchsorted(source[order], np.arange(n_nodes + 1))
    return Links(offsets, target[order].astype(np.int64), layer[order].astype(np.int64))


def places_of(theta: Floats, r: Floats) -> Floats:
    """The four numbers that a distance needs of a point, along a new last axis."""
    return np.stack([np.exp(r), np.exp(-r), np.sin(theta / 2), np.cos(theta / 2)], axis=-1)


@inline
def _cosh_distance(one: Floats, other: Floats) -> float:
    """Twice cosh(r − r') + 2 sinh r sinh r' sin²(Δθ/2), which stays exact for near points."""
    sine = one[2] * other[3] - one[3] * other[2]
    radial = one[0] * other[1] + one[1] * other[0]
    return float(radial + (one[0] - one[1]) * (other[0] - other[1]) * sine * sine)


@kernel
def greedy_hops(
    links: Links, as_source: Floats, as_target: Floats, sources: Indices, targets: Indices
) -> Indices:
    """Each message's number of hops, or `FAILED`. Places are by layer and node, NaN if unknown."""
    hops = np.zeros(len(sources), np.int64)
    last_message = np.full(len(links.offsets), -1)
    for message in range(len(sources)):
        node, target = sources[message], targets[message]
        while node != target:
            last_message[node] = message
            nearest, least = node, np.inf
            for edge in range(links.offsets[node], links.offsets[node + 1]):
                neighbour, layer = links.neighbour[edge], links.layer[edge]
                if neighbour == target:
                    nearest = target
                    break
                distance = _cosh_distance(as_source[layer, neighbour], as_target[layer, target])
                if distance < least:
                    nearest, least = neighbour, distance
            if last_message[nearest] == message:
                hops[message] = FAILED
                break
            node = nearest
            hops[message] += 1
    return hops


@kernel
def shortest_hops(links: Links, sources: Indices, targets: Indices) -> Indices:
    """The length of each pair's shortest path, by breadth-first search. There must be a path."""
    hops = np.empty(len(sources), np.int64)
    depth, queue = np.empty(len(links.offsets), np.int64), np.empty(len(links.offsets), np.int64)
    for pair in range(len(sources)):
        depth[:] = -1
        depth[sources[pair]], queue[0] = 0, sources[pair]
        head, tail = 0, 1
        while head < tail and depth[targets[pair]] < 0:
            node = queue[head]
            head += 1
            for neighbour in links.neighbour[links.offsets[node] : links.offsets[node + 1]]:
                if depth[neighbour] < 0:
                    depth[neighbour], queue[tail] = depth[node] + 1, neighbour
                    tail += 1
        hops[pair] = depth[targets[pair]]
    return hops
