"""Where the nodes of a network stand in its picture: at their coordinates, or near their edges."""

from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.network import Multiplex

_GEOGRAPHIC = [("longitude", "latitude"), ("long", "lat"), ("lon", "lat"), ("nodelong", "nodelat")]
_PLANE = [("x", "y"), ("nodex", "nodey")]
MOST_SPRING_NODES = 499
"""Past this many, NetworkX turns to a method that takes much longer."""
N_PIVOTS = 30


def node_places(net: Multiplex) -> Floats:
    """A row (x, y) for each node, from 0 to at most 1. It is NaN if the node lacks coordinates."""
    places = _coordinates(net)
    if places is None:
        places = _laid_out(net)
    places = places - np.nanmin(places, axis=0)
    return np.asarray(places / (np.nanmax(places) or 1))


def _coordinates(net: Multiplex) -> Floats | None:
    columns = {name.lower(): values for name, values in net.node_columns.items()}
    pair = next((pair for pair in _GEOGRAPHIC + _PLANE if set(pair) <= columns.keys()), None)
    if pair is None:
        return None
    if any(columns[name].dtype == object for name in pair):
        raise InputError(f"The node data {pair[0]} and {pair[1]} must be numbers to place nodes.")
    places = np.column_stack([columns[name] for name in pair]).astype(float)
    known = np.isfinite(places).all(axis=1)
    if not known.any():
        return None
    places[~known] = np.nan
    if pair in _GEOGRAPHIC:
        # A degree of longitude shrinks towards the poles.
        places[:, 0] *= np.cos(np.radians(places[known, 1].mean()))
    return places


def _laid_out(net: Multiplex) -> Floats:
    """One layout for all layers, from the edges of them all."""
    between, size = net.interlayer_edges, len(net.nodes)
    ends = np.r_[net.source, between.source], np.r_[net.target, between.target]
    graph = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(size, size))
    if size > MOST_SPRING_NODES:
        return _pivot_scaling(graph)
    places = nx.spring_layout(nx.from_scipy_sparse_array(graph), weight=None, seed=0)
    return np.array([places[node] for node in range(size)])


def _pivot_scaling(graph: Any) -> Floats:
    """Classical scaling of the hop counts to a few nodes (Brandes and Pich, Graph Drawing 2006)."""
    rng = np.random.default_rng(0)
    pivots = rng.choice(graph.shape[0], N_PIVOTS, replace=False)
    hops = shortest_path(graph, directed=False, unweighted=True, indices=pivots).T
    hops = np.minimum(hops, hops[np.isfinite(hops)].max() + 1)
    # The noise parts nodes that have the same neighbours.
    squares = (hops + rng.uniform(-0.3, 0.3, hops.shape)) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    return np.asarray(np.linalg.svd(centred, full_matrices=False)[0][:, :2])
