"""A network as one graph of replicas, in which node i of layer k is number k·N + i."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, real_number, true_or_false
from daskmux.network.edges import both_ways, is_undirected
from daskmux.network.interlayer import InterlayerEdges
from daskmux.network.selection import with_sorted
lazy from daskmux.network.multiplex import Multiplex

MOST_COUPLINGS = 50_000_000


def supra_edges(net: Multiplex) -> tuple[NDArray[Any], NDArray[Any], NDArray[np.float64]]:
    """The row, column and value of each entry of the supra-adjacency matrix."""
    within = both_ways(net.rows(), is_undirected(net.directed))
    between = net.interlayer_edges.as_directed()
    edges = between.plus(
        InterlayerEdges(
            within.source, within.layer, within.target, within.layer, within.weight, True
        )
    )
    source = edges.source_layer.astype(np.int64) * len(net.nodes) + edges.source
    target = edges.target_layer.astype(np.int64) * len(net.nodes) + edges.target
    return source, target, edges.weight


def replicas(net: Multiplex) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The node and the layer of each replica with any edge, sorted by node and then by layer."""
    rows, between = net.rows(), net.interlayer_edges
    node = np.concatenate([rows.source, rows.target, between.source, between.target])
    layer = np.concatenate([rows.layer, rows.layer, between.source_layer, between.target_layer])
    return np.divmod(np.unique(node.astype(np.int64) * len(net.layers) + layer), len(net.layers))


def couple(net: Multiplex, weight: float, ordered: bool) -> Multiplex:
    weight, ordered = real_number("weight", weight, 0), true_or_false("ordered", ordered)
    if net.interlayer_edges.n_edges and net.interlayer_edges.directed is None:
        net = net.with_known_direction()
    node, layer = replicas(net)
    if ordered:
        first = np.flatnonzero((node[1:] == node[:-1]) & (layer[1:] == layer[:-1] + 1))
        second = first + 1
    else:
        first, second = _pairs_within_runs(node)
    weights = np.full(len(first), weight)
    added = InterlayerEdges(node[first], layer[first], node[second], layer[second], weights, False)
    present = net.interlayer_edges
    if present.n_edges:
        added = present.plus(added if present.directed is False else added.as_directed())
    return with_sorted(net, added).with_step("couple", {"weight": weight, "ordered": ordered})


def _pairs_within_runs(node: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Every two positions that hold the same node, in a sorted array."""
    positions = np.arange(len(node))
    n_later = np.searchsorted(node, node, side="right") - positions - 1
    if n_later.sum() > MOST_COUPLINGS:
        raise InputError(
            f"Coupling every two layers would add {n_later.sum():,} edges, and the limit is "
            f"{MOST_COUPLINGS:,}. Select fewer layers, or couple consecutive ones (ordered=True)."
        )
    first = np.repeat(positions, n_later)
    rank_in_run = np.arange(len(first)) - np.repeat(np.cumsum(n_later) - n_later, n_later)
    return first, first + 1 + rank_in_run
