"""Send messages between random nodes by greedy routing, in one layer or over several."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from daskmux.analyses.geometry.layer import IN, OUT, LayerEdges, Nodes
from daskmux.kernels.arrays import Floats
from daskmux.kernels.routing.greedy import FAILED, greedy_hops, links_of, places_of, shortest_hops

STRETCH_PAIRS = 1000
"""The stretch is a mean over this many delivered messages, since each needs a search."""
MESSAGES_PER_CALL = 10_000
"""Keeps each call of the kernel short, so that a job can be stopped."""


class Routing(NamedTuple):
    """What became of the messages."""

    success: float
    stretch: float
    n_nodes: int


def routable_nodes(edges: LayerEdges) -> Nodes:
    """The largest set of nodes that can all reach each other."""
    _, component = connected_components(edges.adjacency, connection="strong")
    largest = np.flatnonzero(component == np.bincount(component).argmax())
    return largest if len(largest) > 1 else largest[:0]


def route(
    layers: Sequence[LayerEdges],
    theta: Floats,
    r: Floats,
    ends: Nodes,
    pairs: int,
    rng: np.random.Generator,
) -> Routing:
    """Route between `pairs` random pairs of `ends`, or between all if those are fewer.

    `theta` and `r` are by side, layer and node.
    """
    if len(ends) < 2:
        return Routing(np.nan, np.nan, len(ends))
    source, target = np.concatenate([edges.adjacency.nonzero() for edges in layers], axis=1)
    layer = np.repeat(np.arange(len(layers)), [edges.adjacency.nnz for edges in layers])
    links = links_of(layer, source, target, layers[0].n)
    # Where a hub's radius is negative, the whole disc grows until that hub is at the centre.
    places = places_of(theta, r - np.nanmin(r, axis=(0, 2), keepdims=True, initial=0))

    n_pairs = len(ends) * (len(ends) - 1)
    first, second = np.divmod(
        rng.choice(n_pairs, min(pairs, n_pairs), replace=False), len(ends) - 1
    )
    senders, receivers = ends[first], ends[second + (second >= first)]
    hops = np.empty(len(senders), np.int64)
    for start in range(0, len(hops), MESSAGES_PER_CALL):
        part = slice(start, start + MESSAGES_PER_CALL)
        hops[part] = greedy_hops(links, places[OUT], places[IN], senders[part], receivers[part])
    delivered = np.flatnonzero(hops != FAILED)
    measured = delivered[:STRETCH_PAIRS]
    ratios = hops[measured] / shortest_hops(links, senders[measured], receivers[measured])
    return Routing(len(delivered) / len(hops), ratios.mean() if len(ratios) else np.nan, len(ends))
