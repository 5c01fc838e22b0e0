"""Where the nodes of a network stand in its picture: at their coordinates, or near their edges."""

from typing import Any

import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from daskmux.kernels.arrays import Floats
from daskmux.network import Multiplex
from daskmux.network.places import given_places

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
    if (given := given_places(net)) is None:
        return None
    if given.is_geographic:
        # A degree of longitude shrinks towards the poles.
        given.points[:, 0] *= np.cos(np.radians(np.nanmean(given.points[:, 1])))
    return given.points


def _laid_out(net: Multiplex) -> Floats:
    """One layout for all layers, from the edges of them all."""
    between, size = net.interlayer_edges, len(net.nodes)
    ends = np.r_[net.source, between.source], np.r_[net.target, between.target]
    graph = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(size, size))
    if size > MOST_SPRING_NODES:
        return _by_components(graph)
    places = nx.spring_layout(nx.from_scipy_sparse_array(graph), weight=None, seed=0)
    return np.array([places[node] for node in range(size)])


def _by_components(graph: Any) -> Floats:
    """The largest component within a circle, and the other nodes around it."""
    component = connected_components(graph, directed=False)[1]
    largest = component == np.bincount(component).argmax()
    places = np.empty((len(component), 2))
    places[largest] = _pivot_scaling(graph[largest][:, largest])
    others = np.flatnonzero(~largest)[np.argsort(component[~largest], kind="stable")]
    angles = np.linspace(0, 2 * np.pi, len(others), endpoint=False)
    places[others] = 1.1 * np.column_stack([np.cos(angles), np.sin(angles)])
    return places


def _pivot_scaling(graph: Any) -> Floats:
    """Classical scaling of the hop counts to a few nodes (Brandes and Pich, Graph Drawing 2006)."""
    rng = np.random.default_rng(0)
    pivots = rng.choice(graph.shape[0], N_PIVOTS)
    hops = shortest_path(graph, directed=False, unweighted=True, indices=pivots).T
    # The noise parts nodes that have the same neighbours.
    squares = (hops + rng.uniform(-0.3, 0.3, hops.shape)) ** 2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1, keepdims=True) + squares.mean()
    if len(hops) == 1:
        return np.zeros((1, 2))
    places = np.linalg.svd(centred, full_matrices=False)[0][:, :2]
    # Taking the root of each radius opens up the crowded middle.
    radii = np.linalg.norm(places, axis=1, keepdims=True)
    return np.asarray(places / np.sqrt(radii * radii.max() + 1e-300))
